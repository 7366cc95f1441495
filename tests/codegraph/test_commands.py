import json

import pytest

from seqthink_codegraph.index import workers
from seqthink_codegraph.program import PROGRAM
from seqthink_common.cli.main import execute, parse_command_line
from tests.codegraph.projects import posix_only, write

FILES = {
    "a.ts": "import './b'\nimport type { T } from './[id]'\nimport('./s.css')",
    "b.ts": "",
    "[id].ts": "",
    "s.css": "",
}


@pytest.fixture
def export(tmp_path, capsys):
    """Exports a folder that lies outside the roots."""

    def run(files, *words):
        write(tmp_path / "elsewhere", files)
        assert execute(PROGRAM, ["export", str(tmp_path / "elsewhere"), *words]) == 0
        return capsys.readouterr()

    return run


def test_json_has_every_file_and_every_kind_of_edge(export):
    printed = export(FILES)
    assert json.loads(printed.out) == {"[id].ts": [], "a.ts": ["[id].ts", "b.ts", "s.css"], "b.ts": []}
    assert printed.err == ""


def test_symbols_are_exported_with_their_resolved_uses(export):
    files = {
        "a.py": "class A:\n    def go(self): pass\nLIMIT = 1",
        "b.py": "from a import A as B\nB().go()\nunknown.go()",
        "add.h": "int add(int);\n#define TWICE(x) add(x)",
        "add.c": '#include "add.h"\nint add(int x) { return add(x); }',
    }
    exported = json.loads(export(files, "--format", "symbols").out)
    assert exported["edges"] == [["add.c", "add.h"], ["b.py", "a.py"]]
    assert exported["references"] == [
        {"name": "A", "file": "a.py", "line": 1, "kind": "type", "uses": [["b.py", 1], ["b.py", 2]]},
        {"name": "go", "file": "a.py", "line": 2, "kind": "method", "uses": [["b.py", 2]]},
        {"name": "add", "file": "add.c", "line": 2, "kind": "function", "uses": [["add.c", 2]]},
    ]


def test_drawings_dash_what_is_not_loaded_at_once(export):
    assert export(FILES, "--format", "mermaid").out.splitlines() == [
        "flowchart LR",
        *('  n0["#91;id#93;.ts"]', '  n1["a.ts"]', '  n2["b.ts"]', '  n3["s.css"]'),
        *("  n1 -.-> n0", "  n1 --> n2", "  n1 -.-> n3"),
    ]
    assert '  "a.ts" -> "[id].ts" [style=dashed];\n  "a.ts" -> "b.ts";\n' in export({}, "--format", "dot").out


@posix_only
def test_a_file_name_stays_text_in_a_drawing(export):
    assert '"a#34;#60;b#62;.py"' in export({'a"<b>.py': ""}, "--format", "mermaid").out
    assert r'"a\"<b>.py";' in export({}, "--format", "dot").out


def test_gaps_go_to_stderr(export):
    printed = export({"a.py": "from . import gone"})
    assert json.loads(printed.out) == {"a.py": []}
    assert '"unresolvedImports":1' in printed.err


def test_a_missing_folder_is_named(capsys):
    assert execute(PROGRAM, ["export", "nope"]) == 2
    assert "nope is not a folder" in capsys.readouterr().err


def faults():
    return [finding.topic for finding in PROGRAM.diagnose(parse_command_line(PROGRAM, [])[0]) if finding.fix]


def test_the_doctor_runs_the_parsers_and_opens_the_cache(home, monkeypatch):
    assert faults() == []
    write(home, {"seqthink/cache/outlines.db": "not a database" * 100})
    monkeypatch.setattr(workers, "_PREPARATION", "raise SystemExit")
    assert faults() == ["parsers", "parse cache"]
