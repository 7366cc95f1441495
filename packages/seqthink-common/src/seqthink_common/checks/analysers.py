"""How each linter, type checker and compiler is called, and how it reports. To add one, add an entry to `ANALYSERS`.

A formatter is a linter only when it is asked to check.
"""

from seqthink_common.checks.tool import Tool

_AT_LINE = r"^(?P<place>[^\s:]+\.\w+):\d+(?::\d+)?: "
"""The start of the line on which most tools report a problem, as in `src/a.go:3:1: `."""
_COMPILER_ERROR = _AT_LINE + r"(?:fatal )?error\b"
_RUST_ERROR = r"^error(?:\[E\d+\])?: .*(?:\n +--> (?P<place>[^\s:]+))?"
_TYPESCRIPT_ERROR = r"^(?P<place>[^\s(:]+)(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d+|^error TS\d+"
_DOTNET_ERROR = r"^ *(?P<place>[^\s(]+)(?:\(\d+,\d+\))? ?: error [A-Z]\w+"
_ASKED_TO_CHECK = r"(?=.* (?:--check\S*|--diff|--dry-run|--verify-no-changes|--list-different|-l|-d)(?: |$))"

_LINTERS = (
    Tool(
        "ruff format",
        "lint",
        "python",
        rf"ruff format{_ASKED_TO_CHECK}",
        summary=r"^(?P<failed>\d+) files? would be reformatted|^(?P<fine>\d+) files? already formatted$",
        failure=r"^Would reformat: (?P<place>.+)$",
    ),
    Tool(
        "ruff",
        "lint",
        "python",
        r"ruff check",
        summary=r"^(?P<fine>All checks passed!)$|^Found (?P<failed>\d+) errors?\.$"
        r"|^Found \d+ errors? \(\d+ fixed, (?P<failed2>\d+) remaining\)",
        failure=_AT_LINE + r"[A-Z]+\d+ |^[A-Z]+\d+ .*\n +--> (?P<place2>[^\s:]+)",
        is_quiet=True,
    ),
    Tool("flake8", "lint", "python", r"flake8|pyflakes|pycodestyle", failure=_AT_LINE, is_quiet=True),
    Tool(
        "pylint",
        "lint",
        "python",
        r"pylint",
        summary=r"^Your code has been rated at (?:(?P<fine>10\.00)|(?P<broken>-?\d\.\d+))/10",
        failure=_AT_LINE + r"[CRWEF]\d{4}",
        is_quiet=True,
    ),
    Tool(
        "black",
        "lint",
        "python",
        rf"black{_ASKED_TO_CHECK}",
        summary=r"^(?P<broken>Oh no! 💥)|^(?P<fine>\d+) files? would be left unchanged\.$",
        failure=r"^would reformat (?P<place>.+)$",
    ),
    Tool("isort", "lint", "python", rf"isort{_ASKED_TO_CHECK}", failure=r"^ERROR: (?P<place>\S+) Imp", is_quiet=True),
    Tool(
        "ESLint",
        "lint",
        "javascript",
        r"eslint(?:_d)?|(?:next|ng|expo) lint|xo|standard",
        summary=r"^✖ \d+ problems? \((?P<failed>\d+) errors?, \d+ warnings?\)$"
        r"|^(?P<broken>ESLint found too many)"
        r"|^(?P<fine>✔ No ESLint warnings or errors)",
        failure=r"^(?P<place>\S+\.\w+)\n(?: +\d+:\d+ +warning .*\n)* +\d+:\d+ +error |^ *\d+:\d+ +[Ee]rror:? ",
        adds_up=True,
        is_quiet=True,
    ),
    Tool(
        "Biome",
        "lint",
        "javascript",
        r"biome (?:lint|check|ci)",
        summary=r"^(?P<fine>Checked \d+ files? in \S+\.) .*(?:\nFound (?P<failed>\d+) errors?\.)?",
        failure=r"^(?P<place>[^\s:]+)(?::\d+:\d+)? \S+ .*━+\n\n +[×✖] ",
    ),
    Tool(
        "oxlint",
        "lint",
        "javascript",
        r"oxlint",
        summary=r"^Found \d+ warnings? and (?P<failed>\d+) errors?\.$",
        failure=_AT_LINE + r".*(?:\[Error/|\berror )",
        is_quiet=True,
    ),
    Tool(
        "Prettier",
        "lint",
        "javascript",
        r"prettier(?=.* (?:--check|-c|--list-different|-l)(?: |$))",
        summary=r"^(?P<fine>All matched files use Prettier code style!)|^\[warn\] (?P<broken>Code style issues found)",
        failure=r"^\[(?:warn|error)\] (?P<place>\S+\.\w+)(?:$|:)",
    ),
    Tool("deno lint", "lint", "javascript", r"deno lint", failure=r"^error(?:\[[\w-]+\])?: ", is_quiet=True),
    Tool(
        "golangci-lint",
        "lint",
        "go",
        r"golangci-lint run",
        summary=r"^(?P<failed>\d+) issues?[.:]$",
        failure=r"^(?P<place>\S+\.go):\d+(?::\d+)?: .*\(\w+\)$",
        is_quiet=True,
    ),
    Tool("go vet", "lint", "go", r"go vet|staticcheck|revive", failure=rf"{_AT_LINE}|^vet: ", is_quiet=True),
    Tool(
        "gofmt",
        "lint",
        "go",
        rf"(?:gofmt|gofumpt|goimports)(?!.* -w\b){_ASKED_TO_CHECK}",
        failure=r"^(?:diff \S+ )?(?P<place>\S+\.go)$",
        is_quiet=True,
    ),
    Tool("clippy", "lint", "rust", r"cargo clippy", failure=_RUST_ERROR, is_quiet=True),
    Tool(
        "rustfmt",
        "lint",
        "rust",
        rf"(?:cargo fmt|rustfmt){_ASKED_TO_CHECK}",
        failure=r"^Diff in (?P<place>[^\s:]+)",
        is_quiet=True,
    ),
    Tool(
        "Checkstyle",
        "lint",
        "java",
        r"checkstyle",
        summary=r"You have (?P<failed>\d+) Checkstyle violations?\.$|^Checkstyle ends with (?P<failed2>\d+) errors?",
        failure=r"^\[ERROR\] (?P<place>\S+\.java):\[?\d+",
    ),
    Tool("ktlint", "lint", "java", r"ktlint|detekt", failure=_AT_LINE, is_quiet=True),
    Tool("dotnet format", "lint", "csharp", rf"dotnet format{_ASKED_TO_CHECK}", failure=_DOTNET_ERROR, is_quiet=True),
    Tool("clang-tidy", "lint", "c", r"(?:run-)?clang-tidy\S*|cppcheck", failure=_COMPILER_ERROR, is_quiet=True),
    Tool("clang-format", "lint", "c", rf"clang-format\S*{_ASKED_TO_CHECK}", failure=_AT_LINE, is_quiet=True),
    Tool(
        "RuboCop",
        "lint",
        "ruby",
        r"rubocop|standardrb",
        summary=r"^\d+ files? inspected, (?:(?P<fine>no offenses|(?P<found>\d+) offenses? detected, "
        r"(?P=found) offenses?"
        r" corrected)|(?P<failed>\d+) offenses?)",
        failure=_AT_LINE + r"[CWEF]: (?!\[Corrected)",
        is_quiet=True,
    ),
    Tool("PHP_CodeSniffer", "lint", "php", r"phpcs", failure=r"^FOUND [1-9]\d* ERRORS?", is_quiet=True),
    Tool("ShellCheck", "lint", "shell", r"shellcheck", failure=r"^In (?P<place>\S+) line \d+:$", is_quiet=True),
)

