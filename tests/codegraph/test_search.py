import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqthink_codegraph.disk import sources
from seqthink_codegraph.queries.search import answer as search_query
from seqthink_codegraph.queries.search.matching import Pattern, search_texts
from tests.codegraph.projects import pages

FILES = {
    "a.py": "class Box:\n    size = 1\n    def open(self):\n        return 'Key.*'\n",
    "src/b.ts": "export function f() {\n  return key\n}\n",
    "src/deep/c.tsx": "key",
    "notes.md": "The KEY, STRASSE, Ärger\n",
}


def places(server, pattern, **arguments):
    matches = server.call("search_code", pattern=pattern, **arguments).data.get("matches", [])
    return [f"{match['file']}:{match['line']}" for match in matches]


def test_a_match_has_its_line_symbol_and_context(serve, project):
    reply = serve(FILES).call("search_code", pattern="Key.*", context=1).data
    match = {"file": "a.py", "line": 4, "text": "        return 'Key.*'", "before": ["    def open(self):"]}
    assert reply.pop("receipt").startswith("ev_")
    counts = {"matchCount": 1, "fileCount": 1, "searchedCount": 4}
    assert reply == {"root": project.as_posix(), **counts, "matches": [match | {"symbol": "Box.open"}]}


@pytest.mark.parametrize(
    ("pattern", "arguments", "expected"),
    [
        ("key", {}, ["src/b.ts:2", "src/deep/c.tsx:1"]),
        ("key", {"ignoreCase": True}, ["a.py:4", "notes.md:1", "src/b.ts:2", "src/deep/c.tsx:1"]),
        ("äRGER", {"ignoreCase": True}, ["notes.md:1"]),
        ("key\r\n}", {}, ["src/b.ts:2"]),
        ("key", {"glob": "*.tsx"}, ["src/deep/c.tsx:1"]),
        ("key", {"glob": "src/**/*.{ts,js}"}, ["src/b.ts:2"]),
        ("key", {"glob": "!deep"}, ["src/b.ts:2"]),
        ("key", {"path": "src/deep"}, ["src/deep/c.tsx:1"]),
        ("key", {"path": "src/b.ts"}, ["src/b.ts:2"]),
        (r"^\s+return \w+$", {"regex": True}, ["src/b.ts:2"]),
        (r"1\s+def", {"regex": True}, []),
        (r"1\n\s+def", {"regex": True}, ["a.py:2"]),
        (r"\bthe\b", {"regex": True, "ignoreCase": True}, ["notes.md:1"]),
    ],
)
def test_options_narrow_and_widen(serve, pattern, arguments, expected):
    assert places(serve(FILES), pattern, **arguments) == expected


def test_a_common_word_is_capped_and_paged(serve):
    files = {f"f{number:02}.txt": "日本語 word\n" * 20 for number in range(20)}
    server = serve(files | {"node_modules/x/i.js": "word", ".gitignore": "out", "out/o.js": "word", "b.bin": b"word\0"})
    replies = pages(server, "search_code", pattern="word")
    assert len(replies) > 1
    assert all(len(reply.text.encode()) <= 8000 and reply.data["matchCount"] == 400 for reply in replies)
    found = [(match["file"], match["line"]) for reply in replies for match in reply.data["matches"]]
    assert found == [(path, line) for path in files for line in range(1, 21)]


def test_what_is_ignored_is_searched_when_named(serve):
    server = serve({"node_modules/x/i.js": "word"})
    assert places(server, "word", path="node_modules/x") == ["i.js:1"]
    assert places(server, "word", path="node_modules/x/i.js") == ["node_modules/x/i.js:1"]


def test_a_long_line_is_cut_around_the_match(serve):
    (match,) = (
        serve({"a.txt": "é" * 5000 + "needle" + "y" * 5000}).call("search_code", pattern="needle").data["matches"]
    )
    assert re.fullmatch("…é+needley+…", match["text"])
    assert len(match["text"]) < 250


