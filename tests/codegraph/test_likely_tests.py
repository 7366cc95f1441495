import pytest

from seqthink_codegraph.queries.impact import answer as impact
from tests.codegraph.projects import commit_all, pages, write

SHOP = {
    "shop/__init__.py": "from .money import Money, parse, round_up",
    "shop/money.py": """
        def round_up(x):
            return x

        def parse(text):
            return Money(round_up(text))

        class Money:
            def __init__(self, amount): pass
            def add(self, other):
                return other
            def visit_euro(self): pass
            def visit(self, kind): getattr(self, f"visit_{kind}")()
    """,
    "shop/report.py": "import shop\ndef report(): return shop.Money(1)",
    "tests/conftest.py": "import pytest, shop\n@pytest.fixture\ndef money(): return shop.Money(1)",
    "tests/test_add.py": "def test(money): money.add(1)",
    "tests/test_other.py": "import shop\ndef test(): set().add(1)",
    "tests/test_parse.py": "from shop import parse\ndef test(): parse('1').visit('euro')",
    "tests/test_round.py": "import shop\ndef test(): shop.round_up(1)",
}


def likely(reply):
    assert len(reply["tests"]) == reply["testCount"] == 4
    return [path.removeprefix("tests/test_").removesuffix(".py") for path in reply["tests"][: reply["likelyTestCount"]]]


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        ("round_up", ["round", "parse"]),
        ("Money.add", ["add"]),
        ("visit_euro", ["parse"]),
        ("__init__", ["parse", "add"]),
    ],
)
def test_the_tests_that_reach_a_symbol_come_first(serve, symbol, expected):
    assert likely(serve(SHOP).call("get_impact", symbols=[symbol]).data) == expected


def test_symbols_narrow_the_affected_files(serve):
    server = serve(SHOP)
    reply = server.call("get_impact", files=["money.py"], symbols=["parse"]).data
    assert [one["file"] for one in reply["affected"]] == ["shop/__init__.py", "tests/test_parse.py"]
    assert "is defined as absent" in server.refusal("get_impact", symbols=["absent"])


@pytest.mark.parametrize(
    ("old", "new", "symbols", "expected"),
    [
        ("return other", "return self", ["Money.add"], ["add"]),
        ("                return other\n", "", ["Money.add"], ["add"]),
    ],
)
def test_the_symbols_come_from_gits_diff(serve, project, old, new, symbols, expected):
    server = serve(SHOP)
    commit_all(project)
    write(project, {"shop/money.py": SHOP["shop/money.py"].replace(old, new)})
    reply = server.call("get_impact").data
    assert (reply["symbols"], likely(reply)) == (symbols, expected)


def test_a_removed_name_breaks_all_that_import_it(serve, project):
    server = serve(SHOP)
    commit_all(project)
    write(project, {"shop/money.py": SHOP["shop/money.py"].replace("def parse(", "def read(")})
    assert len(likely(server.call("get_impact").data)) == 4


def test_without_time_every_test_counts_as_likely(serve, monkeypatch):
    monkeypatch.setattr(impact, "_REACH_SECONDS", 0)
    reply = serve(SHOP).call("get_impact", symbols=["round_up"]).data
    assert (len(likely(reply)), likely(reply)[0]) == (4, "round")
    assert "all tests count as likely" in reply["note"]


def test_the_first_page_goes_to_the_tests(serve):
    server = serve({"a.py": "def f(): pass"} | {f"tests/test_{number}.py": "import a" for number in range(200)})
    replies = [reply.data for reply in pages(server, "get_impact", files=["a.py"])]
    assert len(replies[0]["tests"]) == 200
    assert len({one["file"] for reply in replies for one in reply.get("affected", [])}) == 200