_TYPE_CHECKERS = (
    Tool(
        "mypy",
        "types",
        "python",
        r"mypy|dmypy (?:run|check)",
        summary=r"^(?P<fine>Success: no issues found in \d+ source files?)$"
        r"|^Found (?P<failed>\d+) errors? in \d+ files? \(",
        failure=r"^(?P<place>\S+\.pyi?):\d+(?::\d+)?: error: |^Found \d+ errors? in \d+ files?\b",
    ),
    Tool(
        "Pyright",
        "types",
        "python",
        r"(?:based)?pyright",
        summary=r"^(?P<failed>\d+) errors?, \d+ warnings?, \d+ (?:informations?|notes?)",
        failure=r"^ +(?P<place>\S+):\d+:\d+ - error: ",
    ),
    Tool(
        "ty",
        "types",
        "python",
        r"(?:ty|pyrefly) check",
        failure=r"^(?:error\[[\w-]+\]|ERROR ).*\n +--> (?P<place>[^\s:]+)|^(?P<place2>[^\s:]+):\d+:\d+: error\[",
        is_quiet=True,
    ),
    Tool(
        "tsc",
        "types",
        "javascript",
        r"(?:vue-)?tsc|tsgo",
        summary=r"^(?P<failed>\S*(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d+)",
        failure=_TYPESCRIPT_ERROR,
        adds_up=True,
        is_quiet=True,
    ),
    Tool(
        "svelte-check",
        "types",
        "javascript",
        r"svelte-check|astro check",
        summary=r"^svelte-check found (?P<failed>\d+) errors?|^Result \(\d+ files?\):\s+- (?P<failed2>\d+) errors?",
    ),
    Tool("deno check", "types", "javascript", r"deno check", failure=r"^error: |^TS\d+ \[ERROR\]", is_quiet=True),
    Tool("cargo check", "types", "rust", r"cargo c(?:heck)?", failure=_RUST_ERROR, is_quiet=True),
    Tool(
        "Sorbet",
        "types",
        "ruby",
        r"srb tc|steep check",
        summary=r"^(?P<fine>No errors! Great job\.|No type error detected)|^Detected (?P<failed>\d+) problems? from",
        failure=r"^Errors: \d+$",
    ),
    Tool(
        "PHPStan",
        "types",
        "php",
        r"phpstan(?: analy[sz]e)?|psalm",
        summary=r"^ (?P<fine>\[OK\] No errors)|^ \[ERROR\] Found (?P<failed>\d+) errors?"
        r"|^(?P<failed2>\d+) errors found$",
    ),
)

