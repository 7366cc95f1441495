"""How a tool is described."""

from dataclasses import dataclass

from seqthink_common.checks.results import Kind, Language


@dataclass(frozen=True)
class Tool:
    """A test runner, linter, type checker or compiler. Output patterns see lines without colours or prefixes."""

    name: str
    kind: Kind
    language: Language | None
    command: str
    """Matches the start of a step that calls it, once launchers such as `npx` and the program's folder are gone."""
    summary: str = ""
    """The lines that give its result. They must be its own, since they identify it when a wrapper ran it.

    Counts come from groups named `total`, `passed`, `failed`, `errors` and `skipped`, or from a group `counts` that
    holds phrases such as `3 passed`. A group that holds no number counts as 1. A group `broken` fails the run by
    matching, and a group `fine` passes it without a count.
    """
    failure: str = ""
    """A line that reports a failure. The group `name` is the failing test, and `place` its file or package.

    Several alternatives may have these groups, numbered as in `name2`.
    """
    nothing: str = ""
    """What it prints when it finds no test to run."""
    tick: str = ""
    """The mark of one passing test. These are counted when no summary counts them."""
    last_line: str = ""
    """A line which shows that it reached its end, for when it prints no summary."""
    adds_up: bool = False
    """Whether one run prints a summary for each package. Otherwise earlier summaries are those of nested runs."""
    is_quiet: bool = False
    """Whether it may print nothing when all is well."""
    picks_by_name: bool = False
    """Whether its arguments pick tests by name, as in `cargo test parse`. Otherwise they are paths."""
