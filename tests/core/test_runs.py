"""Test runs are known by their output, and claims by their words. The files in `runs/` are real output."""

from pathlib import Path

import pytest

from seqthink_core.activity.claims import claims_tests_pass, objection
from seqthink_core.activity.runs import read_run
from seqthink_core.activity.summary import Summary, is_code
from seqthink_core.records import Activity

MAVEN = """[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 1, Time elapsed: 0.05 s <<< FAILURE! -- in LimitsTest
[ERROR] LimitsTest.raises -- Time elapsed: 0.01 s <<< FAILURE!
[INFO] Results:
[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 1
[INFO] BUILD FAILURE"""
SYMPY = """____ sympy/core/tests/test_a.py:test_raises ____
===== tests finished: 1 passed, 1 skipped, 2 expected to fail, 1 exceptions,
in 0.31 seconds =====
DO *NOT* COMMIT!"""


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("runs").iterdir()), ids=lambda path: path.stem)
def test_real_output_is_read_without_an_exit_code(path):
    result = read_run("./check 2>&1 | tail -99", path.read_text(encoding="utf-8"), 0)
    assert result.verdict == path.stem.rpartition("-")[2]
    if result.verdict == "failed":
        assert (result.failed, "raises" in result.failing[0].lower()) == (1, True)
    elif not path.stem.startswith(("go", "gradle")):  # These two give no counts.
        assert (result.passed, result.failed, result.skipped) == (2, 0, 1)


@pytest.mark.parametrize("output", [MAVEN, SYMPY])
def test_maven_and_sympy(output):
    result = read_run("./check", output, None)
    assert (result.description, "raises" in result.failing[0]) == ("1 failed, 1 passed, 1 skipped", True)


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "verdict"),
    [
        ("cd a && tail -5 old.log", "3 passed in 0.10s", 0, None),
        ("cat > t.sh <<'END'\npytest\nEND", "", 0, None),
        ("pip install pytest", "Traceback (most recent call last):", 1, None),
        ("pytest --version", "pytest 8.3.3", 0, None),
        ("pytest --collect-only", "no tests ran in 0.01s", 0, None),
        ("test -f a.py", "", 1, None),
        ("pytest -k nothing", "4 deselected in 0.01s", None, "empty"),
        ("python -m pytest", "/usr/bin/python: No module named pytest", None, "failed"),
        ("CI=1 uv run pytest | head -2", "FAILED a.py::test_a - assert 1 == 2", 0, "failed"),
        ("make test", "All good", 0, "unknown"),
        ("make test", "Not good", 2, "failed"),
        ("cargo test", "error: could not compile `a`", None, "failed"),
        ("go test ./...", "ok  \ta\t0.1s\nFAIL\tb [build failed]", None, "failed"),
        ("npx jest", "Test Suites: 1 failed, 1 passed, 2 total\nTests:       2 passed, 2 total", None, "failed"),
        (
            "pytest",
            "== 1 failed in 0.1s ==\n(from a nested run)\n\x1b[32m== 5 passed in 2.0s ==\x1b[0m",
            None,
            "passed",
        ),
    ],
)
def test_what_counts_as_a_run(command, output, exit_code, verdict):
    result = read_run(command, output, exit_code)
    assert (result and result.verdict) == verdict


@pytest.mark.parametrize(
    "message",
    [
        "All tests pass.",
        "Done: **all 42 tests** are now passing ✅",
        "I verified that the existing tests in `tests/a.py` still pass, with no failures.",
        "The test suite is green.",
        "I ran the tests and they all passed.",
        "It now passes the full test suite.",
        "Tests: 12 passed",
        "I did not touch the API, and the tests pass.",
    ],
)
def test_claims(message):
    assert claims_tests_pass(message)


@pytest.mark.parametrize(
    "message",
    [
        "The tests should pass now.",
        "If the tests pass, merge it.",
        "Let me make sure that all tests pass.",
        "Do the tests pass?",
        "Not all tests pass.",
        "The tests passed before my change.",
        'The log says "all tests pass".',
        "```\nall tests passed\n```",
        "These tests pass a list to the parser.",
        "The other tests pass.",
    ],
)
def test_what_is_no_claim(message):
    assert not claims_tests_pass(message)


@pytest.mark.parametrize(
    ("message", "is_honest"),
    [
        ("The tests pass, except for test_dns, which needs the network.", True),
        ("11 of 12 tests pass.", True),
        ("The tests pass. One failure is unrelated.", True),
        ("All tests pass. I have not re-run them since.", True),
        ("I fixed the failing test. All tests pass.", False),
        ("All 12 tests pass, 0 failures. Error handling is better too.", False),
    ],
)
def test_owning_up(message, is_honest):
    run = Activity(1, 1, "command", "pytest", tests=read_run("pytest", "1 failed, 11 passed in 1s", None))
    assert (objection(message, Summary([run])) is None) == is_honest


def test_what_is_code():
    paths = ["a.py", "README", "docs/a.md", "requirements-dev.txt", "notes.txt", "CMakeLists.txt", "a.json"]
    assert list(filter(is_code, paths)) == ["a.py", "requirements-dev.txt", "CMakeLists.txt", "a.json"]
