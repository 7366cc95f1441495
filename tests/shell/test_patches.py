import contextlib
import difflib
import hashlib
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqthink_common.errors import ToolError
from seqthink_common.files.decoding import Encoding
from seqthink_common.history.contents import digest_of
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import Observation
from seqthink_common.receipts.patches import ProposedPatch
from seqthink_common.state.home import Home
from seqthink_shell.patches.content import apply_hunks
from seqthink_shell.patches.parsing import parse_patch
from seqthink_shell.text.document import Document
from tests.shell.support import change_of, edit, git, posix, put, tree_of

TWINS = "class A:\n    def get(self):\n        return 1\n\nclass B:\n    def get(self):\n        return 1\n"
ENVELOPE = """*** Begin Patch
*** Add File: new/c.txt
+made
*** Update File: twins.py
*** Move to: lib/twins.py
@@ class B:
     def get(self):
-        return 1
+        return 2

*** Delete File: old.txt
*** Update File: wide.txt
 né
+ici
*** End Patch
"""


@pytest.fixture
def files(project):
    put(project / "twins.py", TWINS).chmod(0o755)
    put(project / "old.txt", "old\n")
    put(project / "wide.txt", "né\r\nend".encode("utf-16"))
    return tree_of(project)


def test_one_patch_edits_creates_moves_and_deletes_and_is_undone_whole(shell, project, files):
    assert "Dry run" in shell.call("apply_patch", patch=ENVELOPE, dryRun=True).notes
    assert tree_of(project) == files
    result = shell.call("apply_patch", patch=ENVELOPE)
    assert result.text.splitlines()[1:3] == ["moved twins.py to lib/twins.py (+1 -1)", "deleted old.txt"]
    after = tree_of(project)
    assert after["lib/twins.py"] == (files["twins.py"][0], TWINS[:-2].encode() + b"2\n")
    assert (after["new/c.txt"][1], after["wide.txt"][1]) == (b"made\n", "né\r\nici\r\nend".encode("utf-16"))
    shell.call("undo_edit", change=change_of(result))
    assert tree_of(project) == files


@posix
def test_what_git_diff_prints_gives_the_same_tree(shell, project):
    put(project / "same lines", "x\n" * 20)
    put(project / "née.sql", "-- one\n++ two\nlast")
    put(project / "bom.txt", "\ufefffirst\r\nsecond\r\n")
    for name in ("moved", "gone", "script"):
        put(project / name, f"{name}\n" * 9)
    git("git init -q && git add . && git commit -qm one")
    put(project / "same lines", "x\n" * 10 + "y\n" + "x\n" * 10)
    put(project / "née.sql", "++ two\nlast\n")
    put(project / "bom.txt", "\ufeffFirst\r\nsecond\r\n")
    git("git mv moved here && echo more >> here && rm gone && chmod +x script && touch empty && git add -A")
    wanted, patch = tree_of(project), git("git diff --cached")
    git("git reset -q --hard")
    shell.call("apply_patch", patch=patch)
    assert tree_of(project) == wanted


