import subprocess

import pytest

from tests.codegraph.projects import pages, write


@pytest.fixture
def rename(serve, project):
    """Plans a rename, applies it with git, and gives the places that it was unsure of."""

    def run(files, name, new, **arguments):
        plan = serve(files).call("plan_rename", name=name, newName=new, **arguments).data
        subprocess.run(
            ["git", "-c", "core.autocrlf=false", "apply"], cwd=project, input=plan["diff"].encode(), check=True
        )
        return [(one["file"], one["line"]) for one in plan["uncertain"]]

    return run


def check(rename, project, files, name, **arguments):
    """In the files, OLD is the name where it must change, and KEEP where it must stay."""
    old = name.rpartition(".")[2]
    before = {path: text.replace("OLD", old).replace("KEEP", old).encode() for path, text in files.items()}
    uncertain = rename(before, name, "fresh", **arguments)
    after = {path: text.replace("OLD", "fresh").replace("KEEP", old) for path, text in files.items()}
    assert {path: (project / path).read_bytes().decode() for path in files} == after
    return uncertain


def test_a_python_function_with_its_imports_and_exports(rename, project):
    files = {
        "p/core.py": "def OLD(x):\n    return OLD(x)  # KEEP\n",
        "p/__init__.py": "from .core import OLD as OLD\n__all__ = ['OLD']\n",
        "a b.py": "\ufeffimport p\r\nfrom p import OLD as size\r\n\r\nsize('é', p.OLD(KEEP=1))",
        "other.py": "def KEEP(): pass\nKEEP()\n",
    }
    assert check(rename, project, files, "area", filePath="core.py") == [("p/core.py", 2)]  # The comment.


def test_default_is_an_ordinary_name_where_no_export_is_called_so(rename, project):
    check(rename, project, {"a.py": "def OLD(): pass\nOLD()\n"}, "default")


def test_a_method_with_its_whole_family(rename, project):
    source = """class Base:
    def OLD(self): pass
class Left(Base):
    def OLD(self): super().OLD()
class Right(Base):
    def OLD(self): pass
class Other:
    def KEEP(self): self.KEEP()
def use(a: Right, b):
    a.OLD()
    b.KEEP()
    getattr(b, "KEEP")
"""
    assert check(rename, project, {"a.py": source}, "Left.run") == [("a.py", 11), ("a.py", 12)]


def test_shorthand_properties_keep_their_meaning(rename, project):
    files = {
        "a.ts": "export const area = 1\nexport const all = { area }\n",
        "b.ts": "export { area } from './a'\nimport { all } from './a'\nall.area\n",
        "c.js": "const { area } = require('./b')\nuse(area)\n",
    }
    rename(files, "area", "size", filePath="a.ts", line=1)
    assert [(project / path).read_text() for path in files] == [
        "export const size = 1\nexport const all = { area: size }\n",
        "export { size } from './a'\nimport { all } from './a'\nall.area\n",
        "const { size } = require('./b')\nuse(size)\n",
    ]


def test_a_destructured_field_keeps_its_variable(rename, project):
    rename({"a.ts": "class A { size = 1 }\nconst { size } = new A()\nuse(size)\n"}, "A.size", "length")
    assert (project / "a.ts").read_text() == "class A { length = 1 }\nconst { length: size } = new A()\nuse(size)\n"


def test_a_commonjs_export_is_renamed_with_its_importers(rename, project):
    files = {"a.js": "function OLD() {}\nmodule.exports = { OLD }\n", "b.js": "require('./a').OLD()\n"}
    assert check(rename, project, files, "area") == []


@pytest.mark.parametrize(
    ("source", "name", "new", "refusal"),
    [
        ("def f(): pass\ndef g(): pass", "f", "g", "clash with the g at a.py:2"),
        ("def f(): pass\ndef h(g): return f()", "f", "g", "At a.py:2, g would be shadowed"),
        ("def f(): pass\nlen([])", "f", "len", "already used at a.py:2"),
        ("class A:\n def f(s): pass\nclass B(A):\n def g(s): pass", "A.f", "g", "clash with the g at a.py:4"),
        ("class A:\n def f(s): pass\nclass B:\n def f(s): pass", "f", "g", "ambiguous: A.f at a.py:2, B.f"),
        ("def f(): pass", "f", "class", "cannot be a name"),
        ("def f(): pass", "f", "a b", "cannot be a name"),
        ("def f(): pass", "f", "f", "already"),
        ("def f(): pass", "x", "y", "Nothing is defined"),
        ("class A:\n def __init__(s): pass", "A.__init__", "g", "no name of its own"),
    ],
)
def test_what_cannot_work_is_refused(serve, source, name, new, refusal):
    assert refusal in serve({"a.py": source}).refusal("plan_rename", name=name, newName=new)


STAR = {"lib.py": "def total(x): pass"}
GO = {"go.mod": "module m", "a.go": "package m\nfunc total() {}"}


@pytest.mark.parametrize(
    ("files", "new", "refusal"),
    [
        (STAR | {"main.py": "from lib import *\ntotal(1)"}, "_total", "would leave _total out"),
        (STAR | {"main.py": "from lib import *\nmax(1, 2)"}, "max", "already used at main.py:2"),
        (STAR | {"a.py": "from lib import *", "b.py": "from a import *\nlen([])"}, "len", "already used at b.py:2"),
        (GO | {"b.go": "package m\nvar n = len(names)"}, "len", "already used at b.go:2"),
    ],
)
def test_a_rename_that_changes_another_files_meaning_is_refused(serve, files, new, refusal):
    assert refusal in serve(files).refusal("plan_rename", name="total", newName=new)


@pytest.mark.parametrize(
    ("main", "new"),
    [
        ("from lib import total\ntotal(1)", "_total"),
        ("import lib\nlib.total(max(1, 2))", "max"),
        ("from lib import *\ntotal(1)\ndef f(max): return max", "max"),
    ],
)
def test_a_name_that_another_file_has_for_itself_is_free(rename, main, new):
    assert rename(STAR | {"main.py": main}, "total", new) == []


def test_names_that_others_rely_on_are_uncertain(rename):
    files = {
        "a.py": "import ast\nclass V(ast.NodeVisitor):\n    def visit_Name(self): pass\n",
        "b.py": "getattr(v, f'visit_{kind}')\n",
        "pyproject.toml": "[project.scripts]\nrun = 'a:V.visit_Name'\n",
    }
    assert rename(files, "visit_Name", "other") == [("a.py", 3), ("b.py", 1), ("pyproject.toml", 2)]


def test_the_receipt_holds_a_patch_of_any_length(serve, mount, project):
    files = {f"m{number}.py": "from a import area\narea()\n" for number in range(40)}
    write(project, {"old.py": "# -*- coding: latin-1 -*-\r\nfrom a import area  # café\r\n".encode("latin-1")})
    server = serve(files | {"a.py": "\ufeffdef area(): pass\r\n".encode()})
    replies = pages(server, "plan_rename", name="area", newName="size", maxLength=1500)
    assert "a part of the diff" in replies[0].data["note"]
    assert sum(reply.data["diff"].count("+++ ") for reply in replies) == 42
    assert (project / "m0.py").read_text() == files["m0.py"]
    mount("shell").call("apply_patch", receipt=replies[0].data["receipt"])
    assert {(project / path).read_text() for path in files} == {"from a import size\nsize()\n"}
    assert (project / "a.py").read_bytes() == "\ufeffdef size(): pass\r\n".encode()
    assert (project / "old.py").read_bytes().endswith("import size  # café\r\n".encode("latin-1"))
