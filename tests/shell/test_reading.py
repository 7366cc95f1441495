import base64
import io
import json
import os
import random
import socket
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from seqthink_common.files.decoding import Encoding
from seqthink_shell.reading import paging
from tests.shell.support import noted, posix, put

NUMBERED = "".join(f"line {number}\n" for number in range(1, 101))
PNG = base64.b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==")


@pytest.mark.parametrize(
    ("text", "codec", "facts"),
    [
        ("a\r\nb\r\n", "utf-8", "utf-8, CRLF line endings"),
        ("a\r\nb\r\nc\n", "utf-8", "mixed (CRLF and LF) line endings"),
        ("a\rb\r", "utf-8", "lines 1-2 of 2; 4 bytes; utf-8, CR line endings"),
        ("né", "utf-8-sig", "utf-8 with BOM, no line endings"),
        ("né\r\n", "utf-16", "utf-16-le with BOM, CRLF"),
        ("né ici\n", "utf-16-be", "utf-16-be (guessed), LF"),
        ("café\n", "latin-1", "latin-1 (guessed), LF"),
        ("こんにちは\n", "shift_jis", "cp932 (guessed), LF"),
        ("", "utf-8", "an empty file"),
    ],
)
def test_text_comes_as_it_is_with_its_format_in_the_notes(shell, project, text, codec, facts):
    put(project / "file", text.encode(codec))
    result = shell.call("read_file", path="file")
    assert result.text == text
    assert facts in result.notes


@pytest.mark.parametrize(
    ("window", "first", "last", "following"),
    [
        ({"limit": 2}, 1, 2, "2"),
        ({"offset": 10, "limit": 3}, 11, 13, "13"),
        ({"offset": 98, "limit": 9}, 99, 100, None),
        ({"offset": -1}, 100, 100, None),
        ({"offset": -5, "limit": 2}, 96, 97, "97"),
        ({"offset": -500}, 1, 100, None),
    ],
)
def test_a_window_of_lines(shell, project, window, first, last, following):
    put(project / "file", NUMBERED)
    result = shell.call("read_file", path="file", **window)
    assert result.text == "".join(NUMBERED.splitlines(keepends=True)[first - 1 : last])
    assert f"lines {first}-{last} of 100" in result.notes
    assert noted("offset", result) == following


def test_past_the_end_says_how_long_the_file_is(shell, project):
    put(project / "file", NUMBERED)
    assert "after 100 lines" in shell.refusal("read_file", path="file", offset=100)


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_pages_and_the_pieces_of_a_long_line_rejoin_exactly(shell, project, codec):
    text = "größe 🙂 \u0a0a\r\n" * 3000 + "é🙂x" * 15_000 + "\nend"
    put(project / "file", text.encode(codec))
    pieces, window = [], {"offset": 0}
    while window["offset"] is not None:
        result = shell.call("read_file", path="file", **window)
        assert len(result.text) + len(result.notes) <= 20_000
        pieces.append(result.text)
        column = noted("column", result)
        window = window | {"column": column} if column else {"offset": noted("offset", result)}
    assert "".join(pieces) == text


@given(
    st.text("a\n\u0a00é", max_size=30),
    st.sampled_from(["utf-8", "utf-16-le", "utf-32-be"]),
    st.integers(-12, 12),
    st.none() | st.integers(1, 5),
)
def test_a_page_is_a_slice_of_the_lines_wherever_chunks_end(text, codec, offset, limit):
    data = text.encode(codec)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paging, "_CHUNK", 8)
        page = paging.Pager(io.BytesIO(data), len(data), Encoding(codec)).page(offset, limit)
    assert page.text == "".join(text.splitlines(keepends=True)[offset:][:limit])
    assert data[page.start : page.end].decode(codec) == page.text


def test_the_end_of_a_huge_log_costs_little_memory(shell, project):
    with (project / "log").open("wb") as file:
        file.write(b"first\n" * 100_000)
        file.seek(500 * 1024 * 1024)
        file.write("\nlast but one\nlast café\n".encode("latin-1"))
    shell.call("read_file", path="log", offset=-1)  # This loads the encoding detector.
    tracemalloc.start()
    try:
        result = shell.call("read_file", path="log", offset=-2, limit=1)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
    assert (result.text, noted("offset", result)) == ("last but one\n", "-1")
    assert shell.call("read_file", path="log", offset=-1).text == "last café\n"
    assert "lines 100000-100000;" in shell.call("read_file", path="log", offset=99_999, limit=1).notes


