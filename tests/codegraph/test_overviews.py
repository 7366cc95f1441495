"""The summary, the map and one file's relationships."""

import os

import pytest

from tests.codegraph.projects import empty, pages, posix_only, relationships, write


def summary(server):
    return server.call("get_project_graph_summary").data


def test_the_summary_keeps_the_original_keys_and_adds_ours(serve, project):
    files = {
        "pyproject.toml": "[project.scripts]\ntool = 'p.cli:main'",
        "package.json": {"main": "dist/index.js", "bin": {"x": "bin/x.js"}},
        "p/cli.py": "import p.util, requests, os",
        "run.py": "import p.util, p.gone, requests\nif __name__ == '__main__': pass",
        "src/index.ts": "import 'react'\nimport './a'",
        **empty("p/util.py src/a.ts bin/x.js main.lua"),
    }
    reply = summary(serve(files))
    del reply["receipt"]
    assert reply == {
        "root": project.as_posix(),
        "fileCount": 6,
        "mostReferencedFiles": [{"file": "p/util.py", "referencedBy": 2}, {"file": "src/a.ts", "referencedBy": 1}],
        "edgeCount": 3,
        "languages": {"Python": 3, "TypeScript": 2, "JavaScript": 1},
        "entryPoints": ["p/cli.py", "bin/x.js", "src/index.ts", "run.py"],
        "externalPackages": {"requests": 2, "react": 1},
        "unresolvedShare": 0.25,
        "unresolved": [{"file": "run.py", "line": 1, "module": "p.gone"}],
        "gaps": {"unresolvedImports": 1, "languagesNotGraphed": {"Lua": 1}},
    }


def test_a_project_in_another_language_says_so(serve):
    server = serve({"main.zig": ""})
    reply = summary(server)
    assert (reply["fileCount"], reply["mostReferencedFiles"]) == (0, [])
    assert reply["gaps"] == {"languagesNotGraphed": {"Zig": 1}}
    assert "no file in a graphed language" in reply["note"]
    assert "not graphed" in relationships(server, "main.zig")["warning"]
    assert "Zig" in server.call("get_repo_map").notes


@pytest.mark.parametrize(
    ("back", "is_cycle"),
    [
        ("import { value } from './a'", True),
        ("export * from './a'", True),
        ("import type { T } from './a'", False),
        ("import { T } from './a'", False),
        ("import('./a')", False),
    ],
)
def test_only_run_time_imports_make_a_cycle(serve, back, is_cycle):
    files = {"a.ts": "import './b'\nexport type T = 1\nexport const value = 1", "b.ts": "import './c'", "c.ts": back}
    cycle = {"fileCount": 3, "chain": ["a.ts", "b.ts", "c.ts", "a.ts"]}
    assert summary(serve(files)).get("cycles") == ([cycle] if is_cycle else None)


def test_a_cycle_may_be_deeper_than_the_stack(serve):
    (cycle,) = summary(serve({f"m{n}.py": f"import m{(n + 1) % 1100}" for n in range(1100)}))["cycles"]
    assert cycle["fileCount"] == 1100


def test_files_and_configs_that_cannot_be_read_are_listed(serve):
    files = {
        "use.js": "import './huge'",
        "huge.js": "let a\n" * 400_000,
        "packed.js": "a();" * 20_000,
        "video.ts": b"G\0\0",
        "deep.js": "const " + "[" * 3000 + "a" + "]" * 3000 + " = b",
        "half.py": "x = 1\ndef (",
        "tsconfig.json": {"extends": ["./gone.json", "./loop.json"], "references": 7, "compilerOptions": {"paths": 1}},
        "loop.json": {"extends": "./loop"},
        "package.json": "{,}",
        "pyproject.toml": "[oops",
        "setup.cfg": "oops",
    }
    server = serve(files)
    reply = summary(server)
    assert {one["file"]: one["reason"] for one in reply["skipped"]} == {
        "huge.js": "larger than 2 MB",
        "packed.js": "minified",
        "video.ts": "binary",
        "deep.js": "nested too deeply",
    }
    assert reply["badlyParsed"] == [{"file": "half.py", "line": 2}]
    assert [one["file"] for one in reply["badConfigs"]] == [
        "loop.json",
        "package.json",
        "pyproject.toml",
        "setup.cfg",
        "tsconfig.json",
    ]
    huge = relationships(server, "huge.js")
    assert (huge["importedBy"], "skipped (larger than 2 MB)" in huge["warning"]) == (["use.js"], True)


@posix_only
def test_links_and_special_files_are_not_followed(serve, project):
    server = serve({"p/a.py": "", "p/a.ts": ""})
    (project / "p/loop").symlink_to(project)
    os.mkfifo(project / "pipe.py")
    os.mkfifo(project / "pipe.json")
    (project / "tsconfig.json").write_text('{"extends": "./pipe.json"}', encoding="utf-8")
    reply = summary(server)
    assert (reply["fileCount"], reply["badConfigs"]) == (2, [{"file": "pipe.json", "reason": "not a regular file"}])


def test_relationships_keep_the_original_keys_when_empty(serve):
    reply = relationships(serve({"a.py": ""}), "a.py")
    assert (reply["path"], reply["imports"], reply["importedBy"], reply["symbols"]) == ("a.py", [], [], [])


