import codecs
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqthink_common.files.decoding import Encoding, decode_text, detect_encoding, likely_codecs
from seqthink_shell.text.spelling import decode_exactly

SHORT_FILES = [
    *[
        (text, "latin-1")
        for text in ("café\n", "é", "£5", "Größe\n", "São Paulo", "José,Müller\nFrançois,Peña\nBjørn,Åberg\n")
    ],
    *[(text, "cp1252") for text in ("it’s\n", "œuvre…\n")],
    *[
        (text, "cp932")
        for text in (
            "日本語\n",
            "こんにちは\n",
            "名前 = 1\n",
            "東京\n",
            "表示\n",
            "価格: 100円\n",
            "# コメントの後に x\n",
        )
    ],
    ("指定されたキーはありません。もう一度入力してください。\n", "euc_jp"),
    ("无法打开文件，请检查路径\n", "gb18030"),
    ("파일을 열 수 없습니다\n", "cp949"),
    ("Привет, мир\n", "cp1251"),
    ("echo Не удалось открыть файл\n", "cp866"),
    ("Soubor se nepodařilo otevřít, protože už neexistuje. Zkuste to ještě jednou.\n", "iso8859-2"),
    ("Dosya açılamadı, lütfen bağlantıyı denetleyin\n", "cp1254"),
    *[
        (text, codec)
        for text in ("a = 1\r\nb = 2\r\n", "café\n", "Привет, мир\n", "こんにちは\n", "ok 🙂 then\n")
        for codec in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
    ],
]


@pytest.mark.parametrize(("text", "codec"), SHORT_FILES)
def test_short_files_without_a_mark(text, codec):
    assert detect_encoding(text.encode(codec)) == Encoding(codec)


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_mark_decides_and_is_no_part_of_the_text(codec):
    data = "\ufeffné\n".encode(codec)
    assert detect_encoding(data) == Encoding(codec, "\ufeff".encode(codec))
    assert decode_text(data) == "né\n"


def test_one_accent_deep_in_a_large_file_is_not_taken_for_utf8():
    data = b"x = 1\n" * 200_000 + "# café\n".encode("latin-1")
    encoding = detect_encoding(data)
    assert encoding.is_guess
    assert {"latin-1", "cp1252"} & {encoding.codec, *likely_codecs(data)}


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("# -*- coding: mac-roman -*-\nname = 'é'\n", "mac-roman"),
        ('<?xml version="1.0" encoding="ISO-8859-15"?><a>5 €</a>', "iso8859-15"),
        ("<meta charset=iso-8859-1><p>it’s</p>", "cp1252"),
        *[(f"# coding: {wrong}\n# café\n", "latin-1") for wrong in ("utf-8", "utf-16", "hex", "unicode_escape", "no")],
    ],
)
def test_a_declaration_counts_when_it_can_be_true(text, codec):
    assert decode_text(text.encode(codec)) == text


@pytest.mark.parametrize("good", ["café ", "ошибка в строке "])
def test_utf8_with_a_bad_byte_is_still_utf8(good):
    assert decode_text(good.encode() + b"\xff end") == good + "\ufffd end"


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le"])
def test_the_start_of_a_file_may_end_inside_a_character(codec):
    assert detect_encoding(("こんにちは\n" * 9 + "こ").encode(codec)[:-1]) == Encoding(codec)


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"\x7fELF\x02\x01\x01\0" + bytes(8),
        bytes(64),
        b"a\0",
        b"one.txt\0two.txt\0",
        b"line\n\0text",
        bytes(range(256)),
        bytes(range(1, 256)),
        random.Random(0).randbytes(5000),
        b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj <<>> endobj\n",
    ],
    ids=range(10),
)
def test_binary_data_is_not_text(data):
    assert decode_text(data) is None


@given(st.binary(max_size=40).filter(lambda data: not data.startswith((codecs.BOM_LE, codecs.BOM_BE, codecs.BOM_UTF8))))
def test_any_bytes_are_binary_or_read_without_loss(data):
    encoding = detect_encoding(data)
    if encoding and not encoding.codec.startswith("utf"):
        assert len(decode_exactly(data, encoding.codec).encode(encoding.codec, "surrogateescape")) <= len(data)


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff")))
def test_utf8_is_always_read_as_utf8(text):
    assert decode_text(text.encode()) == text