def test_bad_bytes_in_utf8_are_pointed_out(shell, project):
    put(project / "file", "déjà vu ".encode() + b"\xff")
    result = shell.call("read_file", path="file")
    assert result.text == "déjà vu \ufffd"
    assert "not valid utf-8" in result.notes


def test_an_image_is_an_image_whatever_its_name(shell, project):
    put(project / "picture.txt", PNG)
    block = shell.call("read_file", path="picture.txt").raw["content"][0]
    assert (block["type"], block["mimeType"], base64.b64decode(block["data"])) == ("image", "image/png", PNG)


def test_a_large_image_is_scaled_until_the_reply_is_under_a_megabyte(shell, project):
    Image.frombytes("RGBA", (2400, 1200), random.Random(0).randbytes(2400 * 1200 * 4)).save(
        "noise.png", compress_level=0
    )
    result = shell.call("read_file", path="noise.png")
    image = Image.open(io.BytesIO(base64.b64decode(result.raw["content"][0]["data"])))
    assert len(json.dumps(result.raw)) < 1_000_000
    assert f"{image.width}x{image.height} from 2400x1200" in result.notes
    assert image.width / image.height == pytest.approx(2, abs=0.01)
    put(project / "broken.png", PNG[:8] + bytes(2_000_000))
    assert "cannot be scaled down" in shell.refusal("read_file", path="broken.png")


def test_line_numbers_follow_the_page_and_count_towards_its_length(shell, project):
    put(project / "file", "one\r\ntwo\r\nthree")
    assert shell.call("read_file", path="file", offset=-2, lineNumbers=True).text == "2\ttwo\r\n3\tthree"
    put(project / "large", "x\n" * 5_000_000)
    page = shell.call("read_file", path="large", offset=1_000_000, lineNumbers=True)
    assert len(page.text) < 20_000
    assert page.text.endswith(f"\n{noted('offset', page)}\tx\n")
    assert shell.call("read_file", path="large", offset=-1, lineNumbers=True).text == "5000000\tx\n"


def test_a_glob_lists_what_is_not_ignored_at_any_depth(shell, project):
    for name in ("a.py", "src/deep/b.py", "src/c.txt", "build/d.py", "node_modules/e.py"):
        put(project / name, "")
    put(project / ".gitignore", "build/\n")
    assert shell.call("read_file", path=".", glob="*.py").text == "a.py\nsrc/deep/b.py\n"
    assert shell.call("read_file", path="src", glob="*.{py,txt}").text == "c.txt\ndeep/b.py\n"
    assert "no file matches" in shell.call("read_file", path=".", glob="*.rs").notes
    assert "not one" in shell.refusal("read_file", path="a.py", glob="*")


def test_a_large_file_in_a_code_page_is_judged_by_whole_lines(shell, project):
    put(project / "file", ("こんにちは\nファイルを開くことができませんでした。\n" * 200_000).encode("cp932"))
    assert shell.call("read_file", path="file", limit=1).text == "こんにちは\n"


def test_a_binary_file_is_described(shell, project):
    put(project / "program.txt", b"\x7fELF" + bytes(100))
    assert "a binary file, 104 bytes" in shell.call("read_file", path="program.txt").text


@posix
def test_special_files_are_described_and_never_opened(mount, project):
    os.mkfifo("pipe")
    os.symlink("loop", "loop")
    shell = mount("shell", "--root", project, "--root", "/dev")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")
    for path, kind in [("pipe", "FIFO"), ("socket", "a socket"), ("/dev/zero", "a device"), ("loop", "a link")]:
        assert kind in shell.call("read_file", path=path).text
    assert "FIFO" in shell.refusal("write_file", path="pipe", content="x")


@posix
def test_a_folder_gives_a_listing(shell, project):
    for name in ("b.txt", "A/inner", "odd\nname"):
        put(project / name, "")
    os.symlink("b.txt", "link")
    os.mkdir("A/empty")
    assert shell.call("read_file", path=".").text == "A/\nb.txt\nlink -> b.txt\nodd\\nname\n"
    paged = shell.call("read_file", path=str(project), offset=-3, limit=1)
    assert (paged.text, noted("offset", paged)) == ("b.txt\n", "2")
    assert "an empty folder" in shell.call("read_file", path="A/empty").notes


def test_a_missing_file_suggests_its_neighbour(shell, project):
    put(project / "src" / "config.py", "")
    assert "Did you mean config.py?" in shell.refusal("read_file", path="src/confg.py")
    assert "does not exist" in shell.refusal("read_file", path="no/such/file")
