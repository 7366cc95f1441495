"""What a check covers: the files that could change its result, and the earlier failures that it runs again."""

import functools
import posixpath
import re
from collections.abc import Sequence

from seqthink_common.checks.results import Check, Language
from seqthink_common.checks.wrappers import task_words

_REMEMBERED_PATHS = 10_000
_TOO_MANY_FOR_CHANCE = 20
"""Two different suites may well have 5 tests each, but seldom the same larger number."""
_SOURCE_ENDINGS: dict[Language, str] = {
    "python": "py pyi pyx",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte astro",
    "go": "go",
    "rust": "rs",
    "java": "java kt scala groovy",
    "csharp": "cs fs vb razor cshtml",
    "c": "c h cc cpp cxx hh hpp hxx m mm",
    "ruby": "rb erb rake",
    "php": "php",
    "shell": "sh bash zsh bats",
    "swift": "swift",
    "elixir": "ex exs",
    "other": "clj cljs cr dart elm erl gleam hs jl lua ml nim pl pm r sol v zig",
}
_SETTINGS_FILES: dict[Language, str] = {
    "python": r"pyproject\.toml|setup\.cfg|(?:tox|pytest|mypy)\.ini|\.?ruff\.toml|(?:uv|poetry)\.lock|requirements.*",
    "javascript": r"package(?:-lock)?\.json|[tj]sconfig.*|pnpm-.*|(?:yarn|bun)\.lockb?"
    r"|(?:biome|deno|turbo)\.json|\.eslint.*",
    "go": r"go\.(?:mod|sum|work)|\.golangci\..*",
    "rust": r"Cargo\.(?:toml|lock)|(?:clippy|rustfmt)\.toml",
    "java": r"pom\.xml|.*\.gradle(?:\.kts)?|gradle\.properties",
    "csharp": r".*\.(?:csproj|fsproj|sln|props)",
    "c": r"CMakeLists\.txt|.*\.cmake|meson\.build",
    "ruby": r"Gemfile.*|Rakefile|.*\.gemspec|\.rubocop\.yml",
    "php": r"composer\.(?:json|lock)|phpunit\.xml.*|phpstan\.neon.*",
}
_GENERAL_SETTINGS = re.compile(r"(?:^|/)(?:\.|docs?/|Dockerfile|(?:docker-)?compose\.|Makefile|[Jj]ustfile|mise\.toml)")
"""Hidden files and folders, the makings of the documentation, and the files of containers and task runners."""
_LINT_SETTINGS = re.compile(
    r"\.?(?:eslint|prettier|biome|ruff|flake8|pylint|golangci|rubocop|clippy|pre-commit-)(?:rc|\.|config|$)"
)
_NOT_CODE = re.compile(
    r"""(?:\.(?:md|mdx|markdown|rst|txt|adoc|org|tex|pdf|png|jpe?g|gif|svg|webp|log|out|patch|diff|orig|bak|tmp|swp|pyc
              |(?:db|sqlite3?)(?:-wal|-shm|-journal)?)
         |(?:^|/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CHANGELOG|CHANGES|NEWS|TODO|CODEOWNERS
                   |\.gitignore|\.gitattributes|\.editorconfig|\.coverage)
         |^\.(?:claude|codex|gemini|cursor|vscode|idea|github)/(?!worktrees/).*)$""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE_IN_TEXT = re.compile(r"(?:^|/)(?:CMakeLists|(?:requirements|constraints)[^/]*|requirements/[^/]*)\.txt$")
_TEST_FILE = re.compile(r"(?:^|/)test_[^/]*$|[._-](?:test|spec)\.\w+$|Tests?\.\w+$")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__|e2e)/")

COMPILED: frozenset[Language] = frozenset({"go", "rust", "java", "csharp", "c", "swift"})
"""The languages whose tests cannot pass unless the code builds and its types check."""
SEPARATE_SUITES = frozenset({"e2e", "integration", "acceptance", "smoke", "browser", "system", "functional"})
"""The suites that a project's plain test task usually leaves out."""
_TASK_WORDS_FOR_EVERYTHING = frozenset({"ci", "all", "full", "check", "verify", "validate", "hooks"})
_TASK_WORDS_THAT_LIMIT_NOTHING = _TASK_WORDS_FOR_EVERYTHING | frozenset(
    {"test", "tests", "t", "lint", "build", "type", "types", "typecheck", "run", "fix", "unit", "cov", "coverage"}
    | {"race", "verbose", "quiet", "fast", "env", "local", "once"}
)


@functools.lru_cache(_REMEMBERED_PATHS)
def is_code(path: str) -> bool:
    """Whether a change to this file could change how any check ends. Prose, images and logs cannot."""
    return not _NOT_CODE.search(path) or bool(_CODE_IN_TEXT.search(path))


def is_test_code(path: str) -> bool:
    return bool(_TEST_FILE.search(path) or _TEST_FOLDER.search(path))


@functools.lru_cache(_REMEMBERED_PATHS)
def source_language(path: str) -> Language | None:
    """The language of a source file. None for settings, data and unknown languages."""
    ending = posixpath.splitext(path)[1].removeprefix(".")
    for language, endings in _SOURCE_ENDINGS.items():
        if ending in endings.split():
            return language
    return None


def is_settings(path: str) -> bool:
    """Whether a file configures a project's tools or lists its dependencies."""
    return _settings_language(path) is not None or bool(_GENERAL_SETTINGS.search(path))


def _settings_language(path: str) -> Language | None:
    for language, pattern in _SETTINGS_FILES.items():
        if re.fullmatch(pattern, posixpath.basename(path)):
            return language
    return None


def could_cover(check: Check, path: str) -> bool:
    """Whether a change to the file at `path` could change the result of `check`.

    >>> vitest = Check("tests", "passed", languages=("javascript",))
    >>> [could_cover(vitest, path) for path in ("a.ts", "package.json", "data.csv", "a.go", "go.mod", "README.md")]
    [True, True, True, False, False, False]
    """
    if not is_code(path):
        return False
    if _LINT_SETTINGS.match(posixpath.basename(path)) and check.kind not in ("lint", "other"):
        return False
    source = source_language(path)
    language = source or _settings_language(path)
    if language is None:  # Data, templates and the like, which tests and builds may read.
        return check.kind not in ("lint", "types") or not check.languages
    if check.languages and language not in check.languages:
        # Python's tests may load an extension module.
        return language in ("c", "rust") and check.kind == "tests" and "python" in check.languages
    if source is None:
        return True
    if check.kind == "build" and is_test_code(path):
        return False
    # Other code may be imported from anywhere, but a linter reads only its own files, and nothing imports a test.
    if check.kind == "lint" or _TEST_FILE.search(path):
        return _reaches(check, path)
    return True


def covers_all_of(later: Check, earlier: Check) -> bool:
    """Whether `later` ran everything that `earlier` did."""
    if not _is_same_family(later, earlier):
        return False
    if later.selection not in ("", earlier.selection) or not set(later.exclusions) <= set(earlier.exclusions):
        return False
    if not _task_includes(later, earlier, ()):
        return False
    if not later.targets:
        return _is_within(earlier.folder, later.folder) or any(_reaches(later, path) for path in earlier.targets)
    return all(_reaches(later, target) for target in earlier.targets or (earlier.folder,))


def runs_again(later: Check, earlier: Check, name: str = "", places: Sequence[str] = ()) -> bool:
    """Whether `later` ran one failure of `earlier`: the test called `name`, which is in one of `places`.

    >>> failed = Check("tests", "failed")
    >>> runs_again(Check("tests", "passed", targets=("tests/a.py",)), failed, "test_x", ["tests/a.py"])
    True
    >>> runs_again(Check("tests", "passed", selection="test_y"), failed, "test_x", ["tests/a.py"])
    False
    """
    if covers_all_of(later, earlier) or _has_the_same_tests(later, earlier):
        return True
    if not _is_same_family(later, earlier) or not _task_includes(later, earlier, places):
        return False
    for excluded in set(later.exclusions) - set(earlier.exclusions):
        if excluded in name or any(_is_in(place, excluded) for place in places):
            return False
    if name and later.selection and not _selects(later.selection, name):
        return False
    if not places and not name:
        return False
    places = places or earlier.targets or [earlier.folder]
    if places == [""]:  # With nothing to say where a named test is, any run of its tool may have had it.
        return True
    if any(_is_in(target, place) for target in later.targets for place in places):
        return True
    return any(_reaches(later, place) or _reaches(later, posixpath.join(earlier.folder, place)) for place in places)


def share_a_language(first: Check, second: Check) -> bool:
    """True also when either one's languages are not known."""
    return not first.languages or not second.languages or bool(set(first.languages) & set(second.languages))


def task_limits(check: Check) -> set[str]:
    """The words of a task's name that limit it to a part of the project, such as `e2e` or `api`."""
    return set(task_words(check.task)) - _TASK_WORDS_THAT_LIMIT_NOTHING


def is_task_for_everything(check: Check) -> bool:
    return bool(_TASK_WORDS_FOR_EVERYTHING.intersection(task_words(check.task)))


def _has_the_same_tests(later: Check, earlier: Check) -> bool:
    """One suite can be started in many ways. When two runs count the same tests, how they were started is no matter."""
    total = earlier.passed + earlier.failed
    if later.kind != "tests" or earlier.kind != "tests" or total < _TOO_MANY_FOR_CHANCE:
        return False
    return later.passed + later.failed == total and share_a_language(later, earlier)


def _is_same_family(later: Check, earlier: Check) -> bool:
    """Whether `later` is the sort of check that finds what `earlier` finds, whatever files the two were given."""
    if later.task and (later.task, later.folder) == (earlier.task, earlier.folder) and later.kind == earlier.kind:
        return True
    if not share_a_language(later, earlier):
        return False
    if later.kind != earlier.kind:
        is_compiled = bool(COMPILED.intersection(later.languages))
        return is_compiled and earlier.kind in ("build", "types") and later.kind != "other"
    # One linter's pass says nothing of another's findings.
    return later.kind != "lint" or not later.tool or not earlier.tool or later.tool == earlier.tool


def _task_includes(later: Check, earlier: Check, places: Sequence[str]) -> bool:
    """Whether the name of the task of `later` leaves room for what `earlier` ran."""
    if later.kind != "tests" or not later.task or is_task_for_everything(later):
        return True
    own_limits = task_limits(later)
    if SEPARATE_SUITES.intersection(task_limits(earlier)) - own_limits:
        return False
    return own_limits <= set(task_words(" ".join([earlier.command, earlier.folder, *places])))


def _selects(pattern: str, name: str) -> bool:
    """Whether a runner's filter picks a test. Only its words are looked for, since the syntaxes differ."""
    wanted, _, unwanted = f" {pattern}".lower().partition(" not ")
    name = name.lower()
    if any(word in name for word in _filter_words(unwanted)):
        return False
    return not wanted.strip() or any(word in name for word in _filter_words(wanted))


def _filter_words(pattern: str) -> list[str]:
    return [word for word in re.findall(r"\w+", pattern) if word not in ("and", "or", "not")]


def _reaches(check: Check, place: str) -> bool:
    """Whether a file or package is among those that a check was run on."""
    targets = check.targets or (check.folder,)
    # A target outside the project may be another name for it, so it reaches everything.
    return any(target.startswith("/") or _is_in(place, target) for target in targets)


def _is_within(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def _is_in(place: str, target: str) -> bool:
    """Whether a file or package lies in a target, though the two may be spelt from different starting points.

    >>> _is_in("example.org/shop/api/tax", "api"), _is_in("@shop/api", "packages/api/src"), _is_in("web/a.ts", "api")
    (True, True, False)
    """
    if _is_within(place, target):
        return True
    if not place:
        return False
    place_parts = _parts(place)
    target_parts = _parts(re.sub(r"^@[^/]+/", "", target))  # Without the scope of an npm package.
    if target_parts in place_parts:
        return True
    if place.startswith("@") or "/" not in target:  # A package's name is seldom its whole path.
        last_part = place_parts.split("/")[-2]
        return last_part in target_parts.split("/")
    return target_parts.endswith(place_parts)


@functools.lru_cache(_REMEMBERED_PATHS)
def _parts(path: str) -> str:
    """A path or a dotted module as `/a/b/`, so that one can be found inside another."""
    return "/" + "/".join(re.findall(r"[\w-]+", re.sub(r"\.py$", "", path))) + "/"
