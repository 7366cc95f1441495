"""The words in which summaries speak of checks."""

import re

from seqthink_common.checks.results import Kind

TICK = "✓"
CROSS = "✗"
"""All ticks and crosses are turned into these two."""

_SUBJECTS: dict[Kind, str] = {
    "types": r"type[- ]?check(?:s|ing|er|ers)?|types|typing|mypy|(?:based)?pyright|(?:vue-)?tsc"
    r"|typescript(?! tests)|phpstan",
    "lint": r"lint(?:s|ing|ers?)?|ruff|eslint|clippy|biome|flake8|pylint|rubocop|golangci-lint|oxlint|(?:go )?vet"
    r"|(?:pre-commit|pre-push|prek|lefthook)(?: hooks)?",
    "tests": r"test[- ]?(?:suites?|cases?|runs?|functions|files|results?)"
    r"|tests?|suites?|specs|pytest|jest|vitest|rspec",
    "build": r"builds?|compilation",
    "other": r"(?:^|(?<=all )|(?<=local ))checks|(?:quality|verification) (?:checks|gates)",
}
SUBJECT = re.compile(
    r"(?<![\w/.-])(?:" + "|".join(f"(?P<{kind}>{words})" for kind, words in _SUBJECTS.items()) + r")(?![\w/-]|\.\w)",
    re.IGNORECASE,
)
"""A mention of a check. The name of the group that matched is its kind, and `other` stands for all kinds."""

GENERAL_SUBJECT = re.compile(r"lint|typ|pre|lefthook|build|compil", re.IGNORECASE)
"""The start of those mentions of lint, types or a build that name no one tool."""

WORKED_ON = re.compile(
    r"\b(?:fix(?:ed|es)|add(?:ed|s)|updated?|wrote|removed|resolved|addressed) (?:[\w-]+ ){0,3}$", re.IGNORECASE
)
"""What stands before a check that is spoken of as a piece of work, as in "added two tests"."""

BROAD_WORDS = frozenset(
    """all the every each both of full whole entire complete existing my our now and also still that then so
    perfect done great excellent good verified confirmed ran run running with code project repo local""".split()  # noqa: SIM905
)
"""Words before "tests" that do not narrow down which tests are meant."""


def phrase(verbose: str) -> re.Pattern[str]:
    """A pattern for words in any case. White space in it is ignored unless it is escaped."""
    return re.compile(verbose, re.IGNORECASE | re.VERBOSE)


def kind_of(subject: re.Match[str]) -> Kind:
    """The kind of check that a match of `SUBJECT` names."""
    return next(kind for kind in _SUBJECTS if subject[kind])


def kinds_in(text: str) -> set[Kind]:
    return {kind_of(subject) for subject in SUBJECT.finditer(text)}
