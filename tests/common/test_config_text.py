"""Edits to JSON and TOML text change the one value and keep every comment, however the text is laid out."""

import json
import re

from hypothesis import given
from hypothesis import strategies as st

from seqthink_common.files import jsonc
from seqthink_common.install import json_text, toml_text

words = st.text('ab ,:{}[]"\\/*#=.\n\x7fé😀', max_size=6)
leaves = words | st.lists(words, max_size=2)
values = st.recursive(leaves, lambda inner: st.dictionaries(words, inner, min_size=1, max_size=3), max_leaves=5)
entries = st.dictionaries(st.sampled_from(["a", "b", "ours"]), values, max_size=3)
gaps = st.sampled_from(["", " ", "\n", "\n\t", "\r\n", ' /*c,"}*/ ', " //c,{\n"])


@st.composite
def laid_out(draw, value):
    if not isinstance(value, dict):
        return json.dumps(value)
    members = [
        f"{draw(gaps)}{json.dumps(key)}{draw(gaps)}:{draw(gaps)}{draw(laid_out(inner))}{draw(gaps)}"
        for key, inner in value.items()
    ]
    return "{" + ",".join(members) + ("," if members and draw(st.booleans()) else "") + draw(gaps) + "}"


@given(st.data(), entries, values)
def test_json(data, servers, value):
    text = data.draw(laid_out({"before": "x", "servers": servers, "after": {}}))
    changed = json_text.assign(text, ("servers", "new", "key"), value)
    assert jsonc.load(changed) == {"before": "x", "servers": servers | {"new": {"key": value}}, "after": {}}
    restored = json_text.remove(changed, ("servers", "new"))
    assert jsonc.load(restored) == jsonc.load(text)
    assert re.findall(r"/[*/]c,", restored) == re.findall(r"/[*/]c,", text)
    for name in servers:
        rest = {key: inner for key, inner in servers.items() if key != name}
        assert jsonc.load(json_text.remove(text, ("servers", name)))["servers"] == rest
        assert jsonc.load(json_text.assign(text, ("servers", name), value))["servers"] == rest | {name: value}


@given(st.lists(st.tuples(words, words, values), min_size=1, max_size=4))
def test_toml(assignments):
    text, expected = "top = 1 # kept\n", {}
    for name, key, value in assignments:
        text = toml_text.assign(text, ("servers", name, key), value) + "# kept\n"
        expected.setdefault(name, {})[key] = value
        assert toml_text.load(text) == {"top": 1, "servers": expected}
    del expected[name]
    text = toml_text.remove(text, ("servers", name))
    assert toml_text.load(text).get("servers", {}) == expected
    assert text.count("# kept\n") == len(assignments) + 1
