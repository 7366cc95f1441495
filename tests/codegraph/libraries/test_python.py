import base64
import hashlib
import os
import sys

import pytest

from tests.codegraph.libraries.checks import SITE, definition, distribution, note, place, uses
from tests.codegraph.projects import write

ROPE = distribution(
    "rope-kit",
    "2.0",
    {
        "rope/__init__.py": "from .base import *",
        "rope/base.py": '''
            import json
            __all__ = ["Rope", "Coil"]
            class Rope:
                def __init__(self, metres: float):
                    self.length = metres
                    """In metres."""
                def cut(self, at):
                    """Cuts it.

                    For good."""
                def _fray(self): pass
            class Coil(json.JSONEncoder): pass
        ''',
    },
)
KNOTS = distribution(
    "Sailors-Knots",
    "1.4",
    {
        "knots/__init__.py": '''
            """All about knots."""
            raise SystemExit("it was imported")
            from typing import TYPE_CHECKING
            try:
                from ._speedups import splice
            except ImportError:
                from .slow import splice
            from .bowline import Bowline as Bowline, bowline
            from ._native import measure
            from os import getcwd
            from . import lazy
            Loop = Bowline
            usual: Bowline = make()
        ''',
        "knots/slow.py": "def splice(a, b): pass",
        "knots/lazy.py": "def __getattr__(name): pass",
        "knots/_native.pyi": "def measure(rope: object) -> float: ...",
        "knots/bowline.py": '''
            from typing import overload
            import rope.base
            class Bowline(rope.base.Rope):
                """A fixed loop."""
                @overload
                def tie(self, turns: int) -> None: ...
                @overload
                def tie(self, turns: str) -> str: ...
                @logged
                def tie(
                    self,  # why
                    turns,
                ):
                    r"""Ties \\it."""
                    return turns
                def untie(self): pass
            def bowline(): pass
        ''',
    },
    metadata="Project-URL: Documentation, https://knots.example/docs\n\n[![ci](a)](b)\n# Knots\nTies them.",
)
APP = """
    import knots as k
    from knots import Bowline, splice as join
    def moor(line: Bowline, other):
        line.tie(1)
        other.tie(2)
        k.Bowline.tie(line, 3)
        join(line, other)
        Own().tie()
    class Own:
        def tie(self): pass
    class Mooring(Bowline): pass
"""


@pytest.fixture
def server(serve):
    return serve({"app.py": APP} | ROPE | KNOTS)


def test_a_definition_is_whole(server):
    assert definition(server, "Bowline.tie") == {
        "name": "Bowline.tie",
        "kind": "method",
        "package": "Sailors-Knots",
        "version": "1.4",
        "documentation": "https://knots.example/docs",
        "file": f"{SITE}/knots/bowline.py",
        "line": 10,
        "endLine": 15,
        "signature": "def tie(self, turns)",
        "overloads": ["def tie(self, turns: int) -> None", "def tie(self, turns: str) -> str"],
        "doc": "Ties \\it.",
    }
    bowline = definition(server, "Bowline")
    assert (bowline["doc"], bowline["members"]) == ("A fixed loop.", ["tie", "untie", "length", "cut"])
    assert bowline["constructor"] == "def __init__(self, metres: float)"
    assert definition(server, "Bowline.tie", body=True)["body"].startswith("    @logged\n    def tie(")
    assert definition(server, "Bowline.length")["doc"] == "In metres."
    assert definition(server, "knots")["doc"] == "All about knots."


def test_names_are_followed(server):
    expected = {
        "knots.Bowline.cut": "rope-kit 2.0 base.py:7",
        "Mooring.cut": "rope-kit 2.0 base.py:7",
        "rope.Rope": "rope-kit 2.0 base.py:3",
        "k.Loop.untie": "Sailors-Knots 1.4 bowline.py:16",
        "Loop.untie": "Sailors-Knots 1.4 bowline.py:16",
        "knots.usual.untie": "Sailors-Knots 1.4 bowline.py:16",
        "knots.bowline": "Sailors-Knots 1.4 bowline.py:17",
        "knots.bowline.Bowline": "Sailors-Knots 1.4 bowline.py:3",
        "join": "Sailors-Knots 1.4 slow.py:1",
        "knots.measure": "Sailors-Knots 1.4 _native.pyi:1",
    }
    assert {name: place(server, name) for name in expected} == expected


