"""The line that the user sees at the end of a turn."""

import pytest

from tests.core.work import GREEN, Work

LINT_ERROR = "calc.py:1:8: F401 `os` imported but unused\nFound 1 error."


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        (Work().edit(), "1 file changed · tests not run"),
        (
            Work().edit("a.py").run("ruff check").edit("src/app.py").edit("README.md").green(),
            "3 files changed · tests passed (3) · lint out of date (app.py)",
        ),
        (Work().edit().red(), "1 file changed · tests failed (test_div.py::test_half)"),
        (Work().edit().red().green("pytest tests/b.py"), "1 file changed · tests failed (test_div.py::test_half)"),
        (Work().red().edit(), "1 file changed · tests failed (test_div.py::test_half), not run since the last edit"),
        (Work().edit().run("pytest", ending="running"), "1 file changed · tests result not seen"),
        (Work().edit().run("pytest", "1 skipped in 0.1s"), "1 file changed · tests not run (the run had none)"),
        (Work().edit().green("pytest a.py").green("pytest b.py"), "1 file changed · tests passed (6) for a.py +1"),
        (Work().edit().green("pytest a.py").green().green(), "1 file changed · tests passed (3)"),
        (Work().green().edit("main.go"), "1 file changed · tests passed (3), none for main.go"),
        (
            Work().edit().green().run("ruff check b.py"),
            "1 file changed · tests passed (3) · lint passed, none for calc.py",
        ),
        (Work().green().edit("data.json"), "1 file changed · tests out of date (data.json)"),
        (
            Work().edit().run("ruff check; pytest", f"{LINT_ERROR}\n{GREEN}"),
            "1 file changed · tests passed (3) · lint failed (calc.py)",
        ),
        (Work().edit().run("make check", "", 2), "1 file changed · tests not run · checks failed"),
        (
            Work().red().edit("tests/test_div.py").run("pytest", "2 passed, 1 skipped in 0.1s"),
            "1 file changed · tests passed (2) · 1 failing test skipped or deleted (test_div.py::test_half)",
        ),
    ],
)
def test_what_it_says(work, expected):
    assert work.status == f"seqthink: {expected}"


@pytest.mark.parametrize(
    "work",
    [
        Work().red(),
        Work().edit("README.md"),
        Work().edit().ask(),
        Work().edit(is_own=False),
        Work().edit().edit(content="original"),
    ],
)
def test_it_is_silent_when_the_turn_changed_no_code(work):
    assert work.status is None


def test_long_names_are_cut_so_that_every_check_is_named():
    work = Work().green().run("ruff check").run("mypy").run("uv build").edit("\x1b[2J" + "long" * 100 + ".py")
    assert len(work.status) <= 240
    assert work.status.count("out of date") == 4
    assert "\x1b" not in work.status
