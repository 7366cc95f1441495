"""Ways of writing a name that are easy to miss, or to take for another."""

import subprocess

import pytest

from tests.codegraph.languages.checks import likely_tests, marked, overview, references
from tests.codegraph.projects import imports

GO_MODULE = {"go.mod": "module example.test/shop"}
CARGO = {"Cargo.toml": '[package]\nname = "shop"'}

# The name to look up, and the files. A line that ends in `yes` is a resolved reference, and in `maybe` a match by name.
REFERENCES = {
    "C: a name that a macro wraps": (
        "size",
        {
            "ring.c": """
                #define NAMED(name) name ## _u8
                static int NAMED(size)(void);
                static int NAMED(table)[4];
                static int NAMED(size)(void) { return 8; }
                int HANDLER(room) {
                  return NAMED(size)() - NAMED(table)[0]; // yes
                }
            """
        },
    ),
    "C: the constants of a typedef's enum": (
        "FULL",
        {"a.c": "typedef enum { EMPTY, FULL } level;\nlevel top(void) { return FULL; } // yes"},
    ),
    "C: a field behind a typedef's own tag": (
        "node.weight",
        {
            "a.c": """
                typedef struct node { struct node *next; int weight; } node, *link;
                int second(link first) { return first->next->weight; } // yes
            """
        },
    ),
    "C: a field of a nameless union": (
        "Value.whole",
        {
            "a.c": """
                struct Value { union { struct { int whole; }; char *text; }; struct { int whole; } named; };
                int first(struct Value *value) { return value->whole; } // yes
                int second(struct Value *value) { return value->named.whole; }
            """
        },
    ),
    "C++: an array of a class that can be indexed": (
        "Text.size",
        {
            "a.cc": """
                struct Text { char operator[](int i); int size(); };
                int first(Text *texts) { return texts[0].size(); } // yes
                int second(Text text) { return text[0].size(); }
            """
        },
    ),
    "Rust: a function with the name of a module": (
        "table",
        CARGO
        | {
            "src/lib.rs": """
                mod table;
                use crate::table::{Row};
                use crate::table::*;
                pub fn table() {}
                fn run() { table() } // yes
            """,
            "src/table.rs": "pub struct Row;",
        },
    ),
    "Rust: the output of Index": (
        "Row.save",
        CARGO
        | {
            "src/lib.rs": """
                struct Row;
                impl Row { fn save(&self) {} }
                struct Sheet;
                impl std::ops::Add for Sheet { type Output = Sheet; }
                impl std::ops::Index<usize> for Sheet { type Output = Row; }
                fn run(sheet: Sheet) { sheet[0].save() } // yes
            """
        },
    ),
    "C: a function after a calling convention": (
        "open_door",
        {"a.c": "API size_t WINAPI\nopen_door(int a) { return a; }\nint f(void) { return open_door(1); } // yes"},
    ),
    "C#: members of extension blocks": (
        "Cart.Count",
        {
            "Cart.cs": """
                using System.Collections.Generic;
                public class Cart { public int Count() => 1; }
                public static class Extras {
                    extension(Cart cart) {
                        public Cart Twin => cart;
                        public int Doubled() => cart.Count() * 2; // yes
                    }
                    extension(Cart) { public static Cart Empty() => new(); }
                    extension<T>(IEnumerable<T> items) where T : class { public T Head() => default; }
                }
                public class Till {
                    int A(Cart cart) => cart.Twin.Count(); // yes
                    int B() => Cart.Empty().Count(); // yes
                    int C(List<Cart> carts) => carts.Head().Count(); // yes
                }
            """
        },
    ),
    "C#: a delegate's parameters, with or without `using System`": (
        "Row.Save",
        {
            "Row.cs": """
                using System;
                class Row { public void Save() {} }
                class Table {
                    void Each(Action<Row> action) {}
                    void Pairs(System.Action<int, Row> action) {}
                    async void Run(DbSet<Row> rows) {
                        Each(row => row.Save()); // yes
                        Pairs((index, row) => row.Save()); // yes
                        (await rows.Where(row => true).FirstAsync()).Save(); // yes
                    }
                }
            """
        },
    ),
    "C++: Qt's words, and newer syntax": (
        "Lamp.lit",
        {
            "lamp.cc": """
                import std;
                export class Lamp : public QObject {
                  Q_OBJECT
                 public slots:
                  void light(Options options = {});
                 signals:
                  void lit();
                };
                void Lamp::light(Options options) { emit lit(); } // yes
            """
        },
    ),
    "Go: aliases and methods with type parameters": (
        "Box.Save",
        GO_MODULE
        | {
            "a.go": """
                package shop
                type Box[T any] struct{}
                type Crate[T any] = Box[T]
                func (b Box[T]) Save[U any](other U) {}
                func run(crate Crate[int]) { crate.Save(1) } // yes
            """
        },
    ),
    "Java: statements before super, and imports of modules": (
        "Door.check",
        {
            "Door.java": """
                import module java.base;
                class Door extends Base {
                    static int check(String @Nullable ... names) { return 1; }
                    Door() {
                        int size = 1;
                        super(check("a")); // yes
                    }
                }
            """
        },
    ),
    "Python: an element of unknown type": (
        "Config.apply",
        {
            "a.py": """
                class Config:
                    def apply(self): ...
                configs = {"a": Config}
                configs["a"].apply()  # maybe
                for config in configs.values():
                    config.apply()  # maybe
                "text".apply()
            """
        },
    ),
    "Python: a lazy import": (
        "bake",
        {"oven.py": "def bake(): ...", "run.py": "lazy from oven import bake  # yes\nbake()  # yes"},
    ),
    "Rust: a safe foreign function": (
        "tick",
        CARGO | {"src/lib.rs": 'unsafe extern "C" { pub safe fn tick(); }\nfn run() { tick() } // yes'},
    ),
    "Go: new takes a value": (
        "Row.Save",
        GO_MODULE
        | {
            "a.go": """
                package shop
                type Row struct{}
                func (Row) Save() {}
                func load(id int) Row { return Row{} }
                func run() {
                    println(new("text"), new(1 + 2), new([]int))
                    new(load(1)).Save() // yes
                    new(Row{}).Save() // yes
                    new(Row).Save() // yes
                }
            """
        },
    ),
    "Python: defaults of type parameters": (
        "Row",
        {
            "box.py": """
                class Row: ...
                class Box[T = Row]: ...  # yes
                def first[T: object = Row, *Ts = *tuple[int], **P = [int]](items: list[T]) -> T: ...  # yes
                type Rows[K, V = dict[K, Row]] = list[V]  # yes
            """
        },
    ),
    "Python: what a fixture gives": (
        "Oven.heat",
        {
            "oven.py": "class Oven:\n    def heat(self): ...",
            "conftest.py": """
                from collections.abc import Iterator
                from pytest import fixture
                from oven import Oven
                @fixture
                def cold():
                    return Oven()
                @fixture(scope="session")
                def warm(cold) -> Iterator[Oven]:
                    cold.heat()  # yes
                    yield cold
            """,
            "test_oven.py": "def test_heat(warm):\n    warm.heat()  # yes",
        },
    ),
    "Rust: only a module with macro_use hands its macros on": (
        "shared.check",
        CARGO
        | {
            "src/lib.rs": """
                mod other;
                #[macro_use]
                mod shared { macro_rules! check { () => {} } }
            """,
            "src/other.rs": "fn run() { check!(); } // yes",
            "src/own.rs": "mod tests { macro_rules! check { () => {} } }",
        },
    ),
    "TypeScript: a function that a hook hands out": (
        "dim",
        {
            "lamp.ts": """
                export function useLamp() {
                  const dim = () => {}
                  return { dim } // yes
                }
            """,
            "switch.ts": """
                import { useLamp } from './lamp'
                export function Switch() {
                  const { dim } = useLamp() // yes
                  dim() // yes
                }
                useLamp().dim() // yes
                const { dim: lower } = useLamp() // yes
                use({ dim: 1 }.dim)
            """,
        },
    ),
}