def test_an_empty_answer_says_what_it_did_not_see(serve, monkeypatch):
    monkeypatch.setattr(sources, "LARGEST_SEARCHED_FILE", 1 << 20)
    server = serve({"big.log": "a\n" * 600_000, "small.txt": ""})
    reply = server.call("search_code", pattern="a|b").data
    assert (reply["searchedCount"], reply["skipped"]) == (1, [{"file": "big.log", "reason": "larger than 1 MB"}])
    assert "Set regex" in reply["note"]
    assert (
        server.call("search_code", pattern="a", glob="*.go").data["note"]
        == "No file fits the glob. Write several as *.{js,ts}."
    )


def test_no_pattern_hangs_it(serve, monkeypatch):
    server = serve({"a.txt": "a" * 60 + "!"})
    with monkeypatch.context() as patch:
        patch.setattr(search_query, "REGEX_SECONDS", 0.2)
        assert "stopped after 0.2 seconds" in server.refusal("search_code", pattern="(a+)+$", regex=True)
    assert places(server, "a+!", regex=True) == ["a.txt:1"]


def test_no_glob_hangs_it(serve):
    server = serve({"a" * 100 + ".txt": "x"})
    assert places(server, "x", glob="*a" * 30 + "*b") == []
    assert "too many choices" in server.refusal("search_code", pattern="x", glob="{a,b}" * 30)


def test_bad_input_is_named(serve):
    server = serve(FILES)
    assert "not a valid Python regular expression: missing )" in server.refusal("search_code", pattern="f(", regex=True)
    assert "pattern" in server.refusal("search_code", pattern="")
    assert "does not exist" in server.refusal("search_code", pattern="a", path="nope")
    assert "outside the roots" in server.refusal("search_code", pattern="a", path="..")


class OneText:
    def __init__(self, text):
        self.get = lambda path, stamp: text.encode()


@given(st.text("abÉ \n", max_size=30), st.text("abé ", min_size=1, max_size=3), st.booleans(), st.booleans())
def test_matches_are_those_of_a_look_at_each_line(text, needle, is_regex, ignore_case):
    found = search_texts(OneText(text), {"f": None}, Pattern(needle, is_regex, ignore_case, 0), range(99))
    lines = (text.lower() if ignore_case else text).split("\n")
    assert [match["line"] for match in found.matches] == [n for n, line in enumerate(lines, 1) if needle in line]


def test_text_with_nul_bytes_is_searched_and_binary_files_are_counted_apart(serve):
    files = {
        "little.sql": "select NEEDLE from t\r\n".encode("utf-16-le"),
        "big.sql": "select 'é', NEEDLE from t\n".encode("utf-16-be"),
        "separator.ts": b"const SEP = '\0' // NEEDLE\n",
        "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR NEEDLE",
    }
    server = serve(files)
    for is_regex in (False, True):
        reply = server.call("search_code", pattern="NEEDLE", regex=is_regex).data
        assert [match["file"] for match in reply["matches"]] == ["big.sql", "little.sql", "separator.ts"]
        assert (reply["searchedCount"], reply["binaryCount"]) == (3, 1)


def test_a_negated_class_stays_within_its_line(serve):
    server = serve({"a.py": "# print(0)\nx\nprint(1)\n", "long.json": '"version": "1.0.0",\n' * 200_000})
    reply = server.call("search_code", pattern=r"^[^#]*print\(", regex=True).data
    assert [(match["file"], match["line"]) for match in reply["matches"]] == [("a.py", 3)]


def test_files_only_gives_counts(serve):
    reply = serve({"a.py": "key\nkey", "b.md": "key", "c.py": ""}).call("search_code", pattern="key", filesOnly=True)
    assert reply.data["files"] == [{"file": "a.py", "count": 2}, {"file": "b.md", "count": 1}]
    assert "matches" not in reply.data
