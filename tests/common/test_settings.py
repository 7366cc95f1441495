import os

import pytest

from seqthink_common.cli.main import parse_command_line
from seqthink_common.errors import SettingError
from seqthink_common.state.settings import HOME, ROOTS
from tests.common.sample_server import KEY, LOUD, MOOD, PROGRAM, SIZE, TAGS


@pytest.fixture
def read(monkeypatch):
    def read(*words, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return parse_command_line(PROGRAM, words)[0]

    return read


def test_a_flag_beats_the_variable_which_beats_an_alias(read):
    assert read()[KEY] is None
    assert read(SAMPLE_KEY="alias")[KEY] == "alias"
    assert read(SEQTHINK_KEY="variable")[KEY] == "variable"
    assert read("--key", "first", "--key", "last")[KEY] == "last"


def test_an_empty_value_is_unset(read):
    assert read(SEQTHINK_SIZE=" ")[SIZE] == 3
    assert read("--size", "", SEQTHINK_SIZE="7")[SIZE] == 7
    assert read(SEQTHINK_TAGS=" , ")[TAGS] == ()


def test_flags_count_before_and_after_the_command(read):
    settings = read("--tag", "a", "--loud", "tools", "--tag", "b,c")
    assert (settings[TAGS], settings[LOUD]) == (("a", "b,c"), True)


def test_variables_are_read_as_people_type_them(read):
    settings = read(SEQTHINK_TAGS="a, b,", SEQTHINK_LOUD="Off", SEQTHINK_MOOD="BROKEN", SEQTHINK_SIZE=" 5\r")
    assert [settings[one] for one in (TAGS, LOUD, MOOD, SIZE)] == [("a", "b"), False, "broken", 5]


def test_folders_become_absolute(read, home, project):
    (project / "a b").mkdir()
    settings = read("--home", "state", SEQTHINK_ROOTS=os.pathsep.join(["a b", "~"]))
    assert settings[ROOTS] == (project / "a b", home.resolve())
    assert settings[HOME] == project / "state"


@pytest.mark.parametrize(
    ("words", "variables", "message"),
    [
        (["--size=-1"], {}, "--size is '-1': expected a whole number, 0 or more"),
        ([], {"SEQTHINK_LOUD": "maybe"}, "SEQTHINK_LOUD is 'maybe': expected true or false"),
        (["--mood", "x"], {}, "--mood is 'x': expected one of calm, broken"),
        (["--root", "gone"], {}, "--root is 'gone': no such folder"),
        (["--http-name", "a.test:80"], {}, "--http-name is 'a.test:80': expected a host name or an address, with no"),
        ([], {"SEQTHINK_TOKEN": "two words"}, "SEQTHINK_TOKEN: expected printable ASCII characters and no spaces"),
    ],
)
def test_a_bad_value_is_named_unless_it_is_secret(read, words, variables, message):
    with pytest.raises(SettingError) as caught:
        read(*words, **variables)
    assert str(caught.value).startswith(message)


def test_secrets_are_masked(read):
    assert read("--key", "k-123", "--size", "5").mask_secrets("k-123 of 5") == "[secret] of 5"
