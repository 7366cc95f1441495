import pytest

from tests.shell.support import edit, put

MISREAD = [("gbk", "# 配置\nx=1\n"), ("cp850", "echo Größe ändern\n")]


@pytest.mark.parametrize(("codec", "text"), MISREAD)
def test_text_that_likely_guesses_write_differently_needs_the_argument(shell, project, codec, text):
    file = put(project / "file", text.encode(codec))
    assert "(guessed)" in shell.call("read_file", path="file").notes
    assert "encoding" in shell.refusal("write_file", path="file", content=text, append=True)
    shell.call("write_file", path="file", content="plain\n", append=True)
    shell.call("edit_file", path="file", edits=[edit("plain\n", text)], encoding=codec)
    assert file.read_bytes() == (text * 2).encode(codec)
    named = shell.call("read_file", path="file", encoding=codec)
    assert (named.text, "guessed" in named.notes) == (text * 2, False)


@pytest.mark.parametrize(
    ("codec", "text"),
    [
        *[("latin-1", text) for text in ("naïve\n", "25°C\n", "µs ±1", 'name = "Müller"\n', "Non è valido\n")],
        *[("latin-1", text) for text in ("crème brûlée à la carte\n", "smørrebrød på Åland", "déjà vu, très bien")],
        ("cp1252", "“hi” – €5\n"),
        ("cp1250", "Zażółć gęślą jaźń\n"),
        ("cp866", "echo Не удалось открыть файл\n"),
        ("mac-roman", "Les données ont été créées.\n"),
    ],
)
def test_a_guess_from_a_few_words_never_damages_the_file(shell, project, codec, text):
    file = put(project / "file", text.encode(codec))
    is_refused = shell.attempt("write_file", path="file", content=text, append=True).is_error
    assert file.read_bytes() == (text if is_refused else text * 2).encode(codec)


@pytest.mark.parametrize(
    ("codec", "text", "new"),
    [
        ("cp1252", "# Die Größe der Datei konnte nicht geändert werden.\n", "Überprüfung"),
        ("cp1251", "# Не удалось открыть файл, проверьте путь.\n", "Ещё раз"),
        ("cp932", "# ファイルを開くことができませんでした。\n", "再試行"),
    ],
)
def test_a_sentence_is_enough_to_go_by(shell, project, codec, text, new):
    file = put(project / "file", text.encode(codec))
    shell.call("write_file", path="file", content=new, append=True)
    assert file.read_bytes() == (text + new).encode(codec)


@pytest.mark.parametrize("codec", ["utf-16", "utf-8-sig", "utf-16-be", "koi8-r"])
def test_a_whole_write_takes_the_named_encoding_and_keeps_the_line_endings(shell, project, codec):
    shell.call("write_file", path="new", content="да\n", encoding=codec)
    assert (project / "new").read_bytes() == "да\n".encode(codec)
    put(project / "old", "one\r\ntwo\r\n")
    shell.call("write_file", path="old", content="да\n", encoding=codec)
    assert (project / "old").read_bytes() == "да\r\n".encode(codec)
    shell.call("write_file", path="old", content="нет\n", encoding=codec)
    assert shell.call("read_file", path="old", encoding=codec).text == "нет\r\n"


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"a", "klingon", "not supported"),
        (b"a", "base64", "not supported"),
        (b"a", "utf-7", "not supported"),
        ("a".encode("utf-16"), "gbk", "byte order mark"),
        ("a café".encode("latin-1") * 9, "utf-8", "not valid utf-8"),
    ],
)
def test_an_encoding_that_cannot_be_right_is_refused(shell, project, data, name, message):
    file = put(project / "file", data)
    assert message in shell.refusal("write_file", path="file", content="é", append=True, encoding=name)
    assert file.read_bytes() == data
