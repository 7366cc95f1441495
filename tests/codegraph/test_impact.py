import pytest

from seqthink_codegraph.languages import is_test
from tests.codegraph.projects import commit_all, empty, git, pages, write

CHAIN = {"a.py": "", "b.py": "import a", "c.py": "import b", "test_c.py": "import c", "test_other.py": ""}


def affected(server, **arguments):
    return [one["file"] for one in server.call("get_impact", **arguments).data.get("affected", [])]


def test_dependents_come_nearest_first_with_their_chains(serve):
    reply = serve(CHAIN | {"z.py": "import a, c"}).call("get_impact", files=["a.py"]).data
    assert reply["affected"] == [
        {"file": "b.py", "depth": 1, "chain": ["b.py", "a.py"]},
        {"file": "z.py", "depth": 1, "chain": ["z.py", "a.py"]},
        {"file": "c.py", "depth": 2, "chain": ["c.py", "b.py", "a.py"]},
        {"file": "test_c.py", "depth": 3, "chain": ["test_c.py", "c.py", "b.py", "a.py"]},
    ]
    assert (reply["changed"], reply["tests"], reply["affectedCount"]) == (["a.py"], ["test_c.py"], 4)


def test_a_depth_says_what_lies_beyond(serve):
    reply = serve(CHAIN).call("get_impact", files="a.py", depth=1).data
    assert (reply["affectedCount"], reply["testCount"], reply["beyondDepth"]) == (1, 0, 2)


def test_implied_files_count(serve):
    files = {"app.py": "import p.m", "user.ts": "import './lib'", "tests/test_a.py": ""}
    server = serve(files | empty("p/__init__.py p/m.py p/m.pyi tests/conftest.py tests/data.py lib.js lib.d.ts"))
    reply = server.call("get_impact", files=["p/__init__.py"], depth=1).data
    assert {"file": "app.py", "depth": 1, "chain": ["app.py", "p/__init__.py"], "implied": True} in reply["affected"]
    assert affected(server, files=["conftest.py"]) == ["tests/test_a.py"]
    assert "user.ts" in affected(server, files=["lib.js"])
    assert "app.py" in affected(server, files=["m.pyi"])


def test_folders_and_other_files_can_be_asked_about(serve):
    server = serve({"a.ts": "import './data/x.json'", "data/x.json": "{}", "data/y.csv": ""})
    reply = server.call("get_impact", files=["data"]).data
    assert [one["file"] for one in reply["affected"]] == ["a.ts"]
    assert reply["notGraphed"] == reply["changed"] == ["data/x.json", "data/y.csv"]


def test_with_no_files_it_asks_git(serve, project):
    server = serve({f"app/{path}": text for path, text in CHAIN.items()} | {"outside.py": ""})
    commit_all(project)
    assert "no uncommitted changes" in server.call("get_impact").data["note"]
    write(
        project, {"app/c.py": "import b\n", "app/new dir/tést_é.py": "", "outside.py": "1", "app/__pycache__/c.pyc": ""}
    )
    reply = server.call("get_impact", path="app").data
    assert (reply["changed"], reply["tests"]) == (["c.py", "new dir/tést_é.py"], ["test_c.py"])


def test_a_renamed_file_affects_those_that_import_its_old_name(serve, project):
    server = serve(CHAIN)
    commit_all(project)
    git(project, "mv", "a.py", "renamed.py")
    assert affected(server) == affected(server, files=["a.py"]) == ["b.py", "c.py", "test_c.py"]
    assert "There is no file never.py" in server.refusal("get_impact", files=["never.py"])


def test_without_git_it_says_to_name_the_files(serve, project, monkeypatch):
    server = serve(CHAIN)
    assert "not in a git repository" in server.refusal("get_impact")
    assert "There is no file never.py" in server.refusal("get_impact", files=["never.py"])
    write(project, {".git": "damaged"})
    assert "git status failed" in server.refusal("get_impact")
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in server.refusal("get_impact")


def test_a_long_chain_is_paged_and_abridged(serve):
    replies = pages(serve({f"m{n}.py": f"import m{n + 1}" for n in range(200)}), "get_impact", files=["m199.py"])
    assert all(len(reply.text) <= 8000 for reply in replies)
    found = [one for reply in replies for one in reply.data["affected"]]
    assert [one["depth"] for one in found] == list(range(1, 200))
    assert found[-1]["chain"][4:7] == ["m4.py", "… 190 more", "m195.py"]


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("test_a.py t/a_test.py app/tests.py a.test.ts a.spec.tsx test/a.js src/__tests__/x/a.ts test.js", True),
        ("test/utils/a.test.ts test/unit/router.js test/app.e2e-spec.ts", True),
        (
            "tests/conftest.py tests/helpers.py latest.py contest.ts test/fixtures/a.js tests/setup.ts test/a.d.ts",
            False,
        ),
        ("test/unit/helpers.js src/test-utils.tsx src/test-runner.ts tests/data.json", False),
    ],
)
def test_test_files_are_known_by_name(paths, expected):
    assert [path for path in paths.split() if is_test(path) != expected] == []
