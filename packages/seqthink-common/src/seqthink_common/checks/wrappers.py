"""The programs that run other tools: task runners, package scripts and commit hooks."""

import re
from dataclasses import dataclass

from seqthink_common.checks.results import Kind, Language


@dataclass(frozen=True)
class Wrapper:
    """A program that is given the names of tasks."""

    command: str
    """Matches the program's name."""
    language: Language | None = None
    takes_many: bool = False
    """Whether each argument is a task, as in `make lint test`. Otherwise those after the first go to the task."""
    default_task: str = ""
    """What it does when no task is named."""
    task_options: tuple[str, ...] = ()
    """The options whose value names tasks, as in `tox -e lint`."""
    folder_options: tuple[str, ...] = ()
    """The options that change its working folder."""
    skip_options: tuple[str, ...] = ()
    """The options whose value names a task that is left out."""
    builds_with: tuple[str, ...] = ()
    """Tasks that build, though their names do not say so."""
    tests_with: tuple[str, ...] = ()
    """Tasks that also run the tests, though their names do not say so."""
    says_when_it_fails: bool = True
    """Whether its output ends with a line of `TASK_FAILED` whenever a task fails."""


WRAPPERS = (
    Wrapper(r"pnpm|bun", "javascript", folder_options=("-C", "--dir", "--cwd")),
    Wrapper(r"npm|yarn|deno|lerna", "javascript", folder_options=("--prefix", "--cwd"), says_when_it_fails=False),
    Wrapper(r"turbo", "javascript", takes_many=True),
    Wrapper(r"nx", "javascript", task_options=("-t", "--target", "--targets")),
    Wrapper(r"g?make", takes_many=True, default_task="build", folder_options=("-C", "--directory")),
    Wrapper(r"just|task", takes_many=True, folder_options=("-C", "--dir")),
    Wrapper(r"mise", folder_options=("-C", "--cd")),
    Wrapper(r"moon|rush|bazel|bazelisk|pants|pixi|ninja|mage|xcodebuild|zig|dart|flutter", says_when_it_fails=False),
    Wrapper(r"tox|nox", "python", default_task="test", task_options=("-e", "-s", "--session")),
    Wrapper(r"poe|invoke|inv|hatch|pdm", "python", says_when_it_fails=False),
    Wrapper(r"rake|rails", "ruby", takes_many=True, default_task="test", says_when_it_fails=False),
    Wrapper(r"composer", "php", says_when_it_fails=False),
    Wrapper(
        r"mvnw?|mvnd",
        "java",
        takes_many=True,
        builds_with=("package", "install", "verify"),
        tests_with=("package", "install", "verify"),
    ),
    Wrapper(
        r"gradlew?|sbt",
        "java",
        takes_many=True,
        skip_options=("-x",),
        builds_with=("assemble", "jar", "classes", "bootJar"),
        tests_with=("build", "check"),
    ),
)

HOOK_RUNNERS = re.compile(r"(?:pre-commit|prek|lefthook|hk) (?:run|check)\b|lint-staged\b")
"""Commands that run a project's commit hooks without committing. Most hooks are linters, so such a run is lint."""
HOOKS_TASK = "hooks"

_KINDS_OF_TASKS: dict[Kind, str] = {
    "types": r"type ?check\w*|types?|typing|tsc|mypy|(?:based)?pyright|ty|phpstan|check ts",
    "lint": r"\w*lint\w*|clippy|vet|ruff|flake8|biome|rubocop|checkstyle|detekt|shellcheck"
    r"|(?:format|fmt|prettier|spotless) check|check (?:format|fmt|style)",
    "tests": r"tests?|spec|e2e|pytest|jest|vitest|unit|integration|coverage|cov|py\d+|t",
    "build": r"build|compile|bundle",
    "other": r"checks?|ci|verify|validate|all|qa|pre ?(?:commit|push|flight)",
}
_NOT_A_CHECK = re.compile(r"\b(?:watch|dev|serve|install|setup|clean|gen|generate|codegen|update|docs?|docker|image)\b")
_HOOK_THAT_TESTS = re.compile(r"(?:run )?(?:\w+ )?(?:unit )?tests?|.*\b(?:pytest|jest|vitest|rspec)\b.*")
_WORD_BREAK = re.compile(r"[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])")


def task_words(task: str) -> list[str]:
    """The words of a task's name, in lower case.

    >>> task_words(":app:integrationTest")
    ['app', 'integration', 'test']
    """
    return [word.lower() for word in _WORD_BREAK.split(task) if word]


def kind_of_task(task: str) -> Kind | None:
    """The kind of check that a task's name promises, or None if it promises none.

    >>> [kind_of_task(task) for task in ("test:e2e", "check-types", "fmt", "format:check", "ci", "test:watch")]
    ['tests', 'types', None, 'lint', 'other', None]
    """
    words = " ".join(task_words(task))
    if _NOT_A_CHECK.search(words):
        return None
    if re.search(r"\b(?:compile|classes)\b", words):  # As in Gradle's compileTestJava.
        return "build"
    for kind, pattern in _KINDS_OF_TASKS.items():
        if re.search(rf"\b(?:{pattern})\b", words):
            return kind
    return None


