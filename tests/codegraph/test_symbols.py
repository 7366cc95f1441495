import pytest

from seqthink_codegraph.index import parser
from seqthink_common.server import service
from tests.codegraph.languages.checks import marked, references
from tests.codegraph.projects import write


def test_definitions_have_signatures(serve):
    files = {
        "a.py": """
            class Parser(Base):  # why
                @cache
                def parse(
                    self,
                    text: str,
                ) -> Tree:
                    # how
                    pass
        """,
        "b.ts": "export const parse = (text: string): Tree => {\n}\n"
        "function Old() {}\nOld.prototype.parse = function (a) {}",
    }
    server = serve(files)
    assert [tuple(one.values()) for one in server.call("find_symbol", name="parse").data["definitions"]] == [
        ("parse", "function", "b.ts", 1, 2, "const parse = (text: string): Tree =>"),
        ("Parser.parse", "method", "a.py", 3, 8, "def parse(self, text: str) -> Tree"),
        ("Old.parse", "method", "b.ts", 4, 4, "Old.prototype.parse = function (a)"),
    ]
    assert server.call("find_symbol", name="Parser.parse()").data["definitionCount"] == 1
    assert server.call("find_symbol", name="parse", filePath="a.py").data["definitionCount"] == 1


def test_an_unknown_name_gets_suggestions(serve):
    reply = serve({"a.py": "def load_config(): pass"}).call("find_symbol", name="loadConfig").data
    assert (reply["definitionCount"], reply["suggestions"]) == (0, ["load_config"])


@pytest.mark.parametrize("name", [" ", ".", "a.", "def f"])
def test_what_is_no_name_is_refused(serve, name):
    assert "is not a name" in serve({"a.py": "def f(): pass"}).refusal("find_symbol", name=name, references=True)


def test_python_references(serve, project):
    files = {
        "p/core.py": """
            def area(x):
                return area(x - 1)  # yes
            def unrelated(): pass
        """,
        "p/__init__.py": "from .core import area as size  # yes",
        "p/star.py": "from .core import *",
        "other.py": "def area(): pass\narea()",
        "use.py": """
            import p, p.core
            import p.core as c
            from p import (
                size as s,  # yes
            )
            from p.star import area  # yes
            import other, numpy
            s(1)  # yes
            p.size(1)  # yes
            p.core.area(1)  # yes
            c.area(1)  # yes
            other.area(), numpy.area()
            call(area=1), "area"  # area
            def shadowed(area, c):
                area()
                c.area()  # maybe
            def late(x: "list[area]"):  # yes
                from other import area
                return area
            def literal(x: Literal["area"]): return [area for area in x]
            def lazy():
                from p.core import area as a  # yes
                return f"{a()}"  # yes
            make().area  # maybe
        """,
    }
    assert references(serve(files), "area", filePath="core.py") == marked(project)


def test_python_method_references(serve, project):
    source = """
        class Box:
            def open(self): pass
            reopen = open  # yes
            def use(self):
                self.open()  # yes
                open("file")
        class Door:
            def open(self):
                self.open()
        class Crate(Box):
            def use(self):
                self.open()  # yes
        Box.open(box)  # yes
        box.open()  # maybe
    """
    assert references(serve({"a.py": source}), "Box.open") == marked(project)


def test_a_package_may_export_a_function_named_like_its_module(serve, project):
    files = {
        "p/run.py": "def run(): pass",
        "p/__init__.py": "from .run import run  # yes",
        "use.py": "from p import run  # yes\nrun()  # yes",
    }
    assert references(serve(files), "run") == marked(project)


def test_a_star_import_leaves_out_what_is_not_exported(serve, project):
    files = {
        "a.py": "__all__ = ['g']\ndef f(): pass",
        "b.py": "from a import *\nfrom c import *\nf()  # maybe",
        "c.py": "from b import *",
    }
    assert references(serve(files), "f") == marked(project)


def test_javascript_references(serve, project):
    files = {
        "core.ts": """
            export function area(x) { return area(x - 1) } // yes
            export default area // yes
        """,
        "index.ts": "export { area as size } from './core' // yes\n"
        "export * from './core'\nexport * as ns from './core'",
        "other.ts": "export const area = 1\nuse(area)",
        "use.tsx": """
            import { size as s, ns } from './index' // yes
            import Main, * as core from './core' // yes
            import {
              area, // yes
            } from './index'
            s(1) // yes
            ns.area(1) // yes
            core.area(1) // yes
            const view = <Main /> // yes
            const short = { area } // yes
            let typed: typeof core.area // yes
            const key = { area: 1 }, text = "area" // area
            function parameter({ a: [area = 1] }) { return area }
            const arrow = area => area
            function hoisted() { if (a) { var area } return area }
            function block() { { let area; area } }
            function after() { { let area } return area } // yes
            for (const area of list) area
            try {} catch (area) { area }
            function generic<area>(a: area) {}
            thing.area // maybe
            const { area: taken } = thing // maybe
            async function late() {
              const { area: a } = await import('./core') // yes
              a() // yes
            }
            export { area as again } // yes
            const { size: top } = await import('./index') // yes
            top() // yes
        """,
        "old.cjs": """
            const { area } = require('./core') // yes
            const all = require('./index'), one = require('./core').area // yes
            all.size() // yes
            one() // yes
        """,
        "View.vue": "<script>import { area } from './core' // yes\n</script>\n<p>{{ area() }}</p> maybe",
    }
    assert references(serve(files), "area", filePath="core.ts") == marked(project)


