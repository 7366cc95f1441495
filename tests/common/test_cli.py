import json
import os
import subprocess

import pytest

from tests.common.sample_server import COMMAND, PROGRAM
from tests.common.terminal import enter, posix_only


def test_version():
    assert enter("--version").out == f"seqthink-common {PROGRAM.version}\n"


@pytest.mark.parametrize("words", [["text=a=b é"], ['{"text": "a=b é"}']])
def test_call_prints_the_payload_alone_on_stdout(words):
    ended = enter("call", "echo", *words)
    assert (ended.status, ended.out, ended.err) == (0, "a=b é\n", "a note\n")


def test_flags_may_stand_among_the_arguments_of_a_call(project):
    (project / "inner").mkdir()
    assert enter("call", "locate", "--root", "inner", "path=x").out == f"{project / 'inner' / 'x'}\n"


def test_a_refused_call_fails_and_keeps_secrets():
    ended = enter("call", "refuse", "--key", "k-123")
    assert (ended.status, ended.out, ended.err) == (1, "", "No, [secret].\n")


@pytest.mark.parametrize(("word", "problem"), [("text", "neither key=value nor"), ("{text}", "not valid JSON")])
def test_malformed_arguments_are_named(word, problem):
    ended = enter("call", "echo", word)
    assert ended.status == 2
    assert problem in ended.err


def test_an_unknown_flag_is_refused():
    for words in (["call", "echo", "--rot", "x"], ["tools", "extra"]):
        with pytest.raises(SystemExit, match="2"):
            enter(*words)


def test_tools_lists_for_people_and_for_programs():
    assert "locate(path)\n    Resolves a path.\n" in enter("tools").out
    assert json.loads(enter("tools", "--json").out)["tools"][-1]["inputSchema"]["required"] == ["path"]


def test_stats_counts_earlier_calls(home):
    assert enter("stats").out == "No calls yet.\n"
    assert not (home / "seqthink").exists()
    for _ in range(2):
        enter("call", "refuse")
    assert enter("stats").out.splitlines()[1].split()[:3] == ["refuse", "2", "2"]
    assert json.loads(enter("stats", "--json").out)["tools"]["refuse"]["errors"] == 2


def test_help_names_each_variable():
    shown = " ".join(subprocess.run([*COMMAND, "--help"], capture_output=True, encoding="utf-8").stdout.split())
    assert "a secret [SEQTHINK_KEY, SAMPLE_KEY]" in shown
    assert "100% of the time" in shown


def test_output_is_utf8_whatever_the_locale():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    ended = subprocess.run([*COMMAND, "call", "echo", r'{"text": "\u65e5"}'], capture_output=True, env=environment)
    assert ended.stdout == "日\n".encode()


@posix_only
def test_a_reader_that_leaves_early_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run([*COMMAND, "--version"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (0, b"")