def kind_of_hook(title: str) -> Kind:
    """The kind of a pre-commit hook. Its title is prose, in which a word such as "tests" says little.

    >>> [kind_of_hook(title) for title in ("python tests naming", "Run unit tests", "pytest-check", "mypy")]
    ['lint', 'tests', 'tests', 'types']
    """
    if _HOOK_THAT_TESTS.fullmatch(" ".join(task_words(title))):
        return "tests"
    return "types" if kind_of_task(title) == "types" else "lint"


TASK_FAILED = (
    r"^g?make(?:\[\d+\])?: \*\*\* (?:\[(?:.*: )?(?P<task>[^\]]+)\])?",
    r"^\[(?P<task>[^\]]+)\] ERROR task failed",  # mise
    r"^mise ERROR ",
    r"^error: [Rr]ecipe `(?P<task>[^`]+)` failed",  # just
    r'^task: Failed to run task "(?P<task>[^"]+)"',
    r"^npm (?:ERR!|error)(?: Lifecycle script `(?P<task>[^`]+)` failed)?",
    r"^ ?\[?ELIFECYCLE\]? |ERR_PNPM_RECURSIVE|^error Command failed with exit code",  # pnpm and yarn
    r'^error: script "(?P<task>[^"]+)" exited|: Exited with code [1-9]',  # bun
    r"^ ?(?:ERROR +)?(?:Failed: +)(?P<place>[^\s#]+)#(?P<task>[^\s,]+)|^ ?ERROR +run failed",  # turbo
    r"^ NX +(?:Running|Ran) targets? (?P<task>\S+) .*failed$",
    r"^  (?P<task>\S+): FAIL code \d+",  # tox
    r"^nox > Session (?P<task>\S+) failed",
    r"^rake aborted!",
    r"^> Task (?P<task>\S+) FAILED$",  # Gradle
    r"^(?:\[\w+\] )?BUILD FAIL(?:ED|URE)|^\[ERROR\] Failed to execute goal|^\*\* (?:BUILD|TEST) FAILED",
    r"^(?P<hook>\w[^\n]*?)\.{3,}Failed$(?!(?:\n- .*){0,3}\n- files were modified)",  # pre-commit
    r"^(?:🥊|✖|\[FAILED\]) +(?P<task>[a-z][\w:-]*)(?: .*)?(?:\([\d.]+ seconds\)|\[FAILED\])$",  # lefthook, lint-staged
    r"^  ✗ (?P<task>[a-z][\w:-]*) +· [\d.]+m?s$",  # lefthook 2
    r"^husky - \S+ (?:script failed|hook exited)",
)
"""The lines by which wrappers report a failure, with the `task` or `hook`, and the package (`place`)."""

TASK_MENDED = re.compile(r"^- files were modified by this hook$", re.MULTILINE)
"""A hook that has put right what it found stops the commit, but leaves no failure behind."""

TASK_PASSED = (
    r"^ Tasks: +(?P<done>[1-9]\d*) successful, (?P=done) total",  # turbo
    r"^ NX +Successfully ran targets? (?P<task>[^\s,]+)",
    r"^  (?P<task>\S+): OK \([\d.]+",  # tox
    r"^nox > Session (?P<task>\S+) was successful",
    r"^\[(?P<task>[^\]]+)\] Finished in [\d.]+",  # mise
    r"^Done in [\d.]+s\.$",  # yarn
    r"^(?:\[INFO\] )?BUILD SUCCESS|^\*\* (?:BUILD|TEST) SUCCEEDED",
    r"^> Task (?P<task>\S*:\w*[tT]est)(?: UP-TO-DATE| FROM-CACHE)?$",
    r"^(?P<hook>\w[^\n]*?)\.{3,}Passed$",  # pre-commit
    r"^✔️? +(?P<task>[a-z][\w:-]*) \([\d.]+ seconds\)$",  # lefthook
    r"^  ✓ (?P<task>[a-z][\w:-]*) +· [\d.]+m?s$",  # lefthook 2
    r"^\[COMPLETED\] Applying modifications from tasks",  # lint-staged, which gets this far only if all passed
    r"^\[COMPLETED\] (?P<task>[a-z][\w:-]*)",  # lint-staged
)
"""The lines by which wrappers report a success."""

LINE_PREFIX = re.compile(
    r"""(?P<place>@?[\w./-]+):(?P<task>[a-z][\w:-]*):(?:\ |$)            # turbo: `web:test: `
      | (?P<place2>@?[\w./-]+)\ (?P<task2>(?:test|lint|build|type|check)[\w:-]*)(?::(?:\ |$)|(?=\$\ ))  # pnpm and bun
      | \[(?P<task3>[a-z0-9][\w:./@-]*)\](?:\ |$)(?<!warn\]\ )(?<!error\]\ )(?<!doctest\]\ )  # mise, concurrently
      | (?P<place4>[\w.-]+[-_]\d+)\ +\|(?:\ |$)                          # docker compose: `web-1  | `
    """,
    re.VERBOSE,
)
"""What a wrapper puts before each line of a task's output."""

ECHOED_COMMAND = re.compile(
    r"^(?:[$>+] |\S+: commands\[\d+\]> |task: \[\S+\] |nox > )(?P<command>[\w./].*)$",
    re.MULTILINE,
)
"""A line on which a wrapper shows the command that it is about to run."""
