"""Headings in Markdown, and the sections that a query finds."""

import re

import pytest

from seqthink_web.documents.document import Document
from seqthink_web.documents.excerpt import excerpt, start_of_view
from seqthink_web.documents.markdown import find_headings
from seqthink_web.documents.passages import best_passages
from seqthink_web.markup.page import read_html
from tests.web.pages import URL


def search(text, query):
    document = Document(text, headings=find_headings(text)[0])
    passages = best_passages(document, query)
    return excerpt(document, passages) if passages else None


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("# [A](http://x/) `b` \\_c **d** ##\n#hashtag\n    # code", ["A b _c d"]),
        ("````\n```\n# in code\n````\n# after", ["after"]),
        ("- ```sh\n  # in code\n  ```\n\n~~~\n# in code\n~~~\n```a``` span\n# after", ["after"]),
        ("One\n===\n\nTwo\n---\n\n- item\n---\n\na | b\n--|--", ["One", "Two"]),
        ("---\ntitle: x\n---\n# after", ["after"]),
        ("Like so:\n\n    ```\n\n## Install", ["Install"]),
        ("<!--\n# hidden\n-->\n\n<pre>\n\n# comment\n</pre>\n\n# after", ["after"]),
        ("- ```\n  never closed\n\nTwo\nlines\n---", ["Two lines"]),
        ("<Tabs>\n```sh\na\n\n# comment\n```\n</Tabs>\n\n# after", ["after"]),
    ],
)
def test_headings_are_found_outside_code(text, titles):
    assert [heading.title for heading in find_headings(text)[0]] == titles


GUIDE = """# Guide

## Files

### `readFile()`

Gives the bytes. See [more](https://example.org/retries).

### Notes

Call readFile once. If readFile fails, call readFile again, and tell the caller of readFile.

## Network

### Retries

A failed request is sent again. Use `?.` on the reply.

## 設定

タイムアウトを変更する方法。
"""


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("read_file", "# Guide\n\n## Files\n\n### `readFile()`\n"),
        ("how do I retry failing requests?", "# Guide\n\n## Network\n\n### Retries\n"),
        ("タイムアウト", "# Guide\n\n## 設定\n"),
        ("?.", "# Guide\n\n## Network\n\n### Retries\n"),
    ],
)
def test_the_best_section_comes_first(query, first):
    assert search(GUIDE, query).startswith(first)


@pytest.mark.parametrize(
    ("query", "heading"), [("install", "Installation"), ("logs", "Logging"), ("ran running", "Run"), ("map", "Mapped")]
)
def test_a_query_finds_the_other_forms_of_its_words(query, heading):
    assert search(f"## Other\n\nText.\n\n## {heading}\n\nText.\n", query).startswith(f"## {heading}")


def test_a_heading_without_text_brings_what_follows_it_once():
    assert search(GUIDE, "network retries").count("sent again") == 1
    assert "sent again" in search(GUIDE, "network")


@pytest.mark.parametrize(
    "entry",
    [
        '<dl><dt class="sig">{0}</dt><dd>{1}<dl><dt>Returns<dd>A value.</dl></dd></dl>',
        "<dl><dt>--{0}</dt><dt>-x</dt><dd>{1} A value.</dd></dl>",
        "<table><tr><td><p><code>{0}</code></p><p>{1} A value.</p></td></tr></table>",
    ],
)
def test_an_entry_of_a_reference_is_a_section_though_it_has_no_heading(entry):
    entries = {"copy": "See rename, and rename again.", "rename": "Moves it.", "remove": "Deletes it."}
    document = read_html("<h1>API</h1>" + "".join(entry.format(*pair) for pair in entries.items()), URL)
    best = excerpt(document, best_passages(document, "rename")[:1])
    assert re.fullmatch(r"# API\n\n\W+rename.*Moves it.*A value.\n", best, re.DOTALL)
    assert "Deletes" not in best


def test_shared_headings_are_not_repeated_and_addresses_do_not_match():
    assert search(GUIDE, "bytes caller").count("## Files") == 1
    assert search(GUIDE, "example") is None


def test_a_long_section_is_cut_between_blocks_and_never_inside_code():
    filler = "Plain words in a paragraph of their own.\n\n" * 200
    code = "```\n" + "line\n\n" * 600 + "needle\n```"
    found = search(f"# Long\n\n{filler}Like so:\n\n{code}\n\n{filler}A needle again.\n", "needle")
    assert f"Like so:\n\n{code}" in found
    assert found.startswith("# Long\n\n")
    assert "\n…\n" in found
    assert len(found) < len(code) + 6000


def test_one_endless_line_is_searched_in_pieces():
    found = search('{"a":1},' * 10_000 + '{"needle":2},' + '{"a":1},' * 10_000, "needle")
    assert '"needle"' in found
    assert len(found) < 8_000


def test_a_heading_has_the_offset_of_its_line_whatever_ends_the_lines():
    text = "a\rb\r\nc\u2028d\x0c\n\n## Here {#here}\n"
    assert find_headings(text) == ([(text.index("##"), 2, "Here")], {"here": text.index("##")})


ITEMS = [f"- [Resource {n}](https://example.org/{n})\n  - A warning\n" for n in range(900)]


def test_a_long_list_gives_only_the_items_that_match_with_those_around_them():
    index = "".join([*ITEMS[:500], "- Errors\n  - Other\n  - ResourceWarning\n    - Inner\n", *ITEMS[500:]])
    found = search(f"# Contents\n\n{index}", "ResourceWarning")
    assert found == "# Contents\n\n…\n- Errors\n…\n  - ResourceWarning\n    - Inner\n…\n"


@pytest.mark.parametrize("layout", ["## Ports\n\n{}", "## A\n\nThe ports:\n\n{}", "## A\n\n```\n{}- ports\n```"])
def test_a_list_that_is_the_answer_stays_whole(layout):
    items = "".join(ITEMS[:30])
    assert items in search(f"# Guide\n\n{layout.format(items)}", "ports")


def test_rows_from_deep_in_a_table_come_under_its_header():
    header = "| Code | Meaning |\n| --- | --- |\n"
    table = header + "".join(f"| E{n} | Something failed |\n" for n in range(900))
    assert search(table, "E700") == f"{header}…\n| E700 | Something failed |\n…\n"
    assert "| E7 |" in search(table, "meaning")


@pytest.mark.parametrize("match", ["needle", "?."])
@pytest.mark.parametrize("filler", ["A [link](https://example.org/needle).\n\n" * 55, "words " * 500])
@pytest.mark.parametrize("length", [100, 1500])
def test_a_short_first_piece_holds_the_match(filler, length, match):
    document = Document(f"{filler}The {match} is here.")
    [passage] = best_passages(document, match)
    assert f"The {match} " in excerpt(document, [passage])[start_of_view(document, passage, length) :][:length]