_COMPILERS = (
    Tool("go build", "build", "go", r"go build|go test(?=.* -c(?: |$))", failure=_AT_LINE, is_quiet=True),
    Tool("cargo build", "build", "rust", r"cargo b(?:uild)?|rustc", failure=_RUST_ERROR, is_quiet=True),
    Tool("javac", "build", "java", r"javac|kotlinc", failure=_COMPILER_ERROR, is_quiet=True),
    Tool(
        "dotnet build",
        "build",
        "csharp",
        r"dotnet (?:build|publish)|msbuild",
        summary=r"^(?P<fine>Build succeeded)(?:\.$| in | with )"
        r"|^(?P<broken>Build FAILED\.$|Build failed with \d+ error\()",
        failure=_DOTNET_ERROR + r"|^ +[1-9]\d* Error\(s\)$",
        last_line=r"^ +0 Error\(s\)$",
    ),
    Tool(
        "cc",
        "build",
        "c",
        r"(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(?:-\d+)?|cmake --build|meson compile|ninja(?! (?:-C \S+ )?test)",
        failure=rf"{_COMPILER_ERROR}|^ninja: build stopped|: undefined reference to ",
        is_quiet=True,
    ),
    Tool(
        "Vite",
        "build",
        "javascript",
        r"(?:vite|astro|nuxt|nuxi) build",
        summary=r"^(?P<fine>✓ built in [\d.]+m?s|\S+ \[build\] Complete!)"
        r"|^(?P<broken>error during build:|[✗x] Build failed in)",
    ),
    Tool(
        "next build",
        "build",
        "javascript",
        r"next build",
        summary=r"^ *(?P<fine>✓ Compiled successfully)|^(?P<broken>Failed to compile\.|> Build error occurred)",
        adds_up=True,
    ),
    Tool(
        "webpack",
        "build",
        "javascript",
        r"webpack(?! serve)",
        summary=r"^webpack [\d.]+ compiled (?:with (?P<failed>\d+) errors?|(?P<fine>successfully|with \d+ warning))",
    ),
    Tool(
        "bundler",
        "build",
        "javascript",
        r"esbuild|tsup|tsdown|rollup|(?:bun|ng) build",
        failure=r"^(?:✘ \[ERROR\]|\[!\]|error:) ",
        is_quiet=True,
    ),
    Tool(
        "python build",
        "build",
        "python",
        r"(?:uv|poetry|hatch|pdm|maturin) build|pyproject-build",
        summary=r"^(?P<fine>Successfully built \S+\.(?:whl|tar\.gz))",
        adds_up=True,
    ),
    Tool("swift build", "build", "swift", r"swift build", failure=_COMPILER_ERROR, is_quiet=True),
    Tool("mix compile", "build", "elixir", r"mix compile", failure=r"^== Compilation error", is_quiet=True),
)

ANALYSERS = (*_LINTERS, *_TYPE_CHECKERS, *_COMPILERS)
