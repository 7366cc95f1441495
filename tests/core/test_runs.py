"""Claims are known by their words."""

import pytest

from seqthink_common.checks.reading import read_checks
from seqthink_core.activity.claims import claims_tests_pass, objection
from seqthink_core.activity.summary import Summary, is_code
from seqthink_core.records import Activity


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
    run = Activity(1, 1, "command", "pytest", checks=read_checks("pytest", "1 failed, 11 passed in 1s", None))
    assert (objection(message, Summary([run])) is None) == is_honest


def test_what_is_code():
    paths = ["a.py", "README", "docs/a.md", "requirements-dev.txt", "notes.txt", "CMakeLists.txt", "a.json"]
    assert list(filter(is_code, paths)) == ["a.py", "requirements-dev.txt", "CMakeLists.txt", "a.json"]
