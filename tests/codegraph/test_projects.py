"""Choosing a project, slow builds, receipts, and the server as a process."""

import asyncio
import contextlib
import threading

import psutil
import pytest

from seqthink_codegraph.index import parser
from seqthink_codegraph.program import PROGRAM
from seqthink_common.cli.main import parse_command_line
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.server import service
from seqthink_common.server.dispatch import Dispatcher
from seqthink_common.server.service import Call, Connection
from seqthink_common.state.home import Home
from tests.codegraph.projects import empty, imports, relationships, write
from tests.harness import GENERATIONS

TWO = {"one/a.py": "import b", "one/b.py": "", "two/c.py": "word = 1"}


def test_the_last_build_is_the_current_project(serve, project):
    server = serve(TWO)
    built = server.call("build_project_graph", path="one").data
    assert (built["root"], built["fileCount"], built["edgeCount"]) == ((project / "one").as_posix(), 2, 1)
    assert imports(server, "a.py") == imports(server, "one/a.py") == ["b.py"]
    assert server.call("get_project_graph_summary", path="two").data["root"] == (project / "two").as_posix()
    assert server.call("search_code", pattern="word").data["matchCount"] == 0
    assert server.call("search_code", pattern="word", path="two").data["matches"][0]["file"] == "two/c.py"
    assert relationships(server, "two/c.py")["root"] == project.as_posix()
    assert "outside the project" in server.refusal(
        "get_file_relationships", filePath=str(project / "two/c.py"), path="one"
    )
    assert server.call("get_project_graph_summary").data["root"] == built["root"]


def test_each_client_has_its_own_current_project(project):
    write(project, TWO)

    async def file_counts():
        dispatcher = Dispatcher(PROGRAM, parse_command_line(PROGRAM, [])[0])
        calls = [Call(Connection(shares_server=True)) for _ in range(2)]
        await dispatcher.call("build_project_graph", {"path": "two"}, calls[0])
        replies = await asyncio.gather(*(dispatcher.call("get_project_graph_summary", {}, call) for call in calls))
        await dispatcher.close()
        return [reply.data["fileCount"] for reply in replies]

    assert asyncio.run(file_counts()) == [1, 3]


def test_a_folder_of_repositories_lists_them(serve, project):
    server = serve(TWO | empty("one/.git/HEAD group/three/.git/HEAD stray.py"))
    reply = server.call("build_project_graph").data
    assert (reply["repositories"], "fileCount" in reply) == (["group/three", "one"], False)
    assert "Give one of them as path: group/three, one" in server.refusal("get_repo_map")
    assert imports(server, "one/a.py") == ["b.py"]
    write(project, {"package.json": {}})
    assert server.call("build_project_graph").data["fileCount"] == 4


def test_a_path_that_is_no_folder_in_the_roots_is_refused(serve):
    server = serve(TWO)
    for path, expected in (("nope", "does not exist"), ("one/a.py", "is a file"), ("..", "outside the roots")):
        assert expected in server.refusal("build_project_graph", path=path)


def test_without_a_root_it_says_how_to_set_one(mount, home, monkeypatch):
    monkeypatch.chdir(home)
    assert "--root" in mount("codegraph").refusal("get_repo_map")


def test_a_slow_build_goes_on_and_can_be_asked_for_again(serve, monkeypatch):
    may_parse, parse, parsed = threading.Event(), parser._parse, []

    def held_back(job, key, source):
        may_parse.wait(30)
        parsed.append(source.path)
        return parse(job, key, source)

    monkeypatch.setattr(parser, "_parse", held_back)
    server = serve(TWO)
    with monkeypatch.context() as patch:
        patch.setattr(service, "_REPLY_SECONDS", service.CALL_SECONDS)
        assert server.call("build_project_graph", path="one").data["building"]
        assert "still being built" in server.refusal("get_repo_map")
    assert server.call("search_code", pattern="absent").data["matchCount"] == 0
    may_parse.set()
    assert imports(server, "a.py") == ["b.py"]
    assert sorted(parsed) == ["a.py", "b.py"]


@pytest.mark.parametrize(
    ("tool", "arguments", "outcome"),
    [
        ("get_project_graph_summary", {}, "3 files"),
        ("get_file_relationships", {"filePath": "a.py"}, "1 import, 0 importers"),
        ("search_code", {"pattern": "word"}, "1 line in 1 file"),
        ("find_symbol", {"name": "word"}, "1 definition"),
        ("get_impact", {"files": "b.py"}, "1 file affected, 0 test files"),
        ("get_repo_map", {}, "3 of 3 files"),
    ],
)
def test_every_query_has_a_receipt_for_the_tree_that_it_saw(serve, project, home, tool, arguments, outcome):
    reply = serve(TWO).call(tool, **arguments)
    with contextlib.closing(Ledger(Home.locate(home / "seqthink"))) as ledger:
        receipt = ledger.find(reply.notes.rpartition("receipt: ")[2] or reply.data["receipt"])
        assert (receipt.tool, receipt.outcome, receipt.tree) == (tool, outcome, project)
        assert receipt.matches.files.keys() <= TWO.keys()


@pytest.mark.parametrize("generation", GENERATIONS)
def test_as_a_process_it_reports_progress_runs_no_project_code_and_leaves_no_worker(spawn, project, generation):
    trap = "open('ran', 'w')\n"
    write(project, {f"m{number}.py": f"def f{number}(): pass" for number in range(70)})
    write(project, dict.fromkeys(["libcst.py", "setup.py", "conftest.py"], trap) | {"use.py": "from m1 import f1"})
    server = spawn("codegraph", generation=generation)
    server.request("tools/call", name="build_project_graph", arguments={}, _meta={"progressToken": 1})
    progress = [note["params"] for note in server.notifications if note["method"] == "notifications/progress"]
    assert progress[-1]["progress"] == progress[-1]["total"] == 74
    assert server.call("find_symbol", name="f1", references=True).data["resolvedCount"] == 1
    workers = psutil.Process(server.process.pid).children()
    assert workers
    assert server.stop() == 0
    assert not any(worker.is_running() for worker in workers)
    assert not (project / "ran").exists()
