"""Every hit of a name is a reference, is known to be something else, or is reported.

In the files, a line that must be reported ends in `<<`. Every other line must not be.
"""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqthink_codegraph.disk import sources
from seqthink_codegraph.queries.names.spellings import Spelling, Spellings
from seqthink_common.secrets import MASK
from tests.codegraph.projects import pages, write

TOTAL = {"lib.py": "def total(x): pass\ntotal(1)"}
LOAN = {"models.py": "class Loan:\n    due_on = None\nLoan.due_on"}
BOAT = {"Boat.java": "class Boat {\n  int homePort;\n  int getCrewSize() { return homePort + getCrewSize(); }\n}"}

CASES = {
    "templates": (
        "Cart.total",
        {
            "cart.py": "class Cart:\n    def total(self): self.total()",
            "cart.html": "{{ cart.total }}<<\n{{ cart.subtotal }} {{ total_due }}",
            "mail.txt": "Pay “${cart.total()}”<<",
        },
    ),
    "configs and scripts": (
        "total",
        TOTAL | {"jobs.yml": "total:<<\n  run: lib:total<<", "bin/tool": "#!/usr/bin/python\nfrom lib import total<<"},
    ),
    "strings": ("total", TOTAL | {"a.py": "eval('1 + total(2)')<<\n'{x.total}'.format(x=1)<<\nf(total=1)"}),
    "files that were not parsed": (
        "total",
        {"lib.js": "export function total() {}\ntotal()", "app.min.js": "a();" * 20_000 + "lib.total()<<"},
    ),
    "lookups and keywords": (
        "Loan.due_on",
        LOAN
        | {
            "jobs.py": "q.filter(due_on__lt=1)<<\nq.order_by('-loan__due_on')<<\nq.update(due_on=1)<<\n"
            "def plan(due_on): pass\nplan(due_on=1)\nq.filter(overdue_on=1)\n"
            "class Plan:\n    def __init__(self, due_on): pass\nPlan(due_on=1)",
            "forms.py": "class Form:\n    def clean_due_on(self): pass<<\nloan.get_due_on_display()<<",
        },
    ),
    "other cases": (
        "Loan.due_on",
        LOAN
        | {
            "app.env": "DUE_ON=1<<",
            "a.html": '<x-loan due-on="1"><<',
            "a.ts": "interface Loan { dueOn: string }<<\nreply.due_on<<\nconst dueOn = 1\nuse(dueOn)",
            "a.py": "DUE_ON = 1  # DueOn",
        },
    ),
    "accessors and query methods": (
        "Boat.homePort",
        BOAT
        | {
            "Use.java": "class Use {\n  void f(Boat a, Use b) {\n    a.setHomePort(1);<<\n    b.getHomePort();\n  }\n"
            "  int getHomePort() { return 0; }\n}",
            "Boats.java": "interface Boats {\n  Boat findByNameAndHomePortIn();<<\n  Boat findByHomePortal();\n}",
        },
    ),
    "a getter's property": ("Boat.getCrewSize", BOAT | {"a.jsp": "${boat.crewSize}<<", "a.kt": "val n = b.crewSize<<"}),
    "a library's objects": (
        "Loan.due_on",
        LOAN
        | {
            "a.py": "from sessions import current\nimport sessions, os\n"
            "current.due_on<<\nsessions.context.due_on<<\nsessions.due_on\nos.path.due_on"
        },
    ),
    "a library's wrapper": (
        "User.email",
        {
            "a.ts": "import { Draft, Other } from 'orm'\nclass User { email = ''; f() { this.email } }\n"
            "function f(a: Draft<User>, b: Other) {\n  a.email<<\n  b.email\n}\nsave({ email })<<"
        },
    ),
    "a setting": (
        "SITE",
        {
            "site.py": "SITE = 1\nprint(SITE)",
            "a.py": "from django.conf import settings\nsettings.SITE<<\noverride_settings(SITE=2)<<",
        },
    ),
    "a module that the build maps": (
        "total",
        {
            "src/money.ts": "export function total() {}\ntotal()",
            "a.ts": "import { total } from 'shared/money'<<",
            "b.ts": "import { total } from 'sums'",
            "c.ts": "import * as cash from 'shared/money'\ncash.total()<<",
            "a.test.ts": "jest.mock('./src/money', () => ({\n  total: jest.fn(),<<\n}))",
        },
    ),
    "a proxy": (
        "Cart.total",
        {
            "a.py": "import orm\nclass Cart:\n    def total(self): self.total()\n"
            "class Proxy:\n    def __getattr__(self, name): pass\nclass Row(orm.Model): pass\n"
            "Proxy().total()<<\nRow().total()"
        },
    ),
    "a field's JSON": (
        "Song.Title",
        {
            "a.go": 'package a\ntype Song struct {\n\tTitle string `xml:"title"`\n}\nvar t = Song{}.Title\n'
            'var data = `{"title": 1}`<<\nvar help = "the title of a song"'
        },
    ),
    "modules and lock files": (
        "total",
        {
            "total.ts": "export function total() {}",
            "a.ts": "import {\n  total,\n} from './total'\nconst total$ = 1\nuse(total$)",
            "package-lock.json": '{"total": 1}',
            "image.png": b"\0\0\0\0 total ",
            ".gitignore": "out",
            "out/a.txt": "total",
        },
    ),
}