def test_a_near_miss_names_the_version_and_what_it_has(server):
    reply = server.call("find_symbol", name="Bowline.unty").data
    assert reply["note"] == "Bowline has no unty in Sailors-Knots 1.4, the installed version."
    assert (reply["definitionCount"], reply["version"], reply["suggestions"][0]) == (0, "1.4", "untie")
    assert server.call("find_symbol", name="Mooring.mooor").data["suggestions"][0] == "moor"
    assert "could still come from json.JSONEncoder" in note(server, "rope.Coil.encode")
    assert "made at run time" in note(server, "knots.lazy.anything")
    assert "which cannot be read" in note(server, "knots.getcwd.x")


def test_references_are_the_projects_own_uses(server):
    assert uses(server, "Bowline.tie") == [(4, True), (6, True), (5, False)]
    assert uses(server, "knots.splice") == [(2, True), (7, True)]


def test_stubs_give_the_types_and_the_source_the_doc(serve):
    source = distribution("PyTide", "3", {"tide.py": 'def height(at):\n    "How high."'})
    stubs = distribution("types-PyTide", "3.1", {"tide-stubs/__init__.pyi": "def height(at: float) -> float: ..."})
    server = serve({"app.py": "import tide"} | source | stubs)
    found = definition(server, "tide.height")
    assert (found["package"], found["doc"]) == ("PyTide", "How high.")
    assert (found["signature"], found["file"]) == ("def height(at: float) -> float", f"{SITE}/tide.py")
    assert "def height" in server.call("get_repo_map", package="pytide").text


def test_the_definition_that_runs_is_the_one_found(serve):
    package = {
        "tide/__init__.py": "from .ports import *\n_LAZY = ['Table']\nsys.modules[__name__] = Lazy()",
        "tide/tables.py": "class Table: pass",
        "tide/ports.py": """
            if sys.version_info >= (3, 13):
                def newer(): pass
                def both(): pass
            else:
                def both(): pass
            class PortType:
                def open(self): pass
            class Port(PortType[int]):
                if TYPE_CHECKING:
                    def open(self) -> Port: ...
        """,
    }
    server = serve({"app.py": "import tide"} | distribution("tide", "3", package))
    expected = {
        "tide.Table": "tide 3 tables.py:1",
        "tide.both": "tide 3 ports.py:5",
        "tide.Port.open": "tide 3 ports.py:7",
    }
    assert {name: place(server, name) for name in expected} == expected
    assert "has no newer" in note(server, "tide.newer")


def test_distributions_that_share_a_folder_keep_their_versions(serve):
    files = distribution("sea-a", "1", {"sea/a.py": "A = 1"}) | distribution("sea-b", "2", {"sea/b.py": "B = 1"})
    server = serve({"app.py": "import sea.a\nfrom sea import b"} | files)
    assert [place(server, name) for name in ("sea.a.A", "b.B")] == ["sea-a 1 a.py:1", "sea-b 2 b.py:1"]


@pytest.mark.parametrize("kept_by", ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "POETRY_VIRTUALENVS_PATH"])
def test_an_environment_may_be_kept_elsewhere(serve, project, tmp_path, monkeypatch, kept_by):
    digest = hashlib.sha256(os.path.normcase(project).encode()).digest()
    name = f"app-{base64.urlsafe_b64encode(digest).decode()[:8]}-py3.12"
    write(tmp_path, distribution("tide", "3", {"tide.py": "def height(): pass"}, f"envs/{name}/lib/p/site-packages"))
    monkeypatch.setenv(kept_by, str(tmp_path / "envs" / ("" if "POETRY" in kept_by else name)))
    assert place(serve({"app.py": "import tide", "pyproject.toml": ""}), "tide.height") == "tide 3 tide.py:1"