# The name to rename, and the files. OLD is the name where it must change, and KEEP where it must stay.
RENAMES = {
    "C: a tag and its typedef": (
        "node",
        {"a.c": "typedef struct OLD { struct OLD *next; } OLD;\nOLD first;\n"},
    ),
    "Go: an embedded type": (
        "Clock",
        GO_MODULE
        | {
            "time/clock.go": "package time\ntype OLD[T any] struct{ Zone T }\n",
            "job.go": 'package shop\nimport "example.test/shop/time"\ntype Job struct{ *time.OLD[int] }\n'
            "type Plain struct{ Job }\nfunc zone(p Plain) int { return p.OLD.Zone + Job{OLD: nil}.OLD.Zone }\n",
        },
    ),
    "Python: a fixture": (
        "oven",
        {
            "conftest.py": "import pytest\n@pytest.fixture\ndef OLD(): ...\n@pytest.fixture\ndef tray(OLD):\n"
            "    return OLD\n",
            "deep/test_a.py": "import pytest\nclass TestA:\n    def test_a(self, OLD, tmp_path):\n"
            "        assert OLD\n@pytest.mark.usefixtures('tray', 'OLD')\ndef test_b(request):\n"
            "    request.getfixturevalue('OLD')\ndef helper(KEEP): ...\n",
        },
    ),
    "Rust: a constant in format strings": (
        "WIDTH",
        CARGO
        | {
            "src/main.rs": 'const OLD: usize = 3;\nfn main() {\n    println!("{OLD} {OLD:?} {0:>OLD$}", 1);\n'
            '    assert_eq!(1, 2, r#"at most {OLD}"#);\n    write!(out, "{}", format!("{OLD}"));\n}\n'
        },
    ),
    "Rust: a field in a derive's format string": (
        "Failure.Late.secs",
        CARGO
        | {
            "src/lib.rs": '#[derive(Error)]\npub enum Failure {\n    #[error("late by {OLD:>4}")]\n'
            '    Late { OLD: u8 },\n    #[error("early by {KEEP}")]\n    Early { KEEP: u8 },\n}\n'
        },
    ),
    "TypeScript: a quoted member of an enum": (
        "Role.keeper",
        {"a.ts": "export enum Role { 'OLD' = 1, \"guest\" }\nexport const all = [Role.OLD, Role['OLD']]\n"},
    ),
    "TypeScript: a quoted member of a class": (
        "Door.open",
        {"a.ts": "class Door { 'OLD' = () => 1 }\nnew Door().OLD()\nnew Door()[\"OLD\"]()\n"},
    ),
}