def test_javascript_member_references(serve, project):
    source = """
        export class Box {
          open() {
            this.open() // yes
            const later = () => this.open() // yes
            function own() { this.open() } // maybe
          }
        }
        class Door { open = () => this.open() }
        namespace Box2 { export const open = 1; use(open) }
        Box.open // yes
    """
    server = serve({"a.ts": source})
    assert references(server, "Box.open") == marked(project)
    assert references(server, "Box2.open")[("a.ts", 9)]


def test_a_commonjs_module_may_be_the_function(serve, project):
    files = {
        "run.js": "module.exports = function run() {}",
        "use.js": "const go = require('./run') // yes\ngo() // yes",
    }
    assert references(serve(files), "run") == marked(project)


def test_a_file_path_finds_what_that_file_imports(serve):
    server = serve(
        {"a.py": "def f(): pass", "b.py": "def f(): pass", "use.py": "from b import f as g\nimport a\na.f()"}
    )
    assert [one["file"] for one in server.call("find_symbol", name="g", filePath="use.py").data["definitions"]] == [
        "b.py"
    ]
    assert [one["file"] for one in server.call("find_symbol", name="a.f").data["definitions"]] == ["a.py"]
    found = server.call("find_symbol", name="f", references=True).data["references"]
    assert [(one["line"], one["to"]) for one in found] == [(1, "b.py:1"), (3, "a.py:1")]


def test_what_parses_of_a_broken_file_is_resolved(serve, project):
    server = serve({"a.py": "def f(): pass\nf()  # yes", "b.py": "from a import f  # yes\nx = ) (\n"})
    assert references(server, "f") == marked(project)


def test_an_expression_deeper_than_the_call_stack_is_still_resolved(serve, project):
    deep = "f + " + "1+" * 2_000 + "1  # yes"
    server = serve({"a.py": "def f(): pass\nf()  # yes", "b.py": f"from a import f  # yes\n{deep}\n"})
    assert references(server, "f") == marked(project)


def test_a_file_that_takes_too_long_to_read_is_searched_by_name(serve, project, monkeypatch):
    long = "from a import f  # maybe\nf()  # maybe\n" + "print(1)\n" * 2000
    server = serve({"a.py": "def f(): pass\nf()  # yes", "b.py": long})
    server.call("find_symbol", name="f", body=True)
    monkeypatch.setattr(parser, "PARSE_SECONDS", 0)
    assert references(server, "f") == marked(project)
    assert server.call("find_symbol", name="f", references=True).data["onlySearchedByName"] == ["b.py"]


@pytest.mark.parametrize("most_bytes_read_whole", [0, 1_000_000])
def test_skimming_finds_the_same_references(serve, project, monkeypatch, most_bytes_read_whole):
    monkeypatch.setattr("seqthink_codegraph.queries.names.references._MOST_BYTES_READ_WHOLE", most_bytes_read_whole)
    use = """
        from a import Box  # yes

        def shadowed(Box):
            return Box

        def make() -> Box:  # yes
            return Box()  # yes

        class After: ...
    """
    template = '''
        from a import Box  # yes
        TEXT = """
        x = Box()

        class Inside: ...
        """
    '''
    server = serve({"a.py": "class Box: ...", "b.py": use, "c.py": template})
    assert references(server, "Box") == marked(project)


def test_when_time_runs_out_what_was_analysed_before_is_kept(serve, project, monkeypatch):
    server = serve({"a.py": "def f(): pass\nf()  # yes"})
    references(server, "f")
    monkeypatch.setattr(service, "_REPLY_SECONDS", service.CALL_SECONDS)
    write(project, {"b.py": "from a import f  # maybe"})
    assert references(server, "f") == marked(project)


@pytest.mark.parametrize(
    ("name", "kind", "line", "resolved"),
    [("api.get", "method", 2, 1), ("post", "method", 3, 1), ("Red", "variable", 5, 1), ("Store.save", "method", 6, 0)],
)
def test_members_of_objects_enums_and_interfaces_are_found(serve, name, kind, line, resolved):
    source = """
        export const api = {
          get() {},
          post: async () => 1,
        } as const
        export enum Colour { Red = 1, /* or */ Blue }
        export interface Store { save(): void }
    """
    uses = "import { api, Colour } from './a'\napi.get()\napi.post(Colour.Red)\nstore.save()"
    reply = serve({"a.ts": source, "b.ts": uses}).call("find_symbol", name=name, references=True).data
    assert [(one["kind"], one["line"]) for one in reply["definitions"]] == [(kind, line)]
    assert (reply["referenceCount"], reply["resolvedCount"]) == (1, resolved)


