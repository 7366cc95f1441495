import pytest

from tests.codegraph.projects import empty, imports, relationships, symbols

SCRIPT = "\nif __name__ == '__main__': pass"
LAYOUTS = {
    "a submodule, else the package": (
        {"main.py": "from a import b, name", **empty("a/__init__.py a/b.py")},
        ["a/__init__.py", "a/b.py"],
    ),
    "parents are not listed": (
        {"main.py": "import a.b.c", **empty("a/__init__.py a/b/__init__.py a/b/c.py")},
        ["a/b/c.py"],
    ),
    "a package before a module": ({"main.py": "import a", **empty("a.py a/__init__.py")}, ["a/__init__.py"]),
    "relative, never by suffix": (
        {"p/k/main.py": "from ..j.tree import flatten", **empty("p/j/tree.py p/k/flatten.py other/flatten.py")},
        ["p/j/tree.py"],
    ),
    "the own package": (
        {"p/main.py": "from . import a, name", **empty("p.py p/__init__.py p/a.py")},
        ["p/__init__.py", "p/a.py"],
    ),
    "src layout": ({"tests/main.py": "import a.b", **empty("src/a/__init__.py src/a/b.py")}, ["src/a/b.py"]),
    "uv workspace": (
        {
            "packages/c/src/c/main.py": "from a_b.core import f",
            "packages/c/pyproject.toml": "[project]\ndependencies = ['a-b>=1']",
            **empty("packages/a-b/pyproject.toml packages/a-b/src/a_b/__init__.py packages/a-b/src/a_b/core.py"),
        },
        ["packages/a-b/src/a_b/core.py"],
    ),
    "the nearest of two packages": (
        {
            "two/tests/main.py": "import app",
            **empty("one/setup.py one/app/__init__.py two/setup.py two/app/__init__.py"),
        },
        ["two/app/__init__.py"],
    ),
    "no __init__.py": (
        {"app/api/main.py": "from app.db import models", **empty("app/db/models.py")},
        ["app/db/models.py"],
    ),
    "a namespace across roots": (
        {"main.py": "from ns import a, b", **empty("x/setup.py x/src/ns/a.py y/setup.py y/ns/b.py")},
        ["x/src/ns/a.py", "y/ns/b.py"],
    ),
    "a script beside its module": (
        {"tools/main.py": "import util", **empty("tools/util.py util.py")},
        ["tools/util.py"],
    ),
    "a script inside a package": (
        {"p/main.py": "import util" + SCRIPT, **empty("p/__init__.py p/util.py")},
        ["p/util.py"],
    ),
    "a script's folder before the standard library": (
        {"bin/main.py": "import token" + SCRIPT, **empty("bin/token.py")},
        ["bin/token.py"],
    ),
    "a package that no manifest places": (
        {"tests/main.py": "import app", **empty("backend/app/__init__.py")},
        ["backend/app/__init__.py"],
    ),
    "package_dir in setup.py": (
        {"main.py": "import solo", "setup.py": "setup(package_dir={'': 'lib'})", "lib/solo.py": ""},
        ["lib/solo.py"],
    ),
    "stubs and Cython": ({"main.py": "import a, b, c", **empty("a.py a.pyi b.pyi c.pyx")}, ["a.py", "b.pyi", "c.pyx"]),
    "line continuations": ({"main.py": "from a \\\n  import (\n b,  # c\n)", **empty("a/b.py a/c.py")}, ["a/b.py"]),
    "newer syntax than ours": ({"main.py": "def f[T](x: T):\n  import a\ntype X = int", **empty("a.py")}, ["a.py"]),
    "comments and strings": (
        {"main.py": "# import a\n'''\nimport a\n'''\nx = 'import_module(a)'", **empty("a.py")},
        [],
    ),
    "json beside a sub-package's json.py": (
        {"p/s/main.py": "import json", **empty("p/__init__.py p/s/__init__.py p/s/json.py")},
        [],
    ),
    "json beside a namespace's json.py": ({"p/s/main.py": "import json", **empty("p/s/json.py")}, []),
    "a dependency beside its namesake": (
        {
            "app/main.py": "import redis, yaml",
            "requirements.txt": "redis==5\nPyYAML",
            **empty("app/redis.py app/yaml.py"),
        },
        [],
    ),
    "a namesake in a namespace inside a package": (
        {"p/extra/django/main.py": "from django.conf import x", **empty("p/__init__.py p/extra/django/__init__.py")},
        [],
    ),
    "a plain module has no submodules": ({"p/main.py": "import mypy.nodes", **empty("mypy.py")}, []),
    "a namespace itself": ({"main.py": "import ns\nfrom ns import sub", **empty("ns/sub/a.py")}, []),
}