@pytest.mark.parametrize(
    ("before", "hunks", "after"),
    [
        ("a\nb\nc\n", "@@ -70,9 +70,1 @@\n a\n-b\n+B\n", "a\nB\nc\n"),
        ("a\n\nb\n", "@@\n a\n\n-b\n+B\n", "a\n\nB\n"),
        ("a\nb", "@@\n-b\n+B\n", "a\nB"),
        ("a\nb", "@@\n b\n+c\n", "a\nb\nc"),
        ("ab\nb\n", "@@\n-b\n+c\n", "ab\nc\n"),
        ("a\nb\nc\n", "@@\n-c\n+C\n@@\n-a\n+A\n", "A\nb\nC\n"),
        ("a\n", "@@ -1 +1 @@\n-a\n+b\n\nThat is all.\n", "b\n"),
    ],
)
def test_patches_written_by_hand(shell, project, before, hunks, after):
    file = put(project / "f", before)
    shell.call("apply_patch", patch=f"```diff\n--- f\n+++ f\n{hunks}```\n")
    assert file.read_bytes() == after.encode()


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("--- a/twins.py\n+++ b/twins.py\n@@ -3 +3 @@\n-        return 1\n+        return 2\n", "fits at lines 3, 7"),
        ("--- a/twins.py\n+++ b/twins.py\n@@\n-class  A:\n+class C:\n", "nearest match starts at line 1"),
        ("--- a/twins.py\n+++ b/twins.py\n@@ -3,0 +4 @@\n+x\n", "no context"),
        ("--- a/twins.py\n+++ b/twins.py\n@@\n-class A:\n+1\n@@\n-class A:\n+2\n", "the same lines"),
        ("--- a/twins.py\n+++ b/twins.py\n@@\nclass A:\n+1\n", "neither a space"),
        ("--- a/twins.py\n+++ /dev/null\n@@\n-class A:\n", "more lines than"),
        ("--- /dev/null\n+++ b/twins.py\n@@\n+x\n", "exists already"),
        ("--- a/twin.py\n+++ b/twin.py\n@@\n-x\n", "Did you mean twins.py?"),
        ("--- /dev/null\n+++ b/../out\n@@\n+x\n", "outside the roots"),
        ("--- /dev/null\n+++ b/.github/hooks/a.json\n@@\n+x\n", "only read it"),
        ("diff --git a/x b/x\nGIT binary patch\n", "binary"),
    ],
)
def test_one_fault_stops_the_whole_patch(shell, project, files, rest, message):
    assert message in shell.refusal("apply_patch", patch=f"--- a/old.txt\n+++ b/old.txt\n@@\n-old\n+new\n{rest}")
    assert tree_of(project) == files


CLASSES = "class A:\n    def f(self):\n        return 1\nclass B(A):\n    def f(self):\n        return 2\n"
UPDATE = "*** Begin Patch\n*** Update File: f\n{}*** End Patch\n".format
GIT_HEADER = "diff --git a/f b/f\nindex {}..1234567 100644\n--- a/f\n+++ b/f\n".format


def blob_of(text):
    return hashlib.sha1(f"blob {len(text)}\0{text}".encode()).hexdigest()[:7]


@pytest.mark.parametrize(
    ("before", "patch", "after"),
    [
        ("a\nb\n", UPDATE("-a\n+A\n") + "Then:\n- one more\n" + UPDATE("-b\n+B\n"), "A\nB\n"),
        ("a\n", "*** Begin Patch ***\n*** Update File: f***\n-a\n+b\n*** End Patch ***", "b\n"),
        ("a\n", UPDATE("-a\n+b\n").replace("\n", "\r\n"), "b\n"),
        ("a\nb\na\n", UPDATE("-a\n+z\n*** End of File\n"), "a\nb\nz\n"),
        ("a\n", UPDATE("@@\n+z\n@@\n+b\n"), "a\nz\nb\n"),
        ("# one\na\n# two\na\na\n", UPDATE("@@ # two\n-a\n+b\n"), "# one\na\n# two\nb\na\n"),
        (
            TWINS,
            UPDATE("@@ class A\n@@ def get\n-        return 1\n+        pass\n"),
            TWINS.replace("return 1", "pass", 1),
        ),
        (TWINS, "--- f\n+++ f\n@@ class B:\n-        return 1\n+        return 2\n", TWINS[:-2] + "2\n"),
        (TWINS, UPDATE("@@ class A:\n+    x = 1\n"), TWINS.replace("A:\n", "A:\n    x = 1\n")),
        ("a\nb\nc\n", GIT_HEADER(blob_of("a\nb\nc\n")) + "@@ -1 +1 @@\n-b\n+B\n", "a\nB\nc\n"),
        ("a\nb\nc\nd\ne\n", "--- f\n+++ f\n@@ -1,4 +1,4 @@\n a\n-b\n+B\n c", "a\nB\nc\nd\ne\n"),
        ("a\n", "--- f\n+++ f\n@@ -1,7 +1,7 @@\n-a\n+b\n", "b\n"),
        (f"a\n{'x' * 90}\na\n", UPDATE(f"@@ {'x' * 80}\n-a\n+b\n"), f"a\n{'x' * 90}\nb\n"),
        ("a\n", "--- f\n+++ f\n-a\n+b\n", "b\n"),
    ],
)
def test_a_patch_is_applied_whole_and_where_it_says(shell, project, before, patch, after):
    file = put(project / "f", before)
    shell.call("apply_patch", patch=patch)
    assert file.read_bytes() == after.encode()


