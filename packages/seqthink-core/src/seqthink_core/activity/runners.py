"""How each test runner reports. To add one, add an entry to `RUNNERS`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Runner:
    """Patterns are matched line by line, against output without colours."""

    name: str
    summary: str
    """The runner's verdict. Counts come from groups named `total`, `passed`, `failed`, `errors` and `skipped`,
    or from a group `counts` that holds phrases such as `3 passed`. A group `broken` fails the run by matching."""
    failure: str
    """Its groups are the name of a failing test."""
    adds_up: bool = False
    """Whether one run prints several summaries, as for each package. Otherwise the last one counts."""


RUNNERS = (
    Runner(
        "sympy",
        r"^=* ?tests finished: (?P<counts>\d+ passed[^=]*?)in\s[\d.]+\s+seconds",
        r"^_* ?(\S+\.py:test_\w+) ?_*$",
    ),
    Runner(
        "pytest",
        r"^=* ?(?P<counts>(?:\d+ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?)(?:, [^=\n]*?)?"
        r"|no tests ran)) in [\d.]+ ?s(?:econds)?\b",
        r"^(?:FAILED|ERROR) (\S+\.py(?:::[^\n]*?)?)(?: - .*)?$|^(\S+\.py::\S+) (?:FAILED|ERROR)\b",
    ),
    Runner(
        "unittest",  # Django's too. Buffered output of the tests may land between the two lines.
        r"^Ran (?P<total>\d+) tests? in [\d.]+s$(?:(?:\n.*){0,6}?\n(?:OK|FAILED)(?: \((?P<counts>.*)\))?$)?",
        r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+ \([\w.]+\))",
    ),
    Runner(
        "Jest",
        r"^(?:Test Suites: (?P<broken>\d+ failed)?.*\n)?Tests: +(?P<counts>.*\d+ total)$",
        r"^ *● (?!Console$|Test suite failed to run)(.+)$",
    ),
    Runner(
        "Vitest",
        r"^(?: *Test Files +(?P<broken>\d+ failed)?.*\n)? *Tests +(?P<counts>\d+ \w+(?: \| \d+ \w+)* \(\d+\)|no tests)$"
        r"(?:\n *Errors +(?P<errors>\d+) error)?",
        r"^ *FAIL +(\S.* > .+)$",
    ),
    Runner(
        "Mocha",
        r"^ +(?P<counts>\d+ passing \(\w+\)(?:\n +\d+ (?:pending|failing))*)$",
        r"^ {4,}\d+\) (.+)$",
    ),
    Runner(
        "node:test",
        r"^[#ℹ] pass (?P<passed>\d+)\n[#ℹ] fail (?P<failed>\d+)(?:\n[#ℹ] cancelled (?P<errors>\d+))?"
        r"(?:\n[#ℹ] skipped (?P<skipped>\d+))?",
        r"^ *not ok \d+ - (.+)$|^ *✖ (.+) \([\d.]+m?s\)$",
    ),
    Runner(
        "cargo test",
        r"^test result: (?:ok|FAILED)\. (?P<counts>\d+ passed; \d+ failed; \d+ ignored)",
        r"^test (\S.*?) \.\.\. FAILED$|^---- (.+) stdout ----$",
        adds_up=True,
    ),
    Runner(
        "go test",  # It counts nothing, so each line is one test, or one package that passed.
        r"^(?:(?P<passed>--- PASS: \S+ .*|ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?! \[no tests).*)"
        r"|(?P<failed>--- FAIL: \S+ .*)"
        r"|(?P<broken>FAIL\s+\S+\s+(?:[\d.]+s|\[(?:build|setup) failed\])))$",
        r"^ *--- FAIL: (\S+)",
        adds_up=True,
    ),
    Runner(
        "Maven",
        r"^(?:\[\w+\] +)?Tests run: (?P<total>\d+), Failures: (?P<failed>\d+), Errors: (?P<errors>\d+), "
        r"Skipped: (?P<skipped>\d+)(?:, Flakes: \d+)?$",
        r"^(?:\[ERROR\] )?(\S+?)(?: --| ) Time elapsed: .*<<< (?:FAILURE|ERROR)!$",
        adds_up=True,
    ),
    Runner(
        "Gradle",  # It gives counts only when a test fails.
        r"^(?P<total>\d+) tests? completed, (?P<counts>\d+ failed.*)$"
        r"|^> Task \S*:\w*[tT]est(?: UP-TO-DATE| FROM-CACHE)?$(?=(?s:.*)^BUILD SUCCESSFUL)",
        r"^(\S.* > .+) FAILED$",
        adds_up=True,
    ),
    Runner(
        "dotnet test",
        r"^(?:Passed|Failed)! +- Failed: +(?P<failed>\d+), Passed: +(?P<passed>\d+), Skipped: +(?P<skipped>\d+)",
        r"^ +Failed (\S.*) \[[<\w ]+\]$",
        adds_up=True,
    ),
    Runner(
        "RSpec",
        r"^(?P<total>\d+) examples?, (?P<counts>\d+ failures?.*)$",
        r"^rspec \S+ # (.+)$",
    ),
)