@pytest.mark.parametrize(("name", "files"), REFERENCES.values(), ids=REFERENCES)
def test_references(name, files, serve, project):
    server = serve(files)
    assert references(server, name) == marked(project)
    assert overview(server)[2] is None  # Every file parsed.


@pytest.mark.parametrize(("name", "files"), RENAMES.values(), ids=RENAMES)
def test_renames(name, files, serve, project):
    old, new = name.rpartition(".")[2], "Fresh"
    server = serve({path: text.replace("OLD", old).replace("KEEP", old) for path, text in files.items()})
    plan = server.call("plan_rename", name=name, newName=new).data
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], cwd=project, input=plan["diff"].encode(), check=True)
    for path, text in files.items():
        assert (project / path).read_text(encoding="utf-8") == text.replace("OLD", new).replace("KEEP", old)
    assert plan["uncertain"] == []


def test_only_a_format_string_captures_a_name(serve, project):
    source = """
        const LIMIT: usize = 3;
        fn main() {
            println!("{{LIMIT}} {}", "{LIMIT}");
            assert_eq!(text, "{LIMIT}");
            println!("{LIMIT}", LIMIT = 4);
            say!("{LIMIT}"); // maybe
            log::warn!("{LIMIT}"); // yes
        }
    """
    found = references(serve(CARGO | {"src/main.rs": source}), "LIMIT")
    found.pop(("src/main.rs", 5), None)  # The argument's own name is read as an assignment.
    assert found == marked(project)