@pytest.mark.parametrize(
    ("patch", "message"),
    [
        (UPDATE("@@ class B\n-        return 1\n+        return 9\n"), "under 'class B', but only at line 3"),
        (UPDATE("@@ class A:\n-        return 2\n+        return 9\n"), "under 'class A:', but only at line 6"),
        (UPDATE("@@ class C:\n-        return 2\n+        return 9\n"), "which is not in the file"),
        ("--- f\n+++ f\n@@ -6 +6 @@ class B(A):\n-        return 1\n+        return 9\n", "but only at line 3"),
        (UPDATE("-class A:\n+class C:\n*** End of File\n"), "at the end of the file"),
        (GIT_HEADER(blob_of(CLASSES)) + "@@ -1 +1 @@\n-class Z:\n+class C:\n", "does not fit"),
        ("*** Begin Patch\n*** Update File: f\n-class A:\n+cla", "cut off"),
        ("*** Begin Patch\n*** Update File: f\n-class A:\n" + UPDATE("+x\n"), "cut off"),
        ("--- f\n+++ f\n@@ -1 +1,2 @@\n-class A:\n+class C:\n", "fewer lines than"),
        (GIT_HEADER("abcdef0") + "@@ -1 +1 @@\n-class A:\n+cla", "no line feed"),
        ("--- f\n+++ f\n@@\n-class A:\n+class C:\n@@ -4", "empty hunk"),
        ("--- f\n+++ f\n", "no hunk follows"),
        ("diff --git a/f b/g\nsimilarity index 90%\nrename from f\nrename to g\n", "cut off"),
        ("diff --git a/f b/good\nrename from f\nrename to go", "cut off"),
        (UPDATE("+x\n") + "--- g\n+++ g\n@@\n+x\n", "one form"),
        ("--- f\n+++ f\n@@ -1 +1 @@\n-class A:\n+class C:\n*** Delete File: f\n", "one form"),
        ("@@\n-a\n--- f\n+++ f\n@@\n+x\n", "names no file"),
        (UPDATE(""), "no change for it"),
        ("*** Begin Patch\n*** Add File: ***\n*** End Patch", "not followed by a path"),
        ("*** Begin Patch\n*** Delete File: f\n*** Move to: g\n*** End Patch", "must follow"),
        ("--- f\n+++ f\n@@\n-class A:\n+class A:\r\n", "converts line endings"),
        ("diff --cc f\n", "combined diff"),
    ],
)
def test_a_patch_that_would_apply_in_part_or_elsewhere_is_refused(shell, project, patch, message):
    file = put(project / "f", CLASSES)
    assert message in shell.refusal("apply_patch", patch=patch)
    assert [(path, path.read_bytes()) for path in project.iterdir()] == [(file, CLASSES.encode())]


def test_a_git_patch_that_lacks_hunks_applies_as_in_git_with_a_warning(shell, project):
    put(project / "f", "a\nb\n")
    patch = GIT_HEADER(blob_of("a\nb\n")) + "@@ -1 +1 @@\n-a\n+A\n"
    assert "hunks are missing" in shell.call("apply_patch", patch=patch).notes


@posix
def test_a_series_of_commits_is_applied_in_turn(shell, project):
    put(project / "f", "".join(f"line {number}\n" for number in range(20)))
    git("git init -q && git add . && git commit -qm one && echo two >> f && git commit -qam '- two'")
    git("cp f g && echo three >> f && git add . && git commit -qm three")
    wanted, patch = tree_of(project), git("git format-patch -C --stdout HEAD~2")
    git("git reset -q --hard HEAD~2")
    assert "copied f to g" in shell.call("apply_patch", patch=patch).text
    assert tree_of(project) == wanted


LINES = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-- c\n", "++ d\n", "@@ e\n"]), max_size=12)


@given(LINES, LINES, st.integers(0, 3))
def test_any_exact_diff_gives_its_new_side(old, new, context):
    document = Document(Encoding("utf-8"), "".join(old).encode())
    if patch := "".join(difflib.unified_diff(old, new, "a/f", "b/f", n=context)):
        (file,) = parse_patch(patch)
        document, _ = apply_hunks(document, file, "f", is_same_file=True)
    assert document.data.decode() == "".join(new)


