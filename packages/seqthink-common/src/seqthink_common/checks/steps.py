"""Splits a shell command line into its steps. It is no shell: it reads only what says which checks ran, and where."""

import posixpath
import re
from dataclasses import dataclass, field

_LONGEST_COMMAND = 20_000
_HERE_DOCUMENT = re.compile(r"""<<-?\s*['"]?(\w+)['"]?(.*\n)(?s:.*?)(?:^\s*\1$|\Z)""", re.MULTILINE)
_QUOTED = r""" "(?:\\.|[^"\\])*" | '[^']*' """
_TOKEN = re.compile(
    rf"""(?P<comment>\#[^\n]*)
       | (?P<merge>\d?>&[\d-])
       | (?P<redirect>[\d&*]?>>?|<+)
       | (?P<operator>&&|\|\||\|&?|[;&\n()])
       | (?P<word>(?:{_QUOTED}|\$\([^()]*\)|\\.|[^\s;&|()<>"'\\])+)""",
    re.VERBOSE | re.DOTALL,
)
_LAUNCHER = re.compile(
    r"""(?:\w+=\S*
      | (?:do|then|else|if|while|!|\{|time|env|nohup|sudo|exec|command|nice|stdbuf|xvfb-run|xargs|cross-env|corepack)
      | g?timeout(?:\ -[sk]\ \S+|\ -\S+)*\ \S+
      | (?:npx|bunx|pnpx|uvx|php|c8|nyc)
      | (?:uv|poetry|pipenv|rye|pipx|conda|micromamba|coverage)\ run
      | (?:npm|pnpm|yarn|bundle|bun)(?:\ --filter[=\ ]\S+)?\ (?:exec|dlx|x)
      | (?:doppler|dotenvx?|op|infisical|mise\ (?:exec|x)|direnv|devbox|nix|kubectl\ exec)\ (?:\S+\ )*?--
      | (?:docker|podman)(?:[-\ ]compose)?\ (?:exec|run)(?:\ -[evwu]\ \S+|\ -\S+)*\ \S+
      | (?:python[\d.]*|py|(?:ba|z)?sh)(?!\ -\w*c\ )
    )\ """,
    re.VERBOSE,
)
"""A program that only starts the rest of the step."""
_LAUNCHER_OPTIONS_WITH_VALUES = frozenset(
    {"--with", "--from", "--python", "--extra", "--group", "--package", "--project", "--directory", "--env-file"}
    | {"-n", "-p", "-W", "-X"}
)
_SHELL = re.compile(r"(?:(?:ba|z)?sh -\w*c|(?:pwsh|powershell) -Command|cmd /[cC]) ")
_CAPTURED = re.compile(r"(?P<variable>\w+)=\$\((?P<command>.*)\)", re.DOTALL)
"""A command whose output is kept in a variable, as in `out=$(pytest)`."""
_LOOKED_UP = re.compile(r"^\$\((?:which|command[ _]-v)[ _](\S+)\)$")
_WINDOWS_PROGRAM = re.compile(r"\.(?:exe|cmd|bat)$", re.IGNORECASE)


@dataclass(eq=False)
class Step:
    """One program, with whatever its output is piped into."""

    words: list[str]
    """Without quotes, redirections, or launchers such as `uv run`."""
    folder: str
    """Relative to the project, or absolute when it is outside."""
    filters: list[list[str]] = field(default_factory=list)
    """The words of each program further down its pipeline."""
    log: str = ""
    """The file to which its output is sent."""
    joined_by: str = ";"
    """The operator after it: `&&`, `||`, `;` or `&`."""

    @property
    def program(self) -> str:
        return program_name(self.words[0])

    @property
    def text(self) -> str:
        """The step on one line, starting with the program's bare name."""
        return " ".join([self.program, *self.words[1:]])


