"""Real `git diff` output of random edits, whole or damaged, gives what git gives or is refused."""

import os
import random
import re
import shutil
import subprocess

import pytest

from tests.shell.support import git, posix, put

pytestmark = posix

SEEDS = range(int(os.environ.get("PATCH_SEEDS", 6)))
LINES = ["", "}", "-- note", "++ more", "@@ at", "class A:", "def f():", "    pass", "    return 1", "\tné"]
EXACT_FLAGS = ["", "-U0", "-U1", "-W", "--no-prefix", "--stat -p", "--full-index", "-C -C", "--no-renames"]
LOSSY_FLAGS = ["-w", "-b", "--ignore-blank-lines", "--word-diff", "-B -M", "-D", "--color"]


def random_line(chance):
    return chance.choice(LINES) if chance.random() < 0.5 else f"  word {chance.randrange(999)}"


def edited(chance, lines):
    lines = list(lines)
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(lines) + 1)
        end = start + chance.randint(0, 3)
        indented = ["  " + line for line in lines[start:end]]
        lines[start:end] = chance.choice([indented, [], [random_line(chance) for _ in range(chance.randint(1, 3))]])
    return lines


def files_in(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts]
    return {path.relative_to(folder).as_posix(): (os.access(path, os.X_OK), path.read_bytes()) for path in paths}


def lay_out(folder, files):
    for path in folder.iterdir():
        if path.name != ".git":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name, (is_executable, data) in files.items():
        put(folder / name, data).chmod(0o755 if is_executable else 0o644)


class Case:
    """A commit, and random changes to it in git's index."""

    def __init__(self, seed, shell, project):
        self.chance = chance = random.Random(seed)
        self.shell, self.project = shell, project
        self.before, self.after = {}, {}
        for name in chance.sample(["plain", "a/x.py", "two words", "née.txt"], 2):
            ending = chance.choice(["\n", "\n", "\r\n"])
            lines = [random_line(chance) for _ in range(chance.randint(1, 40))]
            self.before[name] = self._file(lines, ending)
            fate = chance.choice(["edit", "edit", "edit", "move", "copy", "delete"])
            if fate in ("edit", "copy"):
                self.after[name] = self._file(edited(chance, lines), ending)
            if fate in ("move", "copy"):
                self.after[f"new {name}"] = self._file(chance.choice([lines, edited(chance, lines)]), ending)
        lay_out(project, self.before)
        git("git init -q && git add -A && git commit -qm before")
        lay_out(project, self.after)
        git("git add -A")

    def _file(self, lines, ending):
        return self.chance.random() < 0.2, (ending.join(lines) + self.chance.choice([ending, ending, ""])).encode()

    def diff(self, flags):
        return subprocess.run(f"git diff --cached {flags}", shell=True, check=True, capture_output=True).stdout.decode()

    def ours(self, patch, files):
        """The files after apply_patch, or None when it refused."""
        lay_out(self.project, files)
        if self.shell.attempt("apply_patch", patch=patch).is_error:
            assert files_in(self.project) == files
            return None
        return files_in(self.project)

    def gits(self, patch, files):
        lay_out(self.project, files)
        flags = ["--unidiff-zero", "--allow-empty"]
        done = subprocess.run(["git", "apply", *flags], input=patch.encode(), capture_output=True)
        return None if done.returncode else files_in(self.project)


@pytest.fixture(params=SEEDS)
def case(request, shell, project):
    return Case(request.param, shell, project)


def test_an_exact_diff_gives_the_new_files(case):
    for flags in EXACT_FLAGS:
        assert case.ours(case.diff(flags), case.before) == case.after, flags
    assert case.ours(case.diff("-R"), case.after) == case.before


def test_a_lossy_diff_gives_what_git_gives_or_is_refused(case):
    for flags in LOSSY_FLAGS:
        patch = case.diff(flags)
        assert case.ours(patch, case.before) in (None, case.after, case.gits(patch, case.before)), patch


def test_a_cut_off_diff_gives_what_git_gives_or_is_refused(case):
    patch = case.diff(case.chance.choice(["", "-U0", "-C -C"]))
    line_ends = [match.end() for match in re.finditer("\n", patch)]
    for cut in case.chance.choices(line_ends, k=8) + case.chance.choices(range(1, len(patch)), k=8):
        result = case.ours(patch[:cut], case.before)
        if result not in (None, case.after):
            # What follows the last whole line of a patch may be no part of it, and a line feed is easily lost.
            end = patch.rfind("\n", 0, cut + 1) + 1
            if patch[end:cut].startswith("\\"):  # The first character says all that "\ No newline" says.
                end = patch.index("\n", cut) + 1
            assert result == case.gits(patch[:end], case.before), patch[:cut]


def test_a_shifted_diff_gives_what_git_gives_or_is_refused(case):
    patch = case.diff(case.chance.choice(["", "-U1"]) + " --no-renames")
    for shift in (1, 4):
        renumbered = re.sub(
            r"(?m)^@@ -([1-9]\d*)(\S*) \+([1-9]\d*)",
            lambda match, shift=shift: f"@@ -{int(match[1]) + shift}{match[2]} +{int(match[3]) + shift}",
            patch,
        )
        assert case.ours(renumbered, case.before) in (None, case.after, case.gits(renumbered, case.before)), renumbered

    def with_new_top(files):
        files = dict(files)
        for name in files.keys() & case.before.keys():
            top = b"top\r\n" if b"\r" in case.before[name][1] else b"top\n"
            files[name] = files[name][0], top + files[name][1]
        return files

    shifted = with_new_top(case.before)
    assert case.ours(patch, shifted) in (None, with_new_top(case.after), case.gits(patch, shifted)), patch
