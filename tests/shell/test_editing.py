import os
import re
import tracemalloc
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import Encoding
from seqthink_shell.text import document as documents
from seqthink_shell.text.diffs import short_diff
from seqthink_shell.text.document import Document
from seqthink_shell.text.editing import apply_edits
from seqthink_shell.text.passage import Splice
from tests.shell.support import edit, put

AS_PEOPLE_SAVE_THEM = {
    "crlf": (b"one\r\ntwo\r\nthree\r\n", "utf-8"),
    "cr": (b"one\rtwo\rthree", "utf-8"),
    "mixed": (b"one\r\ntwo\nthree\r\n\n\r\nfour\r", "utf-8"),
    "bom": ("né\ntwo\n".encode("utf-8-sig"), "utf-8"),
    "utf-16": ("\ufeffné 🙂\r\ntwo\r\n".encode("utf-16-be"), "utf-16-be"),
    "utf-16 without a mark": ("né\r\ntwo\r\n".encode("utf-16-le"), "utf-16-le"),
    "utf-16 with half a pair": ("\ufeff\ud83d\ntwo\n".encode("utf-16-le", "surrogatepass"), "utf-16-le"),
    "latin-1": ("café\ntwo\n".encode("latin-1"), "latin-1"),
    "cp1252": ("“€5”\r\ntwo\r\n".encode("cp1252"), "cp1252"),
    "shift-jis": ("表示します\ntwo\n".encode("shift_jis"), "shift_jis"),
    "shift-jis with a second spelling": ("これはなに".encode("cp932") + b"\x87\x90\ntwo\n", "cp932"),
    "utf-8 with a bad byte": ("déjà ".encode() + b"\xff\ntwo\n", "utf-8"),
}


@pytest.mark.parametrize(("data", "codec"), AS_PEOPLE_SAVE_THEM.values(), ids=AS_PEOPLE_SAVE_THEM)
def test_only_what_was_asked_for_changes(shell, project, data, codec):
    file = put(project / "file", data)
    expected = data.replace("two".encode(codec), "2".encode(codec))
    text = shell.call("read_file", path="file").text

    shell.call("write_file", path="file", content=text)
    assert file.read_bytes() == data
    for change in (
        lambda: shell.call("edit_file", path="file", edits=[edit("two", "2")]),
        lambda: shell.call("edit_file", path="file", edits=[edit(text, text.replace("two", "2"))]),
        lambda: shell.call("write_file", path="file", content=text.replace("two", "2")),
        lambda: shell.call("write_file", path="file", content=text.replace("two", "2").replace("\r\n", "\n")),
    ):
        change()
        assert file.read_bytes() == expected
        shell.call("undo_edit", path="file")
        assert file.read_bytes() == data


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("a\r\nb\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\n"),
        ("a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"),
        ("a\rb\r", "a\nb", "x\ny\nz", "x\ry\rz\r"),
        ("a\r\nb\nc\r\nd\n", "a\nb\nc", "A\nB\nC", "A\r\nB\nC\r\nd\n"),
        ("a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nnew\nb\nc\nD", "A\r\nnew\nb\nc\r\nD\n"),
        ("a\nb\r\nc", "c", "c\nd", "a\nb\r\nc\r\nd"),
        ("a\r\nb\r\n", "b\n", "", "a\r\n"),
        ("price", "price", r"$$100 \1 $& \g<0>", r"$$100 \1 $& \g<0>"),
    ],
)
def test_new_text_is_literal_but_takes_the_line_endings_around_it(shell, project, before, old, new, after):
    file = put(project / "file", before)
    shell.call("edit_file", path="file", edits=[edit(old, new)])
    assert file.read_bytes() == after.encode()