def split_steps(command: str, folder: str = "", root: str = "") -> list[Step]:
    """The steps of `command`, which was started in `folder` of the project at `root`. `cd` is followed, not listed.

    >>> [(step.folder, step.text, step.filters) for step in split_steps("cd web && CI=1 npx jest 2>&1 | tail -5")]
    [('web', 'jest', [['tail', '-5']])]
    """
    steps: list[Step] = []
    outer_folders: list[str] = []
    is_piped = False
    for words, log, operator in _simple_commands(command):
        captured = _CAPTURED.fullmatch(words[0]) if len(words) == 1 else None
        is_filter = is_piped and words[:1] != ["xargs"]  # xargs starts a program of its own.
        words = without_launchers(words)
        if captured:
            for step in split_steps(captured["command"], folder, root):
                step.log = "$" + captured["variable"]
                steps.append(step)
        elif not words:
            pass
        elif is_filter and steps:
            steps[-1].filters.append(words)
            steps[-1].log = steps[-1].log or log
        elif words[0] in ("cd", "pushd", "Set-Location"):
            folder = _enter(folder, words[-1] if words[1:] else "~", root)
        elif _SHELL.match(" ".join([program_name(words[0]), *words[1:]])):
            steps.extend(split_steps(" ".join(words[2:]), folder, root))
        else:
            steps.append(Step(words, folder, log=log))

        if operator == "(":
            outer_folders.append(folder)
        elif operator == ")":
            folder = outer_folders.pop() if outer_folders else folder
        elif steps and operator in ("&&", "||", "&") and words[:1] != ["cd"]:
            steps[-1].joined_by = operator
        is_piped = operator.startswith("|") and operator != "||"
    return steps


def _simple_commands(command: str) -> list[tuple[list[str], str, str]]:
    """Each run of words between operators, with the file that takes its output and the operator that ends it."""
    # The lines of a here-document are a file's content, not commands.
    text = _HERE_DOCUMENT.sub(r"\2", command[:_LONGEST_COMMAND]).replace("\\\n", " ")
    commands = []
    words: list[str] = []
    log = redirect = ""
    for token in _TOKEN.finditer(text + "\n"):
        if token["operator"]:
            commands.append((words, log, token["operator"]))
            words, log, redirect = [], "", ""
        elif token["redirect"]:
            redirect = token["redirect"]
        elif token["word"]:
            word = re.sub(_QUOTED, lambda quoted: quoted[0][1:-1], token["word"], flags=re.VERBOSE | re.DOTALL)
            if not redirect:
                words.append(word)
            elif not redirect.startswith(("2", "<")):
                log = word
            redirect = ""
    return commands


def without_launchers(words: list[str]) -> list[str]:
    """The words from the program that does the work onwards.

    >>> without_launchers("timeout 60 uv run --with x python -m pytest -q".split())
    ['pytest', '-q']
    """
    while words:
        # A space inside a word must not look like the end of that word.
        head = [word.replace(" ", "_") for word in words[:20]]
        if "=" not in head[0]:
            head[0] = program_name(head[0])
        line = " ".join(head) + " "
        launcher = _LAUNCHER.match(line)
        if launcher is None:
            break
        words = words[launcher[0].count(" ") :]
        while words and words[0].startswith("-"):
            words = words[2 if words[0] in _LAUNCHER_OPTIONS_WITH_VALUES else 1 :]
    return words


def program_name(path: str) -> str:
    r"""A program's name without its folder or Windows ending.

    >>> program_name(r".venv\Scripts\pytest.exe")
    'pytest'
    """
    name = re.split(r"[/\\]", _LOOKED_UP.sub(r"\1", path))[-1]
    return _WINDOWS_PROGRAM.sub("", name)


def project_path(folder: str, path: str, root: str) -> str:
    """`path`, as seen from `folder`, relative to the project at `root`. The project itself is the empty path.

    >>> project_path("web", "../api/", "/code"), project_path("web", "/code", "/code")
    ('api', '')
    """
    path = path.replace("\\", "/")
    root = root.replace("\\", "/").rstrip("/")
    if "$" in path:  # A variable, most often for the project itself.
        return ""
    if root and (path + "/").startswith(root + "/"):
        folder, path = "", path[len(root) :].lstrip("/")
    elif re.match(r"~|[A-Za-z]:/", path):
        path = "/" + path
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def _enter(folder: str, path: str, root: str) -> str:
    # Some clients report the folder in which a command ended, and not the one in which it began.
    if path == "-" or f"/{folder}".endswith("/" + posixpath.normpath(path)):
        return "" if path == "-" else folder
    return project_path(folder, path, root)