@pytest.mark.parametrize(("files", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_imports_resolve(serve, files, expected):
    reply = relationships(serve(files), "main.py")
    assert reply["imports"] == expected
    assert "gaps" not in reply or reply["gaps"] == {"languagesNotGraphed": {"Cython": 1}}


@pytest.mark.parametrize(
    ("manifest", "text"),
    [
        ("pyproject.toml", "[tool.setuptools.packages.find]\nwhere = ['lib']"),
        ("pyproject.toml", "[tool.hatch.build.targets.wheel]\npackages = ['lib/a']"),
        ("pyproject.toml", "[tool.poetry]\npackages = [{include = 'a', from = 'lib'}]"),
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = 'lib'"),
        ("setup.cfg", "[options]\npackage_dir =\n  = lib"),
        ("pytest.ini", "[pytest]\npythonpath = . lib"),
    ],
)
def test_a_manifest_names_the_source_folder(serve, manifest, text):
    assert imports(serve({"main.py": "import a.b", manifest: text, "lib/a/b.py": ""}), "main.py") == ["lib/a/b.py"]


def test_a_project_folder_may_be_a_package(serve):
    server = serve(
        {"src/p/a.py": "from p.sub import b", **empty("src/p/__init__.py src/p/sub/__init__.py src/p/sub/b.py")}
    )
    assert imports(server, "a.py", path="src/p") == ["sub/b.py"]


def test_external_and_unresolved_imports_are_told_apart(serve):
    source = """
        import os.path, requests.auth
        from celery import Celery
        import p.missing
        from . import gone
        from ...far import x
        import hacked
        importlib.import_module(name)
    """
    reply = relationships(serve({"w/celery.py": source, **empty("p/__init__.py vendor/hacked.py")}), "celery.py")
    assert (reply["imports"], reply["externalPackages"]) == ([], ["celery", "requests"])
    assert reply["unresolved"] == [
        {"line": 3, "module": "p.missing"},
        {"line": 4, "module": ".gone"},
        {"line": 5, "module": "...far"},
        {"line": 6, "module": "hacked"},
        {"line": 7, "computed": "importlib.import_module(name)"},
    ]
    assert reply["gaps"] == {"unresolvedImports": 5}


def test_an_ignored_module_is_unresolved_and_no_external_package(serve, project):
    server = serve({".gitignore": "gen/", "m.py": "import gen.api"})
    assert relationships(server, "m.py")["externalPackages"] == ["gen"]
    (project / "gen").mkdir()
    (project / "gen" / "api.py").touch()
    assert relationships(server, "m.py")["unresolved"] == [{"line": 1, "module": "gen.api"}]


def test_edges_know_their_kind(serve):
    source = """
        from .shown import thing
        import p.plain
        if typing.TYPE_CHECKING:
            import p.typed
        else:
            import p.otherwise
        class C:
            def f(self):
                try:
                    import p.late, p.plain
                except ImportError: pass
    """
    files = {"p/__init__.py": source, **empty("p/shown.py p/plain.py p/typed.py p/otherwise.py p/late.py")}
    reply = relationships(serve(files), "__init__.py")
    assert len(reply["imports"]) == 5
    assert (reply["typeOnly"], reply["lazy"], reply["reexports"]) == (["p/typed.py"], ["p/late.py"], ["p/shown.py"])


def test_public_symbols_are_listed(serve):
    source = """
        import os
        LIMIT: int = 3
        a, (b, _c) = d = 1, (2, 3)
        T = TypeVar("T")
        type Pair[K] = tuple[K, K]
        @cache
        async def fetch(): inner = 1
        class Box:
            size = 1
        if os.name:
            def _hidden(): pass
        os.sep = "/"
    """
    assert symbols(serve({"m.py": source}), "m.py") == [
        ("LIMIT", "variable", 2),
        *[(name, "variable", 3) for name in "abd"],
        ("T", "type", 4),
        ("Pair", "type", 5),
        ("fetch", "function", 7),
        ("Box", "class", 8),
    ]


def test_a_package_exports_what_it_takes_from_its_modules(serve):
    files = {"p/__init__.py": "from typing import Any\nfrom .m import f, _g", "p/m.py": "def f(): pass"}
    assert symbols(serve(files), "__init__.py") == [("f", "function", 2)]


def test_dunder_all_decides_what_is_exported(serve):
    files = {
        "m.py": "from n import C, D\n__all__ = ['C']\n__all__ += ['_f']\ndef _f(): pass\ndef g(): pass",
        "n.py": "class C: pass",
    }
    assert symbols(serve(files), "m.py") == [("C", "class", 1), ("_f", "function", 4)]


@pytest.mark.parametrize("broken", ["x = call(1,", "def half(", "class {:", "y = [f(a, {"])
def test_a_half_edited_file_keeps_the_rest_and_says_so(serve, broken):
    source = f"import a\n{broken}\n\nimport b\n\ndef whole():\n    import c\n"
    reply = relationships(serve({"m.py": source, **empty("a.py b.py c.py")}), "m.py")
    assert reply["imports"] == ["a.py", "b.py", "c.py"]
    assert {"name": "whole", "kind": "function", "line": 6} in reply["symbols"]
    assert reply["warning"].startswith("Line 2 does not parse")
    assert reply["gaps"] == {"badlyParsedFiles": 1}


@pytest.mark.parametrize(
    "saved",
    [
        "# a\nimport a\ndef café(): pass\n".encode("utf-8-sig"),
        "# -*- coding: latin-1 -*-\nimport a\ndef café(): pass\n".encode("latin-1"),
        "# a\r\nimport a\r\ndef café(): pass\r\n".encode("utf-16"),
        "# a\rimport a\rdef café(): pass\r".encode(),
    ],
    ids=["BOM", "coding line", "UTF-16 and CRLF", "CR"],
)
def test_files_read_alike_however_they_were_saved(serve, saved):
    server = serve({"m.py": saved, "a.py": ""})
    assert (imports(server, "m.py"), symbols(server, "m.py")) == (["a.py"], [("café", "function", 3)])
    assert server.call("search_code", pattern="café").data["matches"][0]["text"] == "def café(): pass"


def test_a_long_run_of_comments_does_not_stall_the_parser(serve):
    source = "def f():\n    a = 1\n" + "    # old code\n" * 50_000 + "    import a\ndef g(): pass"
    server = serve({"m.py": source, "a.py": ""})
    assert (imports(server, "m.py"), symbols(server, "m.py")[-1]) == (["a.py"], ("g", "function", 50_004))