@given(
    st.sampled_from(["utf-8", "utf-16-le", "utf-32-be", "cp932", "cp1252"]),
    st.lists(st.sampled_from(["a", "b ", "\n", "\r\n", "×", "°", "\\"]), max_size=20),
    st.lists(st.sampled_from(["a", "\n", "\r\n", "÷"]), max_size=5).map("".join),
    st.data(),
)
def test_bytes_outside_an_edit_stay_identical(codec, pieces, new, data):
    start, end = sorted(data.draw(st.integers(0, len(pieces))) for _ in range(2))
    head, old, tail = "".join(pieces[:start]), "<" + "".join(pieces[start:end]) + ">", "".join(pieces[end:])
    document = Document(Encoding(codec), (head + old + tail).encode(codec))
    change = SimpleNamespace(old_text=old.replace("\r\n", "\n"), new_text=f"<{new}>", replace_all=False)
    with mock.patch.object(documents, "WINDOW_BYTES", data.draw(st.sampled_from([12, 16, 20, 4096]))):
        apply_edits(document, [change])
    body = bytes(document.data)
    assert body.startswith(head.encode(codec))
    assert body.endswith(tail.encode(codec))
    assert body.decode(codec).replace("\r\n", "\n") == f"{head}<{new}>{tail}".replace("\r\n", "\n")


@given(st.lists(st.sampled_from([b"a", b"\r", b"\n", b"\r\n", b"\xc3\xa9", b"\xff", b"\xc3"])).map(b"".join))
def test_any_text_written_back_gives_the_same_bytes(body):
    document = Document(Encoding("utf-8"), body)
    shown = re.sub("[\udc80-\udcff]", "\ufffd", body.decode(errors="surrogateescape"))
    document.replace([Splice(0, document.length(), shown)])
    assert document.data == body


def test_an_edit_that_would_land_off_its_place_is_refused():
    three_byte_tilde = b"\x8f\xa2\xb7"
    change = SimpleNamespace(old_text="two", new_text="2", replace_all=False)
    with pytest.raises(ToolError, match="cannot be made safely"):
        apply_edits(Document(Encoding("euc_jp"), three_byte_tilde + b" one two"), [change])


def test_edits_apply_in_order_and_the_reply_is_a_diff(shell, project):
    file = put(project / "file", "".join(f"line {number}\n" for number in range(1, 21)))
    edits = [edit("line 2\n", "second\n"), edit("second", "2nd"), edit("line 19\nline 20\n", "end")]
    diff = (
        "@@ -1,4 +1,4 @@\n line 1\n-line 2\n+2nd\n line 3\n line 4\n"
        "@@ -17,4 +17,3 @@\n line 17\n line 18\n-line 19\n-line 20\n+end\n\\ No newline at end of file\n"
    )
    before = file.read_bytes()
    dry = shell.call("edit_file", path="file", edits=edits, dryRun=True)
    assert (dry.text, file.read_bytes()) == (diff, before)
    assert "was not changed" in dry.notes
    assert shell.call("edit_file", path="file", edits=edits).text == diff


def test_many_replacements_and_long_lines_give_a_short_diff(shell, project):
    file = put(project / "file", "x = old\n" * 20_000)
    result = shell.call("edit_file", path="file", edits=[edit("old", "new", replaceAll=True)])
    assert file.read_bytes() == b"x = new\n" * 20_000
    assert "20,000 replacements" in result.notes
    assert (len(result.text) < 4100, "-x = old\n+x = new\n" in result.text) == (True, True)
    shrunk = shell.call("edit_file", path="file", edits=[edit("x = new\n" * 20_000, "short\n")]).text
    assert shrunk.endswith("-[and 19,970 more]\n+short\n")
    put(file, "x" * 1_000_001)
    assert "Use a command" in shell.refusal("edit_file", path="file", edits=[edit("x", "y", replaceAll=True)])
    put(file, "a" * 9000 + "needle" + "z" * 9000)
    diff = shell.call("edit_file", path="file", edits=[edit("needle", "pin")]).text
    assert re.fullmatch(r"@@.*\n-…a+needlez+…\n\+…a+pinz+…\n", diff)