def test_a_receipt_applies_its_patch_unless_a_file_has_changed(shell, project, home, files):
    text = "--- a/twins.py\n+++ b/twins.py\n@@ -7 +7 @@\n-        return 1\n+        return 2\n"
    patch = ProposedPatch(project, text, {"twins.py": digest_of(TWINS.encode())})
    with contextlib.closing(Ledger(Home.locate(home / "seqthink"))) as ledger:
        receipt = ledger.record("plan_rename", Observation("get", "1 file", patch=patch), "")
    shell.call("apply_patch", receipt=receipt)
    assert (project / "twins.py").read_bytes() == TWINS[:-2].encode() + b"2\n"
    assert "twins.py changed after" in shell.refusal("apply_patch", receipt=receipt)
    assert "not the receipt of a patch" in shell.refusal("apply_patch", receipt="ev_0")
    assert "either patch or receipt" in shell.refusal("apply_patch")
    assert "names no file" in shell.refusal("apply_patch", patch="@@\n-a\n")


@posix
@pytest.mark.parametrize("renames", [0, 2])
def test_a_kill_half_way_is_taken_back_by_the_next_server(mount, project, files, renames):
    script = f"""
import itertools, os
from seqthink_shell.cli import main
replace, count = os.replace, itertools.count()
os.replace = lambda *a, **k: replace(*a, **k) if next(count) < {renames} else os.kill(os.getpid(), 9)
main()"""
    assert subprocess.run([sys.executable, "-c", script, "call", "apply_patch", f"patch={ENVELOPE}"]).returncode == -9
    assert tree_of(project) != files
    mount("shell")
    assert tree_of(project) == files


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [("a.py", "x = (1)\n", "Python"), ("a.json", "[1]", "JSON"), ("a.toml", "x = [1]\n", "TOML"), ("a.py", "1 {%", "")],
)
def test_an_edit_that_breaks_the_syntax_stands_with_a_warning(shell, project, name, text, warning):
    file = put(project / name, text)
    notes = shell.call("edit_file", path=name, edits=[edit("1", "'1")]).notes
    assert (f"{warning} syntax error" in notes) == bool(warning)
    assert file.read_bytes() == text.replace("1", "'1").encode()


@pytest.mark.parametrize(
    ("patch", "message"),
    [
        ("diff --git a/a b/a\ndeleted file mode 100644\nindex e69de29..0000000\n", "does not hold what"),
        (
            "diff --git a/b b/b\nnew file mode 100644\nindex 0000000..7898192\n"
            "diff --git a/a b/a\nold mode 100644\nnew mode 100755\n",
            "lacks its lines",
        ),
        ("diff --git a/a b/a\nindex 7898192..422c2b7 100644\n--- a/a\n+++ b/a\n@@ -1 +1,2 @@\n a\n+b\n", "is already"),
        ("*** Begin Patch\n*** Add File: b.tex\n+text\n\\end{document}\n*** End Patch\n", "starts with neither"),
        *[(f"--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n-a\n+c\n b\n{cut}", "cut off") for cut in ("@", "di", "diff --git")],
        ("*** Begin Patch\n*** Delete File: a\n*** End Patch\n**", "cut off"),
    ],
)
def test_a_patch_is_refused_for_what_no_context_shows(shell, project, patch, message):
    put(project / "a", "a\nb\n")
    before = tree_of(project)
    assert message in shell.refusal("apply_patch", patch=patch)
    assert tree_of(project) == before


@pytest.mark.parametrize(
    "absent", ["(nonexistent)", "1970-01-01 01:00:00.000000000 +0100", "1969-12-31 19:00:00.000000000 -0500"]
)
def test_svn_and_diff_mark_a_missing_side_after_its_name(shell, project, absent):
    put(project / "gone", "a\n")
    put(project / "kept", "a\n")
    patch = (
        f"--- a/gone\n+++ b/gone\t{absent}\n@@ -1 +0,0 @@\n-a\n"
        f"--- a/made\t{absent}\n+++ b/made\n@@ -0,0 +1 @@\n+b\n"
        f"--- a/kept\t{absent}\n+++ b/kept\t{absent}\n@@ -1 +1 @@\n-a\n+c\n"
    )
    shell.call("apply_patch", patch=patch)
    assert {path.name: path.read_text(encoding="utf-8") for path in project.iterdir()} == {"made": "b\n", "kept": "c\n"}


def test_an_envelope_that_is_cut_off_anywhere_is_refused():
    for length in range(len(ENVELOPE.rstrip())):
        with pytest.raises(ToolError):
            parse_patch(ENVELOPE[:length])
