import os
import sys
import time

import pytest

from seqthink_common.files import trees
from seqthink_common.files.trees import TreeScanner, is_racy, repository_of, scan_tree

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and FIFOs")


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")


def settle(folder):
    """Wait until no stamp is too fresh to be trusted."""
    while any(is_racy(trees.stamp_of(path.lstat())) for path in (folder, *folder.rglob("*"))):
        time.sleep(0.005)


def test_ignore_rules_apply_without_a_repository(project):
    generated = {"node_modules/x/i.js": "", "env/lib/site-packages/x.py": "", "out/b.js": "", "a/c.log": ""}
    write(project, {".gitignore": "out/\n*.log\n", ".hidden/a.py": "", "a/b.py": "", **generated})
    assert scan_tree(project).keys() == {".gitignore", ".hidden/a.py", "a/b.py"}


def test_a_subfolder_obeys_its_repository(project):
    write(project, {".git/info/exclude": "*.tmp", ".gitignore": "*.log", "a/b.py": "", "a/c.log": "", "a/d.tmp": ""})
    assert repository_of(project / "a") == project
    assert scan_tree(project / "a").keys() == {"b.py"}


@pytest.mark.parametrize("marker", [{}, {".git/HEAD": ""}])
def test_rules_from_above_the_project_do_not_hide_it(project, marker):
    write(project.parent, {".gitignore": "*"})
    write(project, {"a.py": "", **marker})
    assert scan_tree(project).keys() == {"a.py"}


def test_a_wholly_ignored_folder_can_be_asked_for(project):
    write(project, {".git/HEAD": "", "env/.gitignore": "*", "env/lib/a.py": ""})
    assert (scan_tree(project).keys(), scan_tree(project / "env/lib").keys()) == (set(), {"a.py"})


def test_a_bad_rule_or_a_missing_folder_is_no_error(project):
    write(project, {".gitignore": "a[\n{b\n*.log", "a.py": "", "a.log": ""})
    assert scan_tree(project).keys() == {".gitignore", "a.py"}
    assert TreeScanner(project / "gone").scan() == {}


def test_a_scan_stops_one_file_past_its_limit(project):
    write(project, {f"{number}.txt": "" for number in range(9)})
    assert len(scan_tree(project, 3)) == 4


@posix_only
def test_links_and_special_files_are_left_out(project):
    write(project, {"a/b.py": ""})
    (project / "a/loop").symlink_to(project)
    (project / "link.py").symlink_to("a/b.py")
    os.mkfifo(project / "pipe")
    assert scan_tree(project).keys() == {"a/b.py"}


def test_only_a_fresh_stamp_is_racy():
    second = 1_000_000_000
    assert is_racy((0, second + 1, second + 1), second + 2)
    assert not is_racy((0, second + 1, second + 1), 2 * second)
    assert is_racy((0, second, second), 2 * second)  # Whole seconds suggest a coarse clock.


def replace_with_link(path, target):
    path.rename(path.with_name("node_modules"))
    path.symlink_to(target)


CHANGES = {
    "edit": lambda folder: write(folder, {"a/b.py": "new"}),
    "new file": lambda folder: write(folder, {"a/c.py": ""}),
    "new folder": lambda folder: write(folder, {"a/d/e/f.py": ""}),
    "delete": lambda folder: (folder / "a/b.py").unlink(),
    "rename": lambda folder: (folder / "a").rename(folder / "z"),
    "edited rule": lambda folder: write(folder, {".gitignore": "b.py"}),
    "new rule": lambda folder: write(folder, {"a/.ignore": "*"}),
    "rule that hides itself": lambda folder: write(folder, {"private/.gitignore": ""}),
    "repository rule": lambda folder: write(folder, {".git/info/exclude": "b.py"}),
    "file to link": pytest.param(lambda folder: replace_with_link(folder / "a/b.py", "../c.log"), marks=posix_only),
    "folder to link": pytest.param(lambda folder: replace_with_link(folder / "a", "node_modules"), marks=posix_only),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_repeated_scan_sees_every_kind_of_change(project, change):
    rules = {".git/HEAD": "", ".gitignore": "*.log", "private/.gitignore": "*"}
    write(project, {"a/b.py": "", "c.log": "", "private/x": "", **rules})
    settle(project)
    scanner = TreeScanner(project)
    before = scanner.scan()
    change(project)
    assert scanner.scan() == scan_tree(project) != before


def test_a_save_that_replaces_a_file_needs_no_new_listing(project, monkeypatch):
    write(project, {"a/b.py": "", "a/__pycache__/b.pyc": ""})
    scanner = TreeScanner(project)
    scanner.scan()
    monkeypatch.delattr(trees, "_walk")
    write(project, {"a/b.tmp": "saved"})
    (project / "a/b.tmp").replace(project / "a/b.py")
    assert scanner.scan()["a/b.py"][0] == len("saved")
