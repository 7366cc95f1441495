"""Effects that no import shows, work that is committed already, and how much of the answer comes first."""

import pytest

from tests.codegraph.projects import commit_all, git, pages, write


def affected(server, **arguments):
    return [item["file"] for item in server.call("get_impact", **arguments).data.get("affected", [])]


INTERFACES = {
    "TypeScript": {
        "store.ts": "export interface Store { load(): string; save(): void }",
        "sql.ts": "import { Store } from './store'\nexport class Sql implements Store { load() {}; save() {} }",
        "reader.ts": "import { Store } from './store'\nexport function read(s: Store) { s.load() }",
        "writer.ts": "import { Store } from './store'\nexport function write(s: Store) { s.save() }",
    },
    "Python": {
        "store.py": "class Store:\n def load(s): pass\n def save(s): pass",
        "sql.py": "import store\nclass Sql(store.Store):\n def load(s): pass",
        "reader.py": "from store import Store\ndef read(s: Store): s.load()",
        "other.py": "from store import Store\nclass Other(Store): pass\nOther().load()",
    },
    "Java": {
        "Store.java": "interface Store { void load(); }",
        "sql.java": "class Sql implements Store { public void load() {} }",
        "reader.java": "class Reader { void read(Store s) { s.load(); } }",
    },
    "Go": {
        "store.go": "package a\ntype Store interface{ load() }",
        "sql.go": "package a\ntype Sql struct{}\nfunc (Sql) load() {}",
        "reader.go": "package a\nfunc read(s Store) { s.load() }",
    },
}


@pytest.mark.parametrize("language", INTERFACES)
def test_an_implementation_affects_the_callers_of_its_interface(serve, language):
    files = INTERFACES[language]
    reader = next(path for path in files if path.startswith("reader"))
    assert affected(serve(files), symbols=["Sql.load"]) == [reader]


def test_what_an_injected_implementation_uses_reaches_the_callers_tests(serve):
    files = INTERFACES["Java"] | {
        "sql.java": "class Sql implements Store { public void load() { new Rows().fetch(); } }",
        "Rows.java": "class Rows { void fetch() {} }",
        "ReaderTest.java": "class ReaderTest { Reader reader; void test() { reader.read(null); } }",
    }
    reply = serve(files).call("get_impact", files=["Rows.java"]).data
    assert (reply["tests"], reply["likelyTestCount"]) == (["ReaderTest.java"], 1)
    chain = ["ReaderTest.java", "reader.java", "sql.java", "Rows.java"]
    assert reply["affected"][-1] == {"file": "ReaderTest.java", "depth": 3, "chain": chain, "implied": True}


@pytest.mark.parametrize(
    ("string", "changed", "is_affected"),
    [
        ("zoo.bell.Bell", "zoo/bell.py", True),
        ("zoo.bell:Bell", "zoo/bell.py", True),
        ("zoo.bell.Bell.ring", "zoo/bell.py", True),
        ("zoo.bell", "zoo/bell.py", True),
        ("zoo.keepers.hire", "zoo/keepers/__init__.py", True),
        ("zoo/bell.py", "zoo/bell.py", True),
        ("zoo/page.html", "templates/zoo/page.html", True),
        ("zoo/page.html", "templates/base.html", True),
        ("bell.volume", "zoo/bell.py", False),
    ],
)
def test_a_string_leads_to_what_it_names(serve, string, changed, is_affected):
    files = {
        "zoo/bell.py": "class Bell:\n def ring(self): pass",
        "zoo/keepers/__init__.py": "def hire(): pass",
        "templates/zoo/page.html": '{% extends "base.html" %}',
        "templates/base.html": "<html>",
        "loader.py": f"def start(): load('{string}')",
        "test_loader.py": "import loader\ndef test(): loader.start()",
    }
    reply = serve(files).call("get_impact", files=[changed]).data
    assert reply["likelyTestCount"] == reply["testCount"] == int(is_affected)