@given(*[st.lists(st.sampled_from(["\n", "}\n", "alpha\n", "beta\n", "gamma\n"]), max_size=25)] * 2)
def test_a_diff_turns_the_old_text_into_the_new(old, new):
    patched, done = [], 0
    for line in short_diff("".join(old), "".join(new)).splitlines(keepends=True):
        if header := re.match(r"@@ -(\d+),(\d+)", line):
            start = int(header[1]) - (header[2] != "0")
            patched, done = patched + old[done:start], start
            continue
        if line[0] != "+":
            assert old[done] == line[1:]
            done += 1
        if line[0] != "-":
            patched.append(line[1:])
    assert patched + old[done:] == new


@pytest.mark.parametrize(
    ("old", "message"),
    [
        ("", "is empty"),
        ("return 1", "occurs 2 times, at lines 2, 6"),
        ("aa", "occurs 2 times, at lines 8, 8"),
        ("if ready:\n  return 1", "line 5, and differs only in white space or indentation:\n    if ready:\n        re"),
        ("def  second(ready)", "line 4, and differs only in white space"),
        ("def secnod(ready):", "starts at line 4:\ndef second(ready):"),
        ("~~~~~~~~", "Nothing like it"),
    ],
)
def test_an_edit_that_does_not_fit_says_why_and_stops_the_others(shell, project, old, message):
    text = "def first():\n    return 1\n\ndef second(ready):\n    if ready:\n        return 1\n\naaa\n"
    file = put(project / "file", text)
    refusal = shell.refusal("edit_file", path="file", edits=[edit("first", "zeroth"), edit(old, "x")])
    assert "edit 2 of 2" in refusal
    assert message in refusal
    assert file.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("text", "codec", "unfit"), [("São Paulo two", "latin-1", "€"), ("こんにちは two", "cp932", "¢")]
)
def test_text_that_the_encoding_cannot_hold_is_refused(shell, project, text, codec, unfit):
    file = put(project / "file", text.encode(codec))
    assert f"U+{ord(unfit):04X}" in shell.refusal("edit_file", path="file", edits=[edit("two", unfit)])
    assert codec in shell.refusal("write_file", path="file", content="🙂")
    assert file.read_bytes() == text.encode(codec)


def test_what_cannot_be_edited(shell, project):
    put(project / "binary", b"two\0\0\0")
    put(project / "file", "two\r\n")
    assert "binary" in shell.refusal("edit_file", path="binary", edits=[edit("two", "2")])
    assert "does not exist" in shell.refusal("edit_file", path="new/file", edits=[edit("two", "2")])
    assert "at least 1" in shell.refusal("edit_file", path="file", edits=[])
    assert "Did you mean dryRun?" in shell.refusal("edit_file", path="file", edits=[edit("two", "2")], dry=True)
    assert "as it is" in shell.call("edit_file", path="file", edits=[edit("\r\n", "\n")]).text
    assert sorted(os.listdir(project)) == ["binary", "file"]


def test_edits_sent_at_once_to_two_servers_all_land(spawn, project):
    file = put(project / "file", "".join(f"old {number}.\n" for number in range(20)))
    servers = [spawn("shell"), spawn("shell")] * 10
    calls = [
        server.start("edit_file", path="file", edits=[edit(f"old {number}.", f"new {number}.")])
        for number, server in enumerate(servers)
    ]
    assert not any(server.finish(call).is_error for server, call in zip(servers, calls, strict=True))
    assert file.read_bytes() == "".join(f"new {number}.\n" for number in range(20)).encode()


