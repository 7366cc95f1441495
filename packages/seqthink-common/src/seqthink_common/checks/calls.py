"""Recognises the steps of a command that start checks, and reads from their arguments what they cover."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass

from seqthink_common.checks.analysers import ANALYSERS
from seqthink_common.checks.results import Check, Kind
from seqthink_common.checks.runners import RUNNERS
from seqthink_common.checks.steps import Step, project_path
from seqthink_common.checks.tool import Tool
from seqthink_common.checks.wrappers import HOOK_RUNNERS, HOOKS_TASK, WRAPPERS, Wrapper, kind_of_task

TOOLS = (*RUNNERS, *ANALYSERS)


def _options(names: str) -> frozenset[str]:
    return frozenset(names.split())


_RUNS_NOTHING = _options(
    "--version -V version --help -h --collect-only --co --fixtures --list -list --listTests --list-tests --no-run "
    "--init --showConfig --print-config --show-only --dry --just-print --watch --watchAll"
)
_PICKS_TESTS = _options(
    "-k -run -t --testNamePattern --test-name-pattern --grep -g -R --tests -Dtest --example --gtest_filter --name"
)
_PICKS_PACKAGES = _options("--filter -F --workspace -w --package -pl --projects --scope")
_LEAVES_OUT = _options(
    "-m --deselect --ignore --ignore-glob --exclude -skip --skip --testPathIgnorePatterns --grep-invert"
)
_TAKES_A_VALUE = _options(
    "-o -c -p -n -j -f -W -P -I -L --config --config-file --project --cov --cov-report --cov-config --tb --rootdir "
    "--reporter --format --output-format --junitxml --basetemp --durations --test-dir --build --preset --target "
    "--features --manifest-path --profile --test --bin --settings --parallel --timeout -timeout -tags -count -parallel "
    "-coverprofile -coverpkg -ldflags --cache-dir --python-version --platform --select --ext --outDir --import "
    "-D -A -scheme -destination "
    "--require --configuration --logger --verbosity --color --log-level --dist --pool --env --environment"
)
_VERBS = _options("run run-script run-many affected task workspace workspaces foreach recursive discover")
_PACKAGE_COMMANDS = _options(
    "i ci add remove install uninstall update upgrade view info why ls list link create init use show search help"
)
_SKIPS_TESTS = re.compile(r" -D(?:skipTests|maven\.test\.skip)(?!=false)| (?:-x|--exclude-task) \S*(?:test|check)\b")
_MAY_STAND_ALONE = _options("-w -o -n -k -j")
"""Options that take a value for some programs, but none in `pnpm -w test` or `mvn -o test`."""
_LONGEST_LAUNCHER = 12
_SCRIPT = re.compile(r"[\w.-]+\.(?:sh|bash|py|[cm]?[jt]s|rb|ps1)|[\w-]+")
_WILDCARD_TO_THE_END = re.compile(r"/?(?:\.\.\.|[^/]*\*.*)$")
"""The `/...` of `./api/...`, or the `/test_*.py` of `tests/test_*.py`."""
_NUMBER = re.compile(r"[\d.]+[smh]?|auto|true|false")


@dataclass(frozen=True)
class Call:
    """A step that starts a check."""

    step: Step
    check: Check
    """What was asked for. Its verdict is not known yet."""
    tool: Tool | None = None
    """None for a task or a script, which may run any tools."""
    wrapper: Wrapper | None = None
    is_implied: bool = False
    """Whether only the output shows that the step ran a check of this kind."""


@dataclass
class _Arguments:
    plain: list[str]
    options: list[tuple[str, str]]
    """Each option that has a value, with that value."""

    def values(self, names: Sequence[str] | frozenset[str]) -> list[str]:
        return [value for name, value in self.options if name in names]


def calls_in(step: Step, root: str = "") -> list[Call]:
    """The checks that a step starts: none, one, or one for each task of a wrapper."""
    if _RUNS_NOTHING.intersection(step.words[1:]):
        return []
    direct = _direct_call(step, root)
    if direct:
        return [direct]
    if HOOK_RUNNERS.match(step.text):
        return [Call(step, Check("lint", "unknown", command=step.text, task=HOOKS_TASK, folder=step.folder))]
    for wrapper in WRAPPERS:
        if re.fullmatch(wrapper.command, step.program):
            return _wrapped_calls(step, wrapper, root)
    return _script_calls(step, root)


def launched_calls(step: Step, root: str = "") -> list[Call]:
    """The checks that an unknown program seems to start, as in `nix develop -c ruff check`."""
    if "." in step.program or _PACKAGE_COMMANDS.intersection(step.words):
        return []
    for start in range(1, min(len(step.words), _LONGEST_LAUNCHER)):
        # An argument with a folder or an ending is more likely a file to work on than a program.
        if re.fullmatch(r"[a-z][\w-]*", step.words[start]):
            calls = calls_in(dataclasses.replace(step, words=step.words[start:]), root)
            if calls and (calls[0].tool or calls[0].check.task in step.words):
                return _started_by(step, calls)
    return []


def _started_by(step: Step, inner_calls: Sequence[Call]) -> list[Call]:
    """Calls that were found in a part of a step, as calls of the whole step."""
    calls = []
    for call in inner_calls:
        check = dataclasses.replace(call.check, command=step.text)
        calls.append(dataclasses.replace(call, step=step, check=check))
    return calls


def _direct_call(step: Step, root: str) -> Call | None:
    """The call of a known tool, if the step is one."""
    text = re.sub(r"^cargo \+\S+", "cargo", step.text)
    for tool in TOOLS:
        start = re.match(rf"(?:{tool.command})(?= |$)", text)
        if start is None:
            continue
        names_a_toolchain = text != step.text  # As in `cargo +nightly test`.
        own_words = len(start[0].split(" ")) + names_a_toolchain
        languages = (tool.language,) if tool.language else ()
        check = Check(tool.kind, "unknown", command=step.text, tool=tool.name, languages=languages, folder=step.folder)
        return Call(step, _narrowed(check, _read_arguments(step.words[own_words:]), root, tool), tool)
    return None


def _wrapped_calls(step: Step, wrapper: Wrapper, root: str) -> list[Call]:
    """One call for each of a wrapper's tasks whose name promises a check."""
    arguments = _read_arguments(step.words[1:], (*wrapper.task_options, *wrapper.folder_options, *wrapper.skip_options))
    folder = step.folder
    for path in arguments.values(wrapper.folder_options):
        folder = project_path(folder, path, root)
    if arguments.plain[:1] == ["workspace"] and arguments.plain[1:]:  # yarn workspace NAME TASK
        arguments.options.append(("--workspace", arguments.plain.pop(1)))
    if arguments.plain and arguments.plain[0] in _PACKAGE_COMMANDS and not wrapper.takes_many:
        return []
    while arguments.plain and arguments.plain[0] in _VERBS:
        del arguments.plain[0]

    tasks = _take_tasks(arguments, wrapper)
    if _tests_on_the_way(tasks, wrapper) and not _SKIPS_TESTS.search(step.text):
        tasks.append("test")
    # A package manager also starts the programs that a project has installed, as in `pnpm vitest run`.
    if len(tasks) == 1 and tasks[0] in step.words:
        inner = dataclasses.replace(step, words=step.words[step.words.index(tasks[0]) :], folder=folder)
        if _direct_call(inner, root) or inner.program in ("turbo", "nx"):
            return _started_by(step, calls_in(inner, root))

    calls = []
    languages = (wrapper.language,) if wrapper.language else ()
    for task in tasks:
        kind: Kind | None = "build" if task in wrapper.builds_with else kind_of_task(task)
        if kind:
            check = Check(kind, "unknown", command=step.text, task=task, languages=languages, folder=folder)
            calls.append(Call(step, _narrowed(check, arguments, root), wrapper=wrapper))
    return calls