@pytest.fixture(autouse=True)
def without_a_second_opinion(monkeypatch):
    """These tests are of our own rule, and starting libcst would take most of their time."""
    monkeypatch.setattr("seqthink_codegraph.queries.rename.answer._second_opinion", lambda *given: [])


def marked_lines(files):
    marked = set()
    for path, text in files.items():
        if isinstance(text, str):
            marked |= {(path, number) for number, line in enumerate(text.split("\n"), 1) if line.endswith("<<")}
    return marked


def without_marks(files):
    return {
        path: text if isinstance(text, bytes) else f"{text}\n".replace("<<\n", "\n") for path, text in files.items()
    }


def places(items):
    return [(item["file"], item["line"]) for item in items]


@pytest.mark.parametrize("case", CASES)
def test_what_the_graph_cannot_bind_is_reported_and_nothing_else(serve, case):
    name, files = CASES[case]
    server = serve(without_marks(files))
    found = server.call("find_symbol", name=name, references=True).data
    assert set(places(found.get("mentions", []))) == marked_lines(files)
    plan = server.call("plan_rename", name=name, newName="Fresh").data
    assert set(places(plan["uncertain"])) == marked_lines(files)


@pytest.mark.parametrize(
    ("name", "files"),
    [
        (
            "Cart.total",
            {"a.py": "class Cart:\n def total(s): s.total()", "test_a.py": "class Fake:\n def total(s): 1<<"},
        ),
        (
            "total",
            {"a.js": "function total() {}\ntotal()", "b.js": "total()<<\nwindow.total()<<\nglobalThis.total()<<"},
        ),
        ("A.start", {"a.py": "class A:\n def start(s): s.start()\nkinds = {'a': A}\nkinds[name].start()<<"}),
        ("A.start", {"a.py": "class A:\n def start(s): s.start()\nfor kind in sorted([A, B]): kind.start()<<"}),
        ("A.start", {"a.py": "class A:\n def start(s): s.start()\ndef f(a: object): a.start()<<"}),
        ("A.start", {"a.ts": "class A { start() { this.start() } }\nconst all = new Map()\nall.get(1).start()<<"}),
        ("A.start", {"a.ts": "class A { start() { this.start() } }\nfunction f(a: any) { a.start() }<<"}),
        ("A.start", {"a.ts": "class A { start() { this.start() } }\nfunction f(a: Readonly<A>) { a.start() }<<"}),
        ("A.Go", {"A.cs": "class A { public void Go() { Go(); } }\nclass B { void F(dynamic a) { a.Go(); } }<<"}),
        ("Tag.size", {"Tag.java": "@interface Tag { int size(); }", "A.java": "@Tag(size = 1) class A {}<<"}),
        (
            "node.next",
            {"a.c": "struct node { int next; } n;\nint f() { n.next; }\nint g() { AT(node, next); }<<"},
        ),
        ("P.size", {"lib.rs": "struct P { size: u8 }\nfn f(p: P) { p.size; }\nfn g() { make!(P with size => 1); }<<"}),
        (
            "total",
            {"a.vue": "<script setup>\nconst total = 1\nuse(total)\n</script>\n<template>{{ total }}</template><<"},
        ),
    ],
)
def test_a_line_that_needs_the_name_is_edited_or_uncertain(serve, name, files):
    plan = serve(without_marks(files)).call("plan_rename", name=name, newName="Fresh").data
    for path, line in marked_lines(files) - set(places(plan["uncertain"])):
        assert f"\n-{without_marks(files)[path].splitlines()[line - 1]}\n" in plan["diff"]


def test_a_name_that_is_put_together_is_uncertain(serve):
    files = {
        "forms.py": "class NoteForm: pass\nNoteForm()",
        "a.py": 'getattr(forms, f"{kind}Form")<<\nfind(kind + "Form")<<\nfind("Note%s" % part)<<\nf"{kind}orm"',
        "b.py": 'print(f"{kind}Form")',
    }
    plan = serve(without_marks(files)).call("plan_rename", name="NoteForm", newName="Fresh").data
    assert set(places(plan["uncertain"])) == marked_lines(files)