@pytest.mark.parametrize(
    ("head", "word", "codec"),
    [
        ('<?xml version="1.0" encoding="ISO-8859-1"?>\r\n', "café", "latin-1"),
        ("#!/usr/bin/python\n# -*- coding: cp1251 -*-\n", "привет", "cp1251"),
        ("# encoding: Shift_JIS\n", "表示", "shift_jis"),
        (
            '<!DOCTYPE html>\n<META http-equiv="Content-Type" content="text/html; charset=windows-1252">\n',
            "5 €",
            "cp1252",
        ),
        ("# coding: utf-8\n", "café", "utf-8"),
        ("# coding: hz\n~\n", "表示", "utf-8"),
        ('PAGE = "<html><meta charset=latin-1>"\n', "café", "utf-8"),
        ("Notes on encoding: latin-1\n", "café", "utf-8"),
    ],
)
def test_an_ascii_file_gets_new_text_in_the_encoding_that_it_declares(shell, project, head, word, codec):
    file = put(project / "file", head + "old")
    shell.call("edit_file", path="file", edits=[edit("old", word)])
    assert file.read_bytes() == (head + word).encode(codec)
    assert shell.call("read_file", path="file").text == head + word
    shell.call("undo_edit", path="file")
    shell.call("write_file", path="file", content=word, append=True)
    assert file.read_bytes() == (head + "old" + word).encode(codec)


def test_a_declaration_limits_new_text_unless_it_changes_too(shell, project):
    file = put(project / "file", "# coding: latin-1\nold")
    assert "latin-1" in shell.refusal("edit_file", path="file", edits=[edit("old", "🙂")])
    shell.call("edit_file", path="file", edits=[edit("old", "🙂"), edit("latin-1", "utf-8")])
    assert file.read_bytes() == "# coding: utf-8\n🙂".encode()


def test_an_edit_names_a_code_page_and_warns_when_it_no_longer_shows(shell, project):
    put(project / "file", "café\n".encode("latin-1"))
    assert shell.call("edit_file", path="file", edits=[edit("caf", "th")]).notes.startswith(
        "Edited file: 1 replacement, in latin-1 (guessed)."
    )
    put(project / "file", "café\n".encode("latin-1"))
    assert "still in latin-1" in shell.call("edit_file", path="file", edits=[edit("é", "Ã©")]).notes
    put(project / "page", '<?xml version="1.0" encoding="latin1"?><a>café</a>'.encode("latin-1"))
    assert "still in latin-1" in shell.call("edit_file", path="page", edits=[edit("latin1", "UTF-8")]).notes


def test_a_line_copied_with_half_its_ending_matches(shell, project):
    file = put(project / "file", "one more\r\none\r\n")
    shell.call("edit_file", path="file", edits=[edit("one\r", "1\r")])
    assert file.read_bytes() == b"one more\r\n1\r\n"


@pytest.mark.parametrize(
    ("text", "old", "codes"),
    [
        ("say: it’s here", "it's here", "U+0027, the file has U+2019"),
        ("price:\u00a0100", "price: 100", "U+0020, the file has U+00A0"),
        ("cafe\u0301 noir", "café noir", "U+00E9, the file has U+0065"),
    ],
)
def test_a_difference_that_cannot_be_seen_is_named(shell, project, text, old, codes):
    put(project / "file", text)
    assert codes in shell.refusal("edit_file", path="file", edits=[edit(old, "x")])


def test_the_diff_of_a_large_file_is_true_and_takes_little_memory():
    old = "".join(f"row {number}\n" for number in range(1, 600_000))
    one = old.replace("row 9\n", "row 9\nnew\n")
    two = one.replace("row 500000\n", "")
    hunk = "@@ -8,4 +8,5 @@\n row 8\n row 9\n+new\n row 10\n row 11\n"
    assert short_diff(old, two).startswith(f"{hunk}[The diff is cut")
    tracemalloc.start()
    try:
        assert short_diff(old, one) == hunk
        assert short_diff(one, two).startswith("@@ -499999,5 +499999,4 @@\n row 499998\n row 499999\n-row 500000\n")
        assert tracemalloc.get_traced_memory()[1] < len(old) / 4
    finally:
        tracemalloc.stop()