def _tests_on_the_way(tasks: Sequence[str], wrapper: Wrapper) -> bool:
    """Whether tests run although no task names them, as with `mvn verify`."""
    if any(kind_of_task(task) == "tests" for task in tasks):
        return False
    return any(task in wrapper.tests_with for task in tasks)


def _take_tasks(arguments: _Arguments, wrapper: Wrapper) -> list[str]:
    """Remove the names of tasks from `arguments`, and return them."""
    named = arguments.values(wrapper.task_options)
    if named:
        arguments.options = [option for option in arguments.options if option[0] not in wrapper.task_options]
        return ",".join(named).split(",")
    if wrapper.takes_many:
        tasks = [word for word in arguments.plain if "/" not in word]
    elif wrapper.default_task:
        tasks = []
    else:
        tasks = arguments.plain[:1]
    arguments.plain = [word for word in arguments.plain if word not in tasks]
    return tasks or [wrapper.default_task]


def _script_calls(step: Step, root: str) -> list[Call]:
    """A project's own script counts as a task if its name says so, as `./run_tests.sh` and `scripts/lint` do."""
    words = step.words[1:] if step.program in ("node", "tsx", "ruby") and step.words[1:] else step.words
    name = re.split(r"[/\\]", words[0])[-1]
    is_script = name != words[0] or "." in name
    if not is_script or not _SCRIPT.fullmatch(name):
        return []
    task = re.sub(r"^run_?|\.\w+$", "", name)
    kind = kind_of_task(task)
    if kind is None:
        return []
    check = Check(kind, "unknown", command=step.text, task=task, folder=step.folder)
    return [Call(step, _narrowed(check, _read_arguments(words[1:]), root))]


