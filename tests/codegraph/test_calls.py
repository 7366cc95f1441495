import pytest

APP = {
    "api.ts": """
        import { Service } from './service'
        export function login(service: Service) {
          service.check()
          return service.check()
        }
    """,
    "service.ts": """
        import { Store } from './store'
        export class Service {
          constructor(private store: Store) {}
          check() { log(); return this.store.load() }
        }
        function log() { console.log(1) }
    """,
    "store.ts": "export interface Store { load(): string }",
    "sql.ts": """
        import { Store } from './store'
        export class SqlStore implements Store {
          load() { return query() }
        }
        function query() { return '' }
    """,
}


def calls(server, name, levels, **arguments):
    return server.call("find_symbol", name=name, calls=levels, **arguments).data["definitions"][0]


def outline(node):
    """The names in a tree, as nested lists."""
    names = []
    for child in [*node.get("calls", []), *node.get("implementations", [])]:
        names.append(child["name"])
        if outline(child):
            names.append(outline(child))
    return names


def test_calls_go_through_interfaces_to_the_depth_that_is_asked(serve):
    server = serve(APP)
    assert calls(server, "login", 1)["calls"] == [{"name": "Service.check", "file": "service.ts", "line": 4, "at": 3}]
    assert outline(calls(server, "login", 2)) == ["Service.check", ["log", "Store.load", ["SqlStore.load"]]]
    assert outline(calls(server, "login", 3)) == ["Service.check", ["log", "Store.load", ["SqlStore.load", ["query"]]]]
    assert outline(calls(server, "Store.load", 1)) == ["SqlStore.load", ["query"]]
    assert calls(server, "query", 1)["calls"] == []
    assert "calls" not in calls(server, "login", 0)


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a.py", "def g(): pass\nclass C:\n def __init__(s): g()\ndef f(x: C): C()", ["C", ["g"]]),
        ("a.py", "def g(): pass\ndef f(db=Depends(g)):\n def inner(): pass\n inner()", ["g"]),
        ("a.js", "const g = wrap(() => h())\nfunction h() {}\nconst f = wrap(async () => { g() })", ["g", ["h"]]),
        ("A.java", "class A { void f() { new B<A>(); } }\nclass B<T> { B() { g(); } void g() {} }", ["B", ["B.g"]]),
        (
            "a.go",
            "package a\ntype S interface{ G() }\ntype T struct{}\nfunc (T) G() {}\nfunc f(s S) { s.G() }",
            ["S.G", ["T.G"]],
        ),
    ],
)
def test_constructors_callbacks_and_wrapped_functions_are_followed(serve, path, source, expected):
    assert outline(calls(serve({path: source}), "f", 3)) == expected


def test_a_function_is_spelled_out_once(serve):
    tree = calls(serve({"a.py": "def f(): g(); h()\ndef g(): h(); f()\ndef h(): pass"}), "f", 9)
    assert outline(tree) == ["g", ["h", "f"], "h"]
    assert [child["seen"] for child in tree["calls"][0]["calls"]] == [True, True]


def test_a_call_that_may_be_the_projects_is_named(serve):
    tree = calls(serve({"a.py": "class A:\n def save(s): pass\ndef f(x): x.save(); x.save(); x.strip()"}), "f", 1)
    assert (tree["calls"], tree["unresolved"]) == ([], ["save"])


def test_a_tree_that_does_not_fit_keeps_its_upper_levels(serve):
    source = "def f(): g(); h()\ndef h(): pass\ndef g():\n" + "".join(f" k{number}()\n" for number in range(50))
    source += "".join(f"def k{number}(): pass\n" for number in range(50))
    reply = serve({"a.py": source}).call("find_symbol", name="f", calls=2, body=True, maxLength=1500)
    tree = reply.data["definitions"][0]
    assert [child["name"] for child in tree["calls"]] == ["g", "h"]
    assert "Level 2 is not complete" in tree["callsCut"]
    assert len(reply.text) <= 1500


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Book.objects.filter(id=1)", ["Book"]),
        ("select(Book); select(Book)", ["Book"]),
        ("model = Book", ["Book"]),
        ("Book(); Book.own(); book: Book = None", None),
    ],
)
def test_classes_that_a_library_works_on_are_named(serve, body, expected):
    source = f"from orm import Model, select\nclass Book(Model):\n def own(): pass\ndef f(): {body}"
    assert calls(serve({"a.py": source}), "f", 1).get("classes") == expected