def test_the_servers_own_environment_is_not_taken_for_the_projects(serve, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert note(serve({"app.py": "import pydantic"}), "pydantic.BaseModel").endswith("or is not installed.")


def test_what_cannot_be_read_gets_a_plain_answer(serve, project):
    files = {
        "app.py": "import json, tide, knots",
        "requirements.txt": "Tide>=2\nknots",
        "A.java": "class A { Gson g; }",
    }
    server = serve(files)
    assert "declared as a dependency, but is not installed. No virtual environment" in note(server, "tide.height")
    write(project, distribution("knots", "1", {"__editable__.knots.pth": "/elsewhere"}))
    assert "but is not installed. Install it in" in note(server, "tide.height")
    assert "knots 1 is installed, but its files" in note(server, "knots.tie")
    assert "standard library" in note(server, "json.loads")
    assert "those of Java are not read" in note(server, "Gson.toJson")


def test_a_changed_file_is_read_again(server, project):
    assert definition(server, "join")["signature"] == "def splice(a, b)"
    write(project, {f"{SITE}/knots/slow.py": "def splice(a, c): pass"})
    assert definition(server, "join")["signature"] == "def splice(a, c)"


def test_the_map_and_the_search_take_a_package(server):
    drawn = server.call("get_repo_map", package="sailors_knots")
    assert drawn.text.startswith(f"Sailors-Knots 1.4 ({SITE}/knots/__init__.py)\n  def splice(a, b)\n")
    assert drawn.text.endswith("Modules: bowline, lazy, slow\n\nREADME:\n# Knots\nTies them.\n")
    assert "https://knots.example/docs" in drawn.notes
    assert "splice" not in server.call("get_repo_map", package="knots", focus=["bowl"]).text
    found = server.call("search_code", package="knots", pattern="def (un)?tie\\($", regex=True).data
    assert (found["package"], found["version"]) == ("Sailors-Knots", "1.4")
    assert [(match["file"], match["symbol"]) for match in found["matches"]] == [("knots/bowline.py", "Bowline.tie")]
    assert server.call("search_code", package="knots", pattern="def cut").data["matchCount"] == 0
    assert "No installed dependency is called nope" in server.refusal("search_code", package="nope", pattern="a")


def test_libraries_stay_out_of_the_project(server):
    definition(server, "Bowline.tie")
    assert server.call("build_project_graph").data["fileCount"] == 1
    assert "site-packages" not in server.call("get_repo_map").text
    assert "Bowline.untie" in server.refusal("plan_rename", name="Bowline.untie", newName="loosen")


def test_the_projects_own_definitions_have_a_doc_with_their_body(serve):
    files = {
        "a.py": '@cached\ndef first():\n    """In Python."""',
        "b.ts": "/**\n * In a script.\n */\nexport function second() {}",
        "c.go": "package c\n\n// In Go.\nfunc third() {}",
        "d.rs": "/// In Rust.\n#[inline]\nfn fourth() {}",
        "E.java": "class E {\n  /** In Java. */\n  @Deprecated\n  void fifth() {}\n"
        "  int a; /* no */\n  void sixth() {}\n}",
    }
    server = serve(files)
    docs = [
        definition(server, name, body=True).get("doc")
        for name in ["first", "second", "third", "fourth", "fifth", "sixth"]
    ]
    assert docs == ["In Python.", "In a script.", "In Go.", "In Rust.", "In Java.", None]
    assert "doc" not in definition(server, "first")


def test_a_large_package_is_cut_to_size(serve):
    functions = "".join(f"def function_{number}(first, second): pass\n" for number in range(300))
    methods = "".join(f"    def method_{number}(self): pass\n" for number in range(300))
    source = f'{functions}class Big:\n    """{"Words and more. " * 400}"""\n{methods}'
    shapes = """
        type Alias = int
        first = second = third
        left, right = 1, 2
        class Box:
            @property
            def lid(self) -> "Box": ...
            @lid.setter
            def lid(self, value): ...
    """
    server = serve({"app.py": "import big"} | distribution("big", "1", {"big.py": source, "shapes.py": shapes}))
    reply = server.call("find_symbol", name="big.Big", maxLength=2000)
    found = reply.data["definitions"][0]
    assert (len(reply.text) < 2000, found["memberCount"], found["doc"][-1]) == (True, 300, "…")
    drawn = server.call("get_repo_map", package="big", maxLength=1000)
    assert len(drawn.text) <= 1000
    assert "of 301 public names" in drawn.notes
    assert definition(server, "shapes")["members"] == ["Alias", "second", "first", "left", "right", "Box"]
    assert definition(server, "shapes.Box.lid.lid")["signature"] == '@property def lid(self) -> "Box"'


def test_a_library_is_not_said_to_lack_what_a_metaclass_or_the_project_makes(serve):
    orm = distribution("orm", "1", {"orm.py": "class Base(type): pass\nclass Model(metaclass=Base): pass"})
    models = "from orm import Model\nclass Book(Model):\n    fields = ['title']\n    due = make()"
    server = serve({"models.py": models} | orm)
    assert "made at run time" in note(server, "Book.objects.filter")
    for name in ("Book.title", "Book.due.year"):
        assert "The type's file has the word" in note(server, name)