@pytest.mark.parametrize("name", ["shop.money.Money.add", "money.Money.add"])
def test_a_name_may_start_with_its_module(serve, name):
    server = serve(dict.fromkeys(["src/shop/money.py", "src/shop/old_money.py"], "class Money:\n  def add(self): ..."))
    assert [one["file"] for one in server.call("find_symbol", name=name).data["definitions"]] == ["src/shop/money.py"]


SHAPES = """
    class Base:
        def get(self):
            return 1
    class Child(Base): pass
    class Special(Child):
        @cache
        def get(self):
            return super().get()
    def use(one: Base, other: dict, unknown):
        one.get()
        other.get()
        unknown.get()
        Special().get()
"""


def test_a_method_has_its_relatives_and_body(serve):
    server = serve({"a.py": SHAPES})
    [inherited] = server.call("find_symbol", name="Child.get").data["definitions"]
    assert (inherited["name"], inherited["endLine"]) == ("Base.get", 3)
    assert inherited["overriddenBy"] == [{"name": "Special.get", "file": "a.py", "line": 7}]
    [special] = server.call("find_symbol", name="get", line=7, body=True).data["definitions"]
    assert special["overrides"] == [{"name": "Base.get", "file": "a.py", "line": 2}]
    assert special["body"] == "    @cache\n    def get(self):\n        return super().get()"
    assert "It is defined at a.py:2" in server.refusal("find_symbol", name="get", line=40)


def test_resolved_uses_come_before_calls_through_a_base_and_namesakes(serve):
    found = serve({"a.py": SHAPES}).call("find_symbol", name="Special.get", references=True).data["references"]
    assert [(one["line"], one["in"], one["resolved"], one.get("via")) for one in found] == [
        (13, "use", True, None),
        (10, "use", False, "Base.get"),
        (12, "use", False, None),
    ]


def test_a_long_body_says_what_is_left_out(serve):
    server = serve({"a.py": "def f():\n" + "    work()\n" * 2000})
    [found] = server.call("find_symbol", name="f", body=True).data["definitions"]
    assert f"Lines {found['body'].count(chr(10)) + 2}-2001 are not shown" in found["bodyCut"]


def test_python_receivers(serve, project):
    source = """
        import typing as t
        from collections.abc import Callable
        T = t.TypeVar("T")
        class A:
            def run(self) -> "A": pass
        class B:
            def run(self): pass
        class Box(t.Generic[T]):
            def __init__(self, item: T):
                self.item = item
                self.own = A()
            def each(self, visit: Callable[[T], None]): pass
        def use(box: Box[A], many: list[A], by_key: dict[str, A], maybe: t.Optional[A], either):
            box.item.run()  # yes
            box.own.run().run()  # yes
            Box(B()).item.run()
            box.each(lambda one: one.run())  # yes
            [one.run() for one in many]  # yes
            for key, value in by_key.items():
                value.run()  # yes
            maybe.run()  # yes
            if isinstance(either, A):
                either.run()  # yes
            either.run()  # maybe
    """
    assert references(serve({"a.py": source}), "A.run") == marked(project)


@pytest.mark.parametrize(
    ("annotation", "receiver"),
    [
        ('"Box"', "one"),
        ("'Box | None'", "one"),
        ('Optional["Box"]', "one"),
        ('"Optional[Box]"', "one"),
        ('list["Box"]', "one[0]"),
        ('"dict[str, Box]"', 'one["a"]'),
        ('Callable[[], "Box"]', "one()"),
        ("object", 'cast("Box", one)'),
    ],
)
def test_a_quoted_annotation_names_a_type(serve, project, annotation, receiver):
    source = f"""
        from typing import Callable, Optional, cast
        class Box:
            def open(self): ...
            def copy(self) -> "Box": ...
        def use(one: {annotation}):
            {receiver}.open()  # yes
            {receiver}.copy().open()  # yes
    """
    assert references(serve({"a.py": source}), "Box.open") == marked(project)


def test_typescript_receivers(serve, project):
    source = """
        export class A { run(): this { return this } }
        class B { run() {} }
        class Box<T> {
          constructor(public item: T, private own: A) { this.own.run() } // yes
          each(visit: (one: T) => void) {}
        }
        async function use(box: Box<A>, many: A[], later: Promise<A>, names: Map<string, B>, either) {
          box.item.run() // yes
          box.each(one => one.run()) // yes
          many.forEach(one => one?.run()) // yes
          for (const one of many) one.run() // yes
          const done = await later
          done.run() // yes
          names.get('a').run()
          use((either as A).run()) // yes
          either.run() // maybe
        }
    """
    assert references(serve({"a.ts": source}), "A.run") == marked(project)


def test_a_computed_list_of_exports_hides_nothing(serve, project):
    files = {
        "a.py": "def f(): pass\n__all__ = [n for n in dir() if not n.startswith('_')]",
        "b.py": "from a import *\nf()  # yes",
    }
    assert references(serve(files), "f") == marked(project)


def test_a_function_may_be_assigned_to_an_object(serve, project):
    files = {"a.js": "const app = {}\napp.listen = function () {}\napp.listen() // yes"}
    assert references(serve(files), "app.listen") == marked(project)
