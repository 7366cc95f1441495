from tests.codegraph.libraries.checks import definition, note, place, uses
from tests.codegraph.projects import write

KNOTS = {
    "doc.go": "// Package knots ties them.\npackage knots",
    "bowline.go": """
        package knots
        import "example.com/rope"
        // Bowline is a fixed loop.
        type Bowline struct {
            *rope.Rope
            Turns, size int
        }
        type Loop = Bowline
        const (
            Tight = iota
        )
    """,
    "tie.go": "package knots\n\n// Tie ties it.\nfunc (b *Bowline) Tie(turns int) error { return nil }",
    "tie_test.go": "package knots\nfunc (b *Bowline) OnlyInTests() {}",
    "hitch/hitch.go": "package hitch\ntype Hitch interface {\n\tSlip() bool\n}",
}
ROPE = {"rope.go": "package rope\ntype Rope struct{}\nfunc (r Rope) Cut() {}"}
MAIN = """
    package main
    import (
        "example.com/Sailor/knots/v2"
        h "example.com/Sailor/knots/v2/hitch"
    )
    func moor(line *knots.Bowline, post h.Hitch) {
        line.Tie(1)
    }
"""
GO_MOD = "module app\nrequire (\n\texample.com/Sailor/knots/v2 v2.1.0 // indirect\n\texample.com/rope v1.0.0\n)\n"


def below(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def test_the_module_cache_and_replacements(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("GOPATH", str(tmp_path / "go"))
    cache = tmp_path / "go/pkg/mod/example.com"
    write(cache, below("!sailor/knots/v2@v2.1.0", KNOTS) | below("fork@v1.5.0", ROPE))
    write(cache, {"!sailor/knots/v2@v2.2.0/new.go": "package knots\nfunc Newer() {}"})
    server = serve({"main.go": MAIN, "go.mod": GO_MOD + "replace example.com/rope => example.com/fork v1.5.0\n"})
    module = "example.com/Sailor/knots/v2 v2.1.0"
    expected = {
        "knots.Loop.Tie": f"{module} tie.go:4",
        "Bowline.Tie": f"{module} tie.go:4",
        "knots.Tight": f"{module} bowline.go:10",
        "h.Hitch.Slip": f"{module} hitch.go:3",
        "example.com/Sailor/knots/v2/hitch.Hitch": f"{module} hitch.go:2",
        "knots.Bowline.Cut": "example.com/rope v1.5.0 rope.go:3",
    }
    assert {name: place(server, name) for name in expected} == expected
    bowline = definition(server, "knots.Bowline")
    assert (bowline["signature"], bowline["doc"]) == ("type Bowline struct", "Bowline is a fixed loop.")
    assert bowline["members"] == ["Turns", "Tie", "Cut"]
    assert definition(server, "knots")["doc"] == "Package knots ties them."
    assert f"{module}, the installed version, has no Newer." in note(server, "knots.Newer")
    assert uses(server, "knots.Bowline.Tie") == [(7, True)]
    assert "type Bowline struct\n" in server.call("get_repo_map", package="knots").text


def test_vendor_and_what_is_not_downloaded(serve):
    server = serve({"main.go": MAIN, "go.mod": GO_MOD} | below("vendor/example.com/Sailor/knots/v2", KNOTS))
    reply = server.call("find_symbol", name="knots.Bowline.Tie").data
    assert reply["definitions"][0]["version"] == "v2.1.0"
    assert server.call("build_project_graph").data["fileCount"] == 1
    assert "example.com/rope v1.0.0 is required in go.mod, but is not downloaded" in note(server, "rope.Rope")


def test_a_replacement_may_be_a_folder_in_the_roots(serve):
    files = {"main.go": MAIN, "go.mod": GO_MOD + "replace example.com/rope v1.0.0 => ./.forks/rope\n"}
    server = serve(files | {".gitignore": ".forks"} | below(".forks/rope", ROPE))
    assert place(server, "rope.Rope.Cut") == "example.com/rope v1.0.0 rope.go:3"
    assert "has no package example.com/rope/more" in note(server, "example.com/rope/more.Rope")