def test_a_test_that_only_says_a_name_comes_after_the_likely_ones(serve):
    files = {
        "mail.py": "def send(): pass",
        "commands/alerts.py": "import mail\nclass Command:\n def handle(self): mail.send()",
        "test_alerts.py": "def test(): call_command('alerts')",
        "test_mail.py": "import mail\ndef test(): mail.send()",
        "test_other.py": "def test(): call_command('purge')",
    }
    reply = serve(files).call("get_impact", files=["mail.py"]).data
    assert (reply["tests"], reply["likelyTestCount"]) == (["test_mail.py", "test_alerts.py"], 1)


def test_no_test_is_never_given_as_certain(serve):
    reply = serve({"a.py": "def f(): pass", "test_b.py": ""}).call("get_impact", files=["a.py"]).data
    assert "does not rule one out" in reply["note"]


def test_a_fixture_leads_to_its_users(serve):
    files = {
        "conftest.py": "import pytest\n@pytest.fixture\ndef oven(): pass\n@pytest.fixture\ndef bread(oven): pass",
        "test_bread.py": "def test(bread): pass",
        "test_salad.py": "def test(): pass",
    }
    assert affected(serve(files), symbols=["oven"]) == ["test_bread.py"]


@pytest.fixture
def branch(serve, project):
    """A branch that changed `net` and deleted a file, while its base went on."""
    price = "def net(x):\n    return x\n\ndef gross(x):\n    return x\n"
    server = serve({"price.py": price, "old.py": "", "user.py": "import old", "other.py": ""})
    commit_all(project)
    git(project, "branch", "-M", "main")
    git(project, "checkout", "-b", "topic")
    write(project, {"price.py": price.replace("return x", "return 2 * x", 1)})
    git(project, "rm", "old.py")
    git(project, "commit", "-am", "work")
    git(project, "checkout", "main")
    write(project, {"other.py": "moved = 1"})
    git(project, "commit", "-am", "elsewhere")
    git(project, "checkout", "topic")
    return server


def test_a_base_gives_the_branchs_own_changes(branch, project):
    assert "give base" in branch.call("get_impact").data["note"]
    assert "no changes in this project since topic" in branch.call("get_impact", base="topic").data["note"]
    write(project, {"new.py": ""})
    for base in ("main", "HEAD~1"):
        reply = branch.call("get_impact", base=base).data
        assert (reply["changed"], reply["symbols"]) == (["new.py", "old.py", "price.py"], ["net"])
    assert affected(branch, base="main", files=["old.py"]) == ["user.py"]
    assert branch.call("get_impact", base="main", files=["price.py"]).data["symbols"] == ["net"]


def test_a_base_without_shared_history_is_compared_whole(branch, project):
    git(project, "checkout", "--orphan", "apart")
    git(project, "commit", "-m", "apart")
    assert branch.call("get_impact", base="main").data["changed"] == ["old.py", "other.py", "price.py"]


def test_an_unknown_base_is_named(branch, project):
    assert "Did you mean main?" in branch.refusal("get_impact", base="mian")
    for base in ("--output=written", "a\0b"):
        assert "knows no branch or commit" in branch.refusal("get_impact", base=base)
    assert not (project / "written").exists()


def test_ten_affected_files_come_first_and_the_offset_leads_to_the_rest(serve):
    server = serve({"a.py": ""} | {f"m{number}.py": "import a" for number in range(30)})
    first, second = (reply.data for reply in pages(server, "get_impact", files=["a.py"]))
    assert (len(first["affected"]), first["totals"]["affected"]) == (10, 30)
    assert len({item["file"] for item in first["affected"] + second["affected"]}) == 30
    assert len(affected(server, files=["a.py"], maxLength=8000)) == 30


@pytest.mark.parametrize("fields", ["{\n age: number(),\n}", "{\n body: object({\n age: number(),\n }),\n}"])
def test_a_key_of_a_schema_matters_through_the_schema(serve, project, fields):
    files = {
        "model.ts": f"export const User = object({fields})\nexport function other() {{}}",
        "user.test.ts": "import { User } from './model'\ntest('it', () => User.parse({}))",
    }
    server = serve(files)
    commit_all(project)
    write(project, {"model.ts": files["model.ts"].replace("age", "years")})
    reply = server.call("get_impact").data
    assert (reply["tests"], reply["likelyTestCount"]) == (["user.test.ts"], 1)
