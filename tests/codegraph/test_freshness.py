import contextlib
import math
import os
import sqlite3
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqthink_codegraph.disk import sources
from seqthink_codegraph.index import project as project_module
from seqthink_codegraph.index.cache import OutlineCache
from seqthink_codegraph.index.projects import Projects
from seqthink_codegraph.index.workers import new_workers
from seqthink_codegraph.queries.impact.answer import impact
from seqthink_codegraph.queries.impact.changes import Change
from seqthink_codegraph.queries.overview.summary import summary
from seqthink_codegraph.queries.paging import Page
from seqthink_codegraph.symbols.model import Outline
from seqthink_common.files import trees
from seqthink_common.files.roots import Roots
from seqthink_common.state.home import Home
from tests.codegraph.projects import imports, write

PYTHON = ["", "import a", "import b", "from p import a, x", "from . import b", "import p.b\nx = 1", "def ("]
SCRIPT = ["", "import './a'", "import './b'", "import '@x/a'", "export * from 'lib'", "import '../a'"]
CONTENTS = {
    **dict.fromkeys(["a.py", "b.py", "p/__init__.py", "p/a.py", "p/b.py", "src/a.py"], PYTHON),
    **dict.fromkeys(["a.ts", "b.ts", "a.js", "p/a.ts", "p/index.ts", "src/a.ts"], SCRIPT),
    "tsconfig.json": ["{", {"extends": "./base.json"}, {"compilerOptions": {"paths": {"@x/*": ["p/*"]}}}],
    "base.json": [{"compilerOptions": {"paths": {"@x/*": [folder]}}} for folder in ("src/*", "./*")],
    "p/package.json": [{"name": "lib"}, {"name": "lib", "main": "a.js"}, {}],
    "requirements.txt": ["a", "b"],
    ".gitignore": ["", "p/", "base.json", "a.*"],
}
paths = st.sampled_from(list(CONTENTS))
edits = paths.flatmap(lambda path: st.tuples(st.just("write"), st.just(path), st.sampled_from(CONTENTS[path])))
changes = edits | st.tuples(st.just("delete"), paths) | st.tuples(st.just("rename"), paths, paths)
changes |= st.sampled_from([("rename", "p", "src"), ("rename", "src", "p")])


def apply(folder, action, path, argument=None):
    with contextlib.suppress(OSError):  # The file may not be there.
        if action == "write":
            write(folder, {path: argument})
        elif action == "delete":
            (folder / path).unlink()
        else:
            (folder / path).replace(folder / argument)


def answers(projects, folder):
    graph = projects.at(folder).refresh().result().graph
    return (
        graph.outlines,
        graph.links,
        summary(graph, Page()),
        impact(graph, Change(sorted(graph.files)[:2], {}), None, Page(), math.inf),
    )


@pytest.mark.parametrize("trusts_stamps_at_once", [False, True])
@settings(max_examples=40)
@given(
    st.tuples(*map(st.sampled_from, CONTENTS.values())), st.lists(st.lists(changes, min_size=1, max_size=2), max_size=6)
)
def test_any_series_of_changes_gives_the_graph_of_a_cold_build(trusts_stamps_at_once, start, rounds):
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder = Path(name).resolve() / "project"
        write(folder, dict(zip(CONTENTS, start, strict=True)))
        if trusts_stamps_at_once:  # As when changes are seconds apart. Each then gets a time of its own, below.
            patch.setattr(trees, "_CLOCK_TICK_NS", -(10**18))
        roots, home = Roots((folder,)), Home.locate(Path(name))
        with contextlib.closing(Projects(roots, home, new_workers())) as warm:
            answers(warm, folder)
            for number, round_of_changes in enumerate(rounds, 1):
                for change in round_of_changes:
                    apply(folder, *change)
                    touched = [folder / part for part in change[1:] if part in list(CONTENTS)] + [
                        folder / "p",
                        folder / "src",
                    ]
                    for path in filter(Path.exists, [folder, *touched] if trusts_stamps_at_once else []):
                        os.utime(path, ns=(number * 1000, number * 1000))
                with contextlib.closing(Projects(roots, home, new_workers())) as cold:
                    assert answers(warm, folder) == answers(cold, folder)


def test_an_edit_a_revert_a_new_file_and_a_rename_show_at_once(serve, project):
    server = serve({"m.py": "import a", "a.py": "", "b.py": ""})
    assert imports(server, "m.py") == ["a.py"]
    for text, expected in (("import b", ["b.py"]), ("import a", ["a.py"]), ("import c", [])):
        write(project, {"m.py": text})
        assert imports(server, "m.py") == expected
        assert server.call("search_code", pattern=text).data["matchCount"] == 1
    (project / "a.py").rename(project / "c.py")
    assert imports(server, "m.py") == ["c.py"]


def test_a_second_write_within_one_clock_tick_is_seen(serve, project, monkeypatch):
    monkeypatch.setattr(trees, "stamp_of", lambda status: (status.st_size, 2**62, 2**62))
    server = serve({"m.py": "import a", "a.py": "", "b.py": ""})
    for name in "ab":
        write(project, {"m.py": f"import {name}"})
        assert imports(server, "m.py") == [f"{name}.py"]
        assert server.call("search_code", pattern=f"import {name}").data["matchCount"] == 1


def test_only_what_changed_is_read_again(serve, project, monkeypatch):
    monkeypatch.setattr(project_module, "trusted_stamp", lambda stamp, seen_ns: stamp)
    server = serve({"a.py": "a = 1", "b.py": "b = 1"})
    server.call("build_project_graph")
    read, read_bytes = [], sources._read_bytes
    monkeypatch.setattr(sources, "_read_bytes", lambda path, limit: read.append(path) or read_bytes(path, limit))
    write(project, {"b.py": "b = 22"})
    assert server.call("build_project_graph").data["parsedCount"] == 1
    assert read == [str(project / "b.py")]


def test_parse_results_survive_a_restart_outside_the_project(serve, project):
    files = {"a.py": "from b import f as g\nclass C: pass", "b.py": "def f(): pass", "c.ts": "export * from './d'"}
    first = serve(files)
    assert first.call("build_project_graph").data["parsedCount"] == 3
    second = serve({}, "--receipts", "off")
    assert second.call("build_project_graph").data["parsedCount"] == 0
    assert second.call("get_repo_map").text == first.call("get_repo_map").text
    assert sorted(os.listdir(project)) == sorted(files)


def test_a_damaged_cache_costs_only_time(serve, home):
    write(home, {"seqthink/cache/outlines.db": "not a database" * 100})
    assert imports(serve({"a.py": "import b", "b.py": ""}), "a.py") == ["b.py"]


def test_the_cache_drops_what_was_used_longest_ago(tmp_path):
    with contextlib.closing(OutlineCache(Home.locate(tmp_path), kept_bytes=100_000)) as cache:
        cache.save(dict.fromkeys((b"old", b"used"), Outline().to_json()))
        with contextlib.closing(sqlite3.connect(cache.path)) as sql, sql:
            sql.execute("UPDATE outlines SET used_day = 0")
        assert cache.load([b"used"]) == {b"used": Outline().to_json()}
        for number in range(200):
            cache.save({b"%d" % number: Outline(skipped="x" * 1000).to_json()})
        assert len(cache.load([b"%d" % number for number in range(200)])) < 100
        assert cache.load([b"old", b"199"]).keys() == {b"199"}