def test_comments_and_documentation_come_last(serve):
    files = {
        "README.md": "Call `total`.",
        "a.py": '"""The total."""\n# total\nprint("the total is due")\nthing.total()\nrun("total")',
        "z.html": "{{ total }}",
        "z.yml": "# total",
    }
    plan = serve(TOTAL | files).call("plan_rename", name="total", newName="fresh").data
    assert [(item["text"], item["reason"]) for item in plan["uncertain"]] == [
        ("thing.total()", "it may mean this, but its type is unknown"),
        ('run("total")', "in a string"),
        ("{{ total }}", "in a template, config or script that is not graphed"),
        ('print("the total is due")', "in a string"),
        ('"""The total."""', "in a comment"),
        ("# total", "in a comment"),
        ("# total", "in a comment"),
        ("Call `total`.", "in documentation"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "total: postgres://app:s3cr3tvalue@db/shop",
        "x" * 5000 + ' password="s3cr3tvalue" total ' + "y" * 5000,
        "-----BEGIN PRIVATE KEY-----\n" + "s3cr3tvalue" * 5 + "+total/AA\n-----END PRIVATE KEY-----",
    ],
    ids=["url", "long line", "key"],
)
def test_secrets_are_masked(serve, text):
    server = serve(TOTAL | {"settings.cfg": text})
    for reply in (
        server.call("find_symbol", name="total", references=True),
        server.call("plan_rename", name="total", newName="fresh"),
    ):
        assert "settings.cfg" in reply.text
        assert "s3cr3t" not in reply.text
    assert MASK in reply.text or "KEY" in text


def test_a_file_too_large_to_search_is_named(serve, monkeypatch):
    monkeypatch.setattr(sources, "LARGEST_SEARCHED_FILE", 1 << 20)
    server = serve(TOTAL | {"dump.sql": "select 1;\n" * 120_000})
    found = server.call("find_symbol", name="total", references=True).data
    assert found["notSearched"] == [{"file": "dump.sql", "reason": "larger than 1 MB"}]
    (doubt,) = server.call("plan_rename", name="total", newName="fresh").data["uncertain"]
    assert (doubt["file"], doubt["reason"]) == ("dump.sql", "not searched: larger than 1 MB")


def test_mentions_follow_edits_to_files_that_are_not_code(serve, project):
    server = serve(TOTAL | {"a.html": "nothing"})
    assert "mentions" not in server.call("find_symbol", name="total", references=True).data
    write(project, {"a.html": "\r\n{{ total }}\r\n".encode("utf-16")})
    found = server.call("find_symbol", name="total", references=True).data
    assert found["mentions"] == [{"file": "a.html", "line": 2, "text": "{{ total }}"}]


def test_references_get_the_first_pages(serve):
    server = serve({"lib.py": "def total(): pass\n" + "total()\n" * 40, "a.html": "{{ total }}\n" * 40})
    replies = [reply.data for reply in pages(server, "find_symbol", name="total", references=True, maxLength=2000)]
    assert (replies[0]["mentionCount"], len(replies[0]["mentions"])) == (40, 3)
    assert [item["line"] for reply in replies for item in reply.get("mentions", [])] == list(range(1, 41))


def test_a_cut_plan_still_shows_that_something_is_uncertain(serve):
    users = {f"m{number}.py": "from lib import total" for number in range(20)}
    server = serve(TOTAL | users | {"README.md": "total\n" * 20})
    replies = [reply.data for reply in pages(server, "plan_rename", name="total", newName="fresh", maxLength=1500)]
    assert (len(replies[0]["uncertain"]), replies[0]["totals"]["uncertain"]) == (1, 20)
    assert [item["line"] for reply in replies for item in reply["uncertain"]] == list(range(1, 21))


@pytest.mark.parametrize(
    ("files", "name", "reason"),
    [
        ({"commands/purge.py": "class Command: pass"}, "Command", "no code uses it"),
        (
            {"site/urls.py": "patterns = []\npatterns.append(1)", "manage.py": "configure('site.urls')"},
            "patterns",
            "a string names this file",
        ),
        (
            {"settings/base.py": "DEBUG = True", "settings/test.py": "from .base import *\nprint(DEBUG)"},
            "DEBUG",
            "setting",
        ),
        ({"a.py": "__version__ = '1'\nprint(__version__)"}, "__version__", "special name"),
        (
            {"a.py": "import web\nclass Mixin:\n def rows(s): s.rows()\nclass Page(Mixin, web.View): pass"},
            "Mixin.rows",
            "a library may look this member up",
        ),
    ],
)
def test_a_name_that_only_a_library_says_is_uncertain(serve, files, name, reason):
    (doubt,) = serve(files).call("plan_rename", name=name, newName="Fresh").data["uncertain"]
    assert reason in doubt["reason"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["due_on", "due", "_", "x", " ", ".", "$", "é", "\n", "DueOn", "__"])))
def test_every_whole_word_is_a_hit(pieces):
    text = "".join(pieces).encode()
    hits = Spellings("due_on", is_field=True).find(text)
    exact = [hit.start for hit in hits if hit.spelling is Spelling.EXACT]
    assert exact == [match.start() for match in re.finditer(rb"\bdue_on\b", text)]
