"""Runs the commands that README.md and docs/ show.

The `sh` blocks of a page run in order, in one shell, and every command must succeed. The shell starts in a stand-in for
a fresh clone, with the four commands on PATH and an empty home folder that holds a small code base, `~/project`. There,
`uv run` and `make` use the environment that is already installed.

A block that cannot run in a test (it needs the network, serves for ever, or runs the tests) has a comment with the
reason on the line above:

    <!-- not run: it needs the network -->
    ```sh

Its seqthink commands must still parse, and its make targets exist. Show output in a `text` block of its own.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig

import pytest

from seqthink_common.cli.main import build_parser
from tests.e2e.generated import program_of
from tests.e2e.jobs import REPOSITORY, SERVERS, write_project

PAGES = [path.relative_to(REPOSITORY).as_posix() for path in (REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md"))]
BLOCK = re.compile(r"^( *<!-- not run: [^\n]+ -->\n+)? *```(?:sh|bash|shell|console)\n(.*?)^ *```$", re.M | re.S)
UV_STAND_IN = """#!/bin/sh
[ "$1" = sync ] && exit
case "$*" in
    *" pytest "* | *" pytest" | *" tests.bench"*) ;;
    "run "*) runs=yes ;;
esac
[ "$runs" ] || { echo "Mark this block as not run: it calls uv $*" >&2; exit 1; }
shift
while [ "${1#--}" != "$1" ]; do shift; done
exec "$@"
"""

every_page = pytest.mark.parametrize("page", sorted(PAGES))


def text_of(page):
    return (REPOSITORY / page).read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="the pages show a POSIX shell")
@every_page
def test_commands_run(page, home, tmp_path):
    script = "".join(commands for excuse, commands in BLOCK.findall(text_of(page)) if not excuse)
    if not script:
        pytest.skip("it shows no command that a test can run")
    assert "INSIDE_DOCS_TEST" not in os.environ, "A block that runs the tests must be marked as not run."
    clone = tmp_path / "seqthink"
    shutil.copytree(REPOSITORY / "packages", clone / "packages", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("Makefile", "README.md", "pyproject.toml"):
        shutil.copy(REPOSITORY / name, clone)
    (clone / ".venv").symlink_to(sys.prefix)
    (clone / "tests").symlink_to(REPOSITORY / "tests")
    (tmp_path / "uv").write_text(UV_STAND_IN, encoding="utf-8")
    (tmp_path / "uv").chmod(0o755)
    write_project(home / "project")
    # Other tests cover this code, and measuring it again would double the time of each command.
    dropped = ("MAKE", "SEQTHINK_", "COVERAGE_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    environment["INSIDE_DOCS_TEST"] = "1"
    environment["PATH"] = os.pathsep.join([str(tmp_path), sysconfig.get_path("scripts"), os.environ["PATH"]])
    ended = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-x", "-c", script],
        cwd=clone,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert ended.returncode == 0, ended.stdout[-4000:]


@every_page
def test_commands_that_are_not_run_exist(page):
    targets = re.findall(r"^([a-z-]+):.*## ", text_of("Makefile"), re.M)
    for _, commands in filter(all, BLOCK.findall(text_of(page))):
        for line in commands.replace("\\\n", " ").splitlines():
            line = re.split(r" (?:[|>&#]|&&|2>) ?", line)[0]
            if made := re.match(r" *make ([a-z-]+)", line):
                assert made[1] in targets
            if called := re.fullmatch(rf"(?:.* |.*bin/)?seqthink-({'|'.join(SERVERS)}) (.*)", line):
                build_parser(program_of(called[1])).parse_args(shlex.split(called[2]))


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.S)
    for target, anchor in re.findall(r"\]\((?![a-z]+:)([^)#\s]*)#?([^)\s]*)\)", prose):
        path = (REPOSITORY / page).parent / target if target else REPOSITORY / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], anchor
