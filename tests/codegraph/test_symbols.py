import pytest

from seqthink_common.server import service
from tests.codegraph.projects import pages, write


def references(server, name, **arguments):
    """The lines that refer to a name, each with whether it is resolved."""
    replies = pages(server, "find_symbol", name=name, references=True, **arguments)
    return {
        (one["file"], one["line"]): one["resolved"] for reply in replies for one in reply.data.get("references", [])
    }


def marked(project):
    """The same, from the lines that end in a comment: `yes` for resolved, `maybe` for a match by name."""
    return {
        (path.relative_to(project).as_posix(), number): line.endswith("yes")
        for path in project.rglob("*.*")
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if line.endswith((" yes", " maybe"))
    }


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
        ("parse", "function", "b.ts", 1, "const parse = (text: string): Tree =>"),
        ("Parser.parse", "method", "a.py", 3, "def parse(self, text: str) -> Tree"),
        ("Old.parse", "method", "b.ts", 4, "Old.prototype.parse = function (a)"),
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
                self.open()  # maybe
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


@pytest.mark.parametrize("trouble", ["x = ) (", "f + " + "1+" * 20_000 + "1  # maybe"], ids=["syntax error", "crash"])
def test_a_file_that_libcst_cannot_take_is_searched_by_name(serve, project, trouble):
    server = serve({"a.py": "def f(): pass\nf()  # yes", "b.py": f"from a import f  # maybe\n{trouble}\n"})
    assert references(server, "f") == marked(project)
    assert server.call("find_symbol", name="f", references=True).data["onlySearchedByName"] == ["b.py"]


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
