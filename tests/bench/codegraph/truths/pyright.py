"""Where a sample of definitions is used, by pyright: go-to-definition on every mention of the name or of an alias.

A truth is `{references: [{name, file, line, kind, uses, related, unknown}]}`, and the last three list `[file, line]`:

    uses      The lines with a name that leads to this definition, import lines and quoted annotations included.
    related   Other lines that find-references gives for a method, such as calls through a base class.
    unknown   Lines with `x.name` for which pyright knows no definition, mostly because `x` is untyped.
"""

import ast
import hashlib
import itertools
import json
import re
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple


class _Place(NamedTuple):
    file: str
    line: int
    column: int


class _Defined(NamedTuple):
    file: str
    name: str
    kind: str


class _Server:
    def __init__(self, process, root):
        self._process, self._uri = process, root.as_uri()
        self._numbers = itertools.count(1)
        folders = [{"uri": self._uri, "name": "root"}]
        self._request("initialize", processId=None, rootUri=self._uri, workspaceFolders=folders, capabilities={})
        self._send(method="initialized", params={})
        self._send(method="workspace/didChangeConfiguration", params={"settings": {}})

    def ask(self, question, place):
        """The places that `definition` or `references` gives for a place."""
        answers = self._request(
            f"textDocument/{question}",
            textDocument={"uri": f"{self._uri}/{place.file}"},
            position={"line": place.line - 1, "character": place.column},
            context={"includeDeclaration": False},
        )
        places = []
        for answer in answers or []:
            start = answer["range"]["start"]
            places.append(_Place(answer["uri"].removeprefix(f"{self._uri}/"), start["line"] + 1, start["character"]))
        return places

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def _request(self, method, **params):
        number = next(self._numbers)
        self._send(id=number, method=method, params=params)
        while True:
            headers = b"".join(iter(self._process.stdout.readline, b"\r\n"))
            message = json.loads(self._process.stdout.read(int(re.search(rb"Length: (\d+)", headers)[1])))
            if "method" in message and "id" in message:  # The server asks something of us.
                self._send(id=message["id"], result=None)
            elif message.get("id") == number:
                return message["result"]


class _Sources:
    """What the syntax trees say: where each name is mentioned, and what the package defines."""

    def __init__(self, root, package):
        self.lines = {}
        self.mentions, self.attributes = defaultdict(list), set()
        self.aliases, self.definitions = defaultdict(set), defaultdict(list)
        for path in sorted(root.rglob("*.py")):
            file, tree = path.relative_to(root).as_posix(), ast.parse(path.read_bytes())
            self.lines[file] = path.read_bytes().splitlines()
            self._read_mentions(file, tree)
            if path.is_relative_to(package) and "tests" not in Path(file).parts:
                for name, kind, line in _defined_in(tree):
                    if not name.endswith("__"):
                        self.definitions[_Defined(file, name, kind)].append(line)

    def _read_mentions(self, file, tree):
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                self._add(node.id, file, node.lineno, node.col_offset)
            elif isinstance(node, ast.alias):
                self._add(node.name, file, node.lineno, node.col_offset)
                self.aliases[node.name].add(node.asname or node.name)
            elif isinstance(node, ast.Attribute):
                self.attributes.add(self._add(node.attr, file, node.end_lineno, node.end_col_offset - len(node.attr)))

    def _add(self, name, file, line, byte_offset):
        place = _Place(file, line, len(self.lines[file][line - 1][:byte_offset].decode()))
        self.mentions[name].append(place)
        return place

    def text(self, file, line):
        return self.lines[file][line - 1].decode()

    def sample(self, count):
        """So many methods, and so many other definitions, chosen by a hash of their names."""
        shuffled = sorted(self.definitions, key=lambda key: hashlib.sha1(f"{key.file}:{key.name}".encode()).digest())
        methods = [defined for defined in shuffled if defined.kind == "method"]
        others = [defined for defined in shuffled if defined.kind != "method"]
        return others[:count] + methods[:count]


def _defined_in(node, prefix=""):
    """The name, kind and line of each top-level function and class, and of each method."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield prefix + child.name, "method" if prefix else "function", child.lineno
        elif not isinstance(child, ast.ClassDef):
            yield from _defined_in(child, prefix)
        elif not prefix:
            yield child.name, "type", child.lineno
            yield from _defined_in(child, f"{child.name}.")


def references(program, folder, package, count):
    """The truth for the package at the path `package` inside a folder."""
    with tempfile.TemporaryDirectory() as temporary:
        # A copy with our own config: pyright answers nothing for the files that a project's `include` leaves out.
        root = shutil.copytree(folder, Path(temporary).resolve() / "root")
        config = {"include": ["."], "extraPaths": [str((root / package).parent)]}
        (root / "pyrightconfig.json").write_text(json.dumps(config), encoding="utf-8")
        sources = _Sources(root, root / package)
        with subprocess.Popen([program, "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            try:
                server = _Server(process, root)
                return {"references": [_row(server, sources, defined) for defined in sources.sample(count)]}
            finally:
                process.kill()


def _row(server, sources, defined):
    name, lines = defined.name.rpartition(".")[2], sources.definitions[defined]
    own_lines = {(defined.file, line) for line in lines}
    column = re.search(rf"\b(?:def|class) +({name})", sources.text(defined.file, lines[0])).start(1)
    own_place = _Place(defined.file, lines[0], column)
    while not server.ask("definition", own_place):
        time.sleep(1)  # It is still listing the files.

    family = [place for place in server.ask("references", own_place) if place.file in sources.lines]
    candidates = set(family)
    for spelling in sources.aliases[name] | {name}:
        candidates.update(sources.mentions[spelling])
    uses, unknown = set(), set()
    for place in candidates:
        targets = {(target.file, target.line) for target in server.ask("definition", place)}
        is_in_all = re.fullmatch(rf"""\s*(__all__.*|["']{name}["'],?)""", sources.text(place.file, place.line))
        if targets & own_lines and not is_in_all:
            uses.add((place.file, place.line))
        elif place in sources.attributes and not targets:
            unknown.add((place.file, place.line))
    related = {(place.file, place.line) for place in family if defined.kind == "method"}
    return {
        "name": defined.name,
        "file": defined.file,
        "line": lines[0],
        "kind": defined.kind,
        "uses": sorted(uses - own_lines),
        "related": sorted(related - uses - unknown - own_lines),
        "unknown": sorted(unknown - uses - own_lines),
    }
