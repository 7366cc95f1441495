from tests.codegraph.languages.checks import likely_tests, marked, overview, references, relatives, renamed_lines
from tests.codegraph.projects import imports, relationships, write

SHOP = {
    "go.work": "use (\n./app\n./lib\n)",
    "lib/go.mod": "module example.test/lib/v2",
    "lib/go-store/store.go": """
        package store
        type Saver interface { Save(key string) error }
        type Disk struct{ Path string }
        func Open() (*Disk, error) { return &Disk{Path: "a"}, nil }
    """,
    "lib/go-store/save.go": "package store\nfunc (d *Disk) Save(key string) error { return nil }",
    "lib/go-store/other.go": "package store\ntype Other struct{}\nfunc (Other) Save() {}",
    "lib/go-store/save_test.go": """
        package store_test
        import "example.test/lib/v2/go-store"
        func TestSave() { disk, _ := store.Open(); disk.Save("a") } // yes
    """,
    "lib/go-store/open_test.go": "package store\nfunc TestOpen() { Open() }",
    "app/go.mod": "module example.test/app\nrequire example.test/outside/log v1.0.0",
    "app/main.go": """
        package main
        import (
            "fmt"
            "example.test/lib/v2/go-store"
            "example.test/outside/log/level"
        )
        type Cached struct{ *store.Disk }
        type Copy store.Disk
        type List[T any] struct{ items []T }
        func (l List[U]) First() U { return l.items[0] }
        func main() {
            var cached Cached
            cached.Save("a") // yes
            for _, disk := range map[string]*store.Disk{} { disk.Save("a") } // yes
            List[store.Disk]{}.First().Save("a") // yes
            var saver store.Saver
            saver.Save("a") // maybe
            switch kind := saver.(type) {
            case *store.Disk:
                kind.Save("a") // yes
            case store.Other:
                kind.Save()
            }
            var printer fmt.Stringer
            printer.Save()
            level.Make().Save() // maybe
        }
    """,
}


def test_calls_follow_types(serve, project):
    assert references(serve(SHOP), "Disk.Save") == marked(project)


def test_an_edge_leads_to_the_file_that_declares_a_name(serve):
    server = serve(SHOP)
    assert imports(server, "open_test.go") == ["lib/go-store/store.go"]
    assert overview(server) == (["app/main.go"], ["example.test/outside/log"], None)


def test_a_type_implements_what_it_has_the_methods_of(serve):
    assert relatives(serve(SHOP), "Saver.Save", "overriddenBy") == ["Disk.Save"]


def test_the_tests_that_call_a_method_are_likely(serve):
    server = serve(SHOP)
    assert likely_tests(server, symbols=["Disk.Save"]) == ["lib/go-store/save_test.go"]
    assert server.call("get_impact", files=["save.go"]).data["testCount"] == 2


def test_a_rename_keeps_a_name_exported(serve):
    server = serve(SHOP)
    assert len(renamed_lines(server, "store.Open", "Connect")) == 3
    assert "would not be exported" in server.refusal("plan_rename", name="Open", newName="open")
    assert "clash" in server.refusal("plan_rename", name="Open", newName="Other")


def test_an_edit_moves_the_edges_of_other_files(serve, project):
    files = {
        "a.go": "package p\nfunc use() { create().Run() }",
        "make.go": "package p\nfunc create() One { return One{} }",
        "one.go": "package p\ntype One struct{}\nfunc (One) Run() {}",
        "two.go": "package p\ntype Two struct{}\nfunc (Two) Run() {}",
    }
    server = serve(files)
    assert imports(server, "a.go") == ["make.go", "one.go"]
    write(project, {"make.go": files["make.go"].replace("One", "Two")})
    assert imports(server, "a.go") == ["make.go", "two.go"]


def test_a_missing_package_of_the_module_is_a_gap(serve):
    server = serve({"go.mod": "module m.test/a", "a.go": 'package a\nimport "m.test/a/gone"'})
    assert relationships(server, "a.go")["unresolved"] == [{"line": 2, "module": "m.test/a/gone"}]


def test_types_from_named_results_repeated_constants_and_variadic_parameters(serve, project):
    source = """
        package a
        type Level int
        type Other int
        func (Level) Show() {}
        func (Other) Show() {}
        const (
            Low Level = iota
            High
        )
        func pair() (other Other, level Level) { return }
        func all(levels ...Level) {
            High.Show() // yes
            other, level := pair()
            other.Show()
            level.Show() // yes
            levels[0].Show() // yes
        }
    """
    assert references(serve({"a.go": source}), "Level.Show") == marked(project)