def test_long_lists_are_paged_together(serve):
    users = {f"user{number:03}.py": "import hub" for number in range(40)}
    server = serve(users | {"hub.py": "".join(f"def f{number}(): pass\n" for number in range(500))})
    replies = pages(server, "get_file_relationships", filePath="hub.py")
    assert all(len(reply.text) <= 8000 for reply in replies)
    assert replies[0].data["totals"] == {"importedBy": 40, "symbols": 500}
    assert [path for reply in replies for path in reply.data["importedBy"]] == list(users)
    assert [one["line"] for reply in replies for one in reply.data["symbols"]] == list(range(1, 501))
    assert len(relationships(server, "hub.py", maxLength=50_000)["symbols"]) == 500


def test_a_file_can_be_named_in_many_ways(serve, project):
    server = serve(empty("src/app/util.py src/app/myutil.py cafe\u0301.py"))
    for spelling in (
        "util.py",
        "app/util.py",
        "./src/app/util.py",
        r"src\app\util.py",
        str(project / "src/app/util.py"),
    ):
        assert relationships(server, spelling)["path"] == "src/app/util.py"
    assert relationships(server, "caf\xe9.py")["path"].startswith("caf")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("util.py", "fits 2 files. Name one: a/util.py, b/util.py."),
        ("b/utils.py", "Did you mean b/util.py, a/util.py?"),
        ("zzz.py", "There is no file zzz.py"),
        ("a", "is a folder. Name a file in it: a/util.py."),
        ("node_modules/x.js", "it is ignored"),
        ("../elsewhere.py", "outside the roots"),
        ("a\0b", "not a usable path"),
    ],
)
def test_a_path_that_fits_no_one_file_is_explained(serve, given, expected):
    server = serve(empty("a/util.py b/util.py node_modules/x.js"))
    assert expected in server.refusal("get_file_relationships", filePath=given)


SHOP = {
    "shop/__init__.py": "from .money import Money",
    "shop/money.py": "RATES = {\n 1: 2}\nclass Money:\n"
    "  def add(self, other): pass\n  def _round(self): pass\ndef _own(): pass",
    **{f"shop/page{number}.py": f"from shop import Money\ndef show{number}(request): pass" for number in range(30)},
    "mail/smtp.py": "def connect(host): pass",
    "mail/sender.py": "from mail.smtp import connect\nclass Sender:\n  def send_receipt(self): pass",
}


def test_the_map_starts_with_the_most_used_definitions(serve):
    server = serve(SHOP)
    whole = server.call("get_repo_map")
    assert whole.text.startswith(
        "shop/money.py\n  1: RATES = {…\n  3: class Money\n    4: def add(self, other)\nmail/smtp.py"
    )
    assert "34 of 34 files." in whole.notes
    short = server.call("get_repo_map", maxLength=200)
    assert "class Money" in short.text
    assert len(short.text) <= 200
    assert "Raise maxLength" in short.notes


@pytest.mark.parametrize("focus", ["mail/sender.py", "Sender", "Sender.send_receipt", ["sender.py", "qqq"]])
def test_a_focus_shows_its_files_and_their_neighbours(serve, focus):
    reply = serve(SHOP).call("get_repo_map", focus=focus)
    assert [line for line in reply.text.splitlines() if line[0] != " "] == ["mail/sender.py", "mail/smtp.py"]
    assert ("Nothing matches the focus qqq" in reply.notes) == ("qqq" in focus)


def test_a_focused_map_stops_when_the_matches_do(serve):
    server = serve(SHOP)
    reply = server.call("get_repo_map", focus="receipts")
    assert reply.text == "mail/sender.py\n  2: class Sender\n    3: def send_receipt(self)\n"
    assert "Raise maxLength" not in reply.notes
    nothing = server.call("get_repo_map", focus="qqq")
    assert nothing.text == "(no files)"
    assert "Nothing matches the focus qqq" in nothing.notes


@pytest.mark.parametrize("history", ["edited", "renamed", "deleted"])
def test_a_focus_does_not_depend_on_what_other_files_held_before(serve, project, monkeypatch, history):
    monkeypatch.setattr("seqthink_codegraph.index.words._MOST_HITS", 8)
    crowd = "".join(f"def f{number}(): 'retry'\n" for number in range(4))
    server = serve({"client.py": "def send(): 'we retry here when the server is slow to answer'"})
    for version in range(4):
        path = project / ("big.py" if history == "edited" else f"big{version}.py")
        path.write_text(f"{crowd}# {version}\n")
        assert "def send" in server.call("get_repo_map", focus="retry").text
        if history != "edited":
            path.unlink()
        if history == "deleted":
            assert "big" not in server.call("get_repo_map", focus="retry").text


def test_a_bug_report_leads_to_the_code_that_it_speaks_of(serve, project):
    files = {f"m{number}.py": "import base\ndef work(): pass" for number in range(8)}
    files |= {"base.py": "def start(): pass", "tests/test_a.py": "def test_expired_coupons(): 'coupon expired'"}
    server = serve(files | {"a.py": "def other(): pass\ndef _check(x):\n    raise CouponExpired"})
    report = 'Expired coupons are "accepted" (NEAR checkout*)\n\n' + "Steps: click. " * 500
    assert server.call("get_repo_map", focus=[report]).text.splitlines() == [
        "a.py",
        "  2: def _check(x)",
        "tests/test_a.py",
        "  1: def test_expired_coupons()",
    ]
    write(project, {"a.py": "", "m3.py": "coupon = 1"})
    assert server.call("get_repo_map", focus=[report]).text.startswith("m3.py")