def test_a_test_gets_the_nearest_fixture(serve, project):
    fixture = "import pytest\n@pytest.fixture\ndef oven(): ..."
    files = {
        "conftest.py": fixture,
        "test_top.py": """
            import pytest
            def test_a(oven): ...  # yes
            @pytest.mark.parametrize("heat, oven", [(1, 2)])
            def test_b(heat, oven): ...
            def test_c(oven=None): ...
            class TestOwn:
                @pytest.fixture
                def oven(self, oven): ...  # yes
                def test_d(self, oven): ...
        """,
        "deep/conftest.py": fixture,
        "deep/test_deep.py": "def test_a(oven): ...",
    }
    assert references(serve(files), "oven", filePath="conftest.py") == marked(project)


def test_a_plugins_fixture_leads_to_its_tests(serve):
    files = {
        "kit/ovens.py": "import pytest\n@pytest.fixture\ndef oven(): ...\n@pytest.fixture\ndef tray(): ...",
        "conftest.py": "pytest_plugins = ['kit.ovens']",
        "test_oven.py": "def test_a(oven): ...",
        "test_tray.py": "def test_a(tray): ...",
    }
    assert likely_tests(serve(files), symbols=["oven"]) == ["test_oven.py"]


@pytest.mark.parametrize(
    "members",
    [
        "Valve() {}\n bool Open(int turns);",
        "bool Open(int turns);",
        "int Turns() const;\n bool Open(int turns) { return true; }",
        "virtual bool Open(int turns) = 0;",
        "union { int a; };\n protected:\n bool Open(int turns);",
    ],
)
def test_a_header_of_structs_is_cpp(members, serve, project):
    files = {
        "valve.h": f"struct Valve {{\n {members}\n}};",
        "main.cc": '#include "valve.h"\nbool f(Valve valve) { return valve.Open(2); } // yes',
    }
    server = serve(files)
    assert references(server, "Valve.Open") == marked(project)
    assert overview(server)[2] is None


@pytest.mark.parametrize(
    ("condition", "lines"),
    [
        ("#ifdef HAVE_POLL", [2, 4]),
        ("#if !defined(NO_POLL)", [2, 4]),
        ("#if LEVEL > 0", [2, 4]),
        ("#if defined(_WIN32) && defined(HAVE_POLL)", [4]),
        ("#if defined(__linux__) || HAVE_POLL", [2]),
        ("#if 0", [4]),
    ],
)
@pytest.mark.parametrize("storage", ["static ", ""])
def test_a_call_means_every_body_that_cannot_be_ruled_out(condition, lines, storage, serve):
    body = f"{storage}int idle(void) {{ return 1; }}"
    server = serve({"a.c": f"{condition}\n{body}\n#else\n{body}\n#endif\nint run(void) {{ return idle(); }}"})
    [run] = server.call("find_symbol", name="run", calls=1).data["definitions"]
    assert sorted(called["line"] for called in run["calls"]) == lines


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.ts", "import { mixin } from 'kit'\nclass Door extends mixin('a') { admit() {} }"),
        ("a.ts", "import * as kit from 'kit'\nclass A extends kit.mix(Object) {}\nclass Door extends A { admit() {} }"),
        ("a.js", "const locked = (Base) => class extends Base {}\nclass Door extends locked(Gate) { admit() {} }"),
        ("a.py", "from kit import make_base\nclass Door(make_base('a')):\n    def admit(self): ..."),
    ],
)
def test_an_unknown_base_may_call_a_method(path, source, serve):
    plan = serve({path: source}).call("plan_rename", name="Door.admit", newName="allow").data
    assert [place["line"] for place in plan["uncertain"]] == [source.count("\n") + 1]


@pytest.mark.parametrize(
    "start",
    [
        "fork('./jobs/mail')",
        "fork(require.resolve('./jobs/mail'))",
        "fork(path.join(__dirname, 'jobs', 'mail'))",
        "fork(`${__dirname}/jobs/mail`)",
        "const job = require.resolve('./jobs/mail'); new Worker(job)",
        "spawn(process.execPath, ['./jobs/mail.js'])",
    ],
)
def test_a_started_program_needs_no_ending(start, serve):
    files = {"pool.js": f"{start}\nserve(path.join(__dirname, 'public'))", "jobs/mail.js": "", "public/index.js": ""}
    assert imports(serve(files), "pool.js") == ["jobs/mail.js"]