def _read_arguments(words: Sequence[str], also_valued: Sequence[str] = ()) -> _Arguments:
    """Sort a step's arguments into plain words and options with values. Flags and numbers are dropped."""
    valued = _PICKS_TESTS | _PICKS_PACKAGES | _LEAVES_OUT | _TAKES_A_VALUE | set(also_valued)
    arguments = _Arguments([], [])
    remaining = list(words)
    while remaining:
        word = remaining.pop(0)
        name, equals, value = word.partition("=")
        if not word.startswith("-"):
            if not equals and not _NUMBER.fullmatch(word):
                arguments.plain.append(word)
        elif equals:
            arguments.options.append((name, value))
        elif word in valued and remaining and not remaining[0].startswith("-"):
            comes_before_the_task = not arguments.plain and remaining[0] in ("run", "test", "check")
            if not (word in _MAY_STAND_ALONE and comes_before_the_task):
                arguments.options.append((word, remaining.pop(0)))
    return arguments


def _narrowed(check: Check, arguments: _Arguments, root: str, tool: Tool | None = None) -> Check:
    """`check`, limited to the paths, packages and tests that its arguments name."""
    # A pattern for packages, such as `*` or `...[main]`, may stand for any of them.
    targets = [name for name in arguments.values(_PICKS_PACKAGES) if re.fullmatch(r"[\w@./-]+", name)]
    names = arguments.values(_PICKS_TESTS) if check.kind == "tests" else []
    if tool and tool.language == "rust":
        targets += arguments.values(("-p", "--test"))
    elif tool and tool.language != "javascript":  # Only there does --filter name a package.
        names += arguments.values(("--filter",))
        targets = []
    for word in arguments.plain:
        path, _, test_name = word.partition("::")
        if tool and tool.picks_by_name:
            names.append(word)
        elif "$" not in path:
            fixed_part = _WILDCARD_TO_THE_END.sub("", path)
            targets.append(project_path(check.folder, fixed_part or ".", root))
            if test_name:
                names.append(test_name.rpartition("::")[2])
    if check.folder in targets:  # As in `ruff check .` and `go test ./...`.
        targets = []
    return dataclasses.replace(
        check, targets=tuple(targets), selection="|".join(names), exclusions=tuple(arguments.values(_LEAVES_OUT))
    )
