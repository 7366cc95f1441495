"""Runs `rust-analyzer scip` on a copy of a folder, and gives the records that `records` describes.

Cargo is not run. Crates come from the `Cargo.toml` files, with every feature on and only the folder's own crates as
dependencies, so procedural macros are not expanded.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import defaultdict
from pathlib import Path

from tests.bench.codegraph.truths import scip

_KEYWORD = re.compile(
    rb"""_|as|async|await|break|const|continue|crate|dyn|else|enum|extern|false|fn|for|if|impl|in|let|loop|match
       | macro_rules|mod|move|mut|pub|ref|return|self|Self|static|struct|super|trait|true|type|union|unsafe|use|where
       | while|bool|char|str|f32|f64|[iu](?:8|16|32|64|128|size)""",
    re.VERBOSE,
)
_TOKEN = re.compile(
    rb"""//[^\n]* | /\*.*?\*/
       | b?r(\#*)".*?"\1 | b?"(?:\\.|[^"\\])*" | b?'(?:\\.[^']*|[^'\\])' | '\w+  # Strings, characters and lifetimes.
       | \#!?\[[^\]]*\] | \d\w*
       | (?P<name>[A-Za-z_]\w*)""",
    re.DOTALL | re.VERBOSE,
)
_THROUGH_VALUE = re.compile(rb"(?<!\.)(?<!\bself)\.$")
_OWN_SYMBOL = re.compile(rb"rust-analyzer cargo crate\d+ (.*)")
_USUAL_ROOTS = ("build.rs", "src/main.rs", "src/bin/*.rs", "src/bin/*/main.rs", "examples/*.rs", "benches/*.rs")
_STANDARD_CRATES = ("core", "alloc", "std", "test")


def records(toolchain, folder, flags):
    """`toolchain` must have rust-src. `flags` are set besides those of the machine."""
    environment = os.environ | {"CARGO_NET_OFFLINE": "true", "RA_LOG": "off"}
    environment["PATH"] = f"{toolchain / 'bin'}{os.pathsep}{environment['PATH']}"
    host_flags = subprocess.check_output([toolchain / "bin" / "rustc", "--print", "cfg"], text=True).split()
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary, "project")
        shutil.copytree(folder, root, symlinks=True, ignore=shutil.ignore_patterns("target", ".git", "rust-toolchain*"))
        library = toolchain / "lib/rustlib/src/rust/library"
        project = {
            "sysroot": str(toolchain),
            "sysroot_src": str(library),
            "sysroot_project": {"crates": _standard_crates(library, host_flags)},
            "crates": _crates(root, [*host_flags, "test", *flags]),
        }
        (root / "rust-project.json").write_text(json.dumps(project), encoding="utf-8")
        command = [toolchain / "bin" / "rust-analyzer", "scip", root, "--output", root / "index.scip"]
        subprocess.run(command, check=True, stdout=sys.stderr, env=environment)
        return ["\t".join(map(str, record)) for record in _report(root, (root / "index.scip").read_bytes())]


def _standard_crates(library, flags):
    """Spelled out, since `cargo metadata` on the standard library needs the registry."""
    crates = []
    for name in _STANDARD_CRATES:
        earlier = [{"name": crate["display_name"], "crate": number} for number, crate in enumerate(crates)]
        crate = {"display_name": name, "root_module": f"{library}/{name}/src/lib.rs", "deps": earlier}
        crates.append(crate | {"edition": "2024", "cfg": flags, "is_workspace_member": False})
    return crates


def _crates(root, flags):
    manifests = {path.parent: tomllib.loads(path.read_text("utf-8")) for path in sorted(root.rglob("Cargo.toml"))}
    workspace = next((manifest["workspace"] for manifest in manifests.values() if "workspace" in manifest), {})
    crates, libraries = [], {}
    for folder, manifest in manifests.items():
        if "package" not in manifest:
            continue
        package, dependencies = manifest["package"], _dependencies(manifest)
        features = [*manifest.get("features", {}), *(name for name, how in dependencies.items() if how.get("optional"))]
        edition = package.get("edition", "2015")
        library = folder / manifest.get("lib", {}).get("path", "src/lib.rs")
        for path in _crate_roots(folder, manifest, library):
            needed = {name: how.get("package", name) for name, how in dependencies.items()}
            if path == library:
                libraries[package["name"]] = len(crates)
            else:
                needed[manifest.get("lib", {}).get("name", package["name"])] = package["name"]
            crate = {
                "display_name": f"crate{len(crates)}",
                "root_module": os.path.normpath(path),
                "deps": needed,
                "edition": edition if isinstance(edition, str) else workspace["package"]["edition"],
                "is_workspace_member": True,
                "cfg": [*flags, *(f'feature="{feature}"' for feature in features)],
                "source": {"include_dirs": [str(root)], "exclude_dirs": []},
            }
            crates.append(crate)
    for crate in crates:
        own = {name: package for name, package in crate["deps"].items() if package in libraries}
        crate["deps"] = [{"name": name.replace("-", "_"), "crate": libraries[package]} for name, package in own.items()]
    return crates


def _dependencies(manifest):
    dependencies = {}
    for section in (manifest, *manifest.get("target", {}).values()):
        for key in ("dependencies", "dev-dependencies"):
            for name, how in section.get(key, {}).items():
                dependencies[name] = how if isinstance(how, dict) else {}
    return dependencies


def _crate_roots(folder, manifest, library):
    roots = {library}
    for key in ("bin", "test", "example", "bench"):
        roots.update(folder / target["path"] for target in manifest.get(key, []) if "path" in target)
    if len(roots) == 1 or manifest["package"].get("autotests", True):
        roots.update(folder.glob("tests/*.rs"), folder.glob("tests/*/main.rs"))
    for pattern in _USUAL_ROOTS:
        roots.update(folder.glob(pattern))
    return sorted(path for path in roots if path.exists())


def _report(root, index):
    files, symbols = scip.read_index(index)
    files = {file: occurrences for file, occurrences in files.items() if occurrences}
    places = _places_of_definitions(files)
    for symbol, spots in places.items():
        kind, name = symbols.get(symbol, scip.Symbol())
        if kind in scip.FUNCTION_KINDS:
            yield from (("def", "method" if b"#" in symbol else "function", name, *spot) for spot in spots)
        elif kind in scip.TYPE_KINDS and b"impl#" not in symbol:
            yield from (("def", "type", name, *spot) for spot in spots)

    # A module that several crates share, such as tests/common, is defined under only one of them.
    in_any_crate = defaultdict(list)
    for symbol in places:
        in_any_crate[symbol.split(b" ", 3)[3]].append(symbol)
    for file, occurrences in files.items():
        yield "file", file
        for line, column, is_through_value in _written_names((root / file).read_bytes()):
            if (line - 1, column) not in occurrences:
                yield "unchecked", file, line
            for symbol, is_definition in occurrences.get((line - 1, column), ()):
                if is_definition:
                    continue
                own = _OWN_SYMBOL.match(symbol)
                if own and symbol not in places and len(in_any_crate[own[1]]) == 1:
                    symbol = in_any_crate[own[1]][0]
                kind, name = symbols.get(symbol, scip.Symbol())
                spots = places.get(symbol, [])
                spots = [spot for spot in spots if spot[0] == file] or spots
                if kind == scip.MODULE_KIND:
                    yield from (("optional", file, home) for home, _ in spots)
                elif len(spots) == 1:
                    yield "use", name, *spots[0], file, line, int(is_through_value)
                elif own:  # Several definitions have one symbol, or a macro made it.
                    yield "unchecked", file, line


def _places_of_definitions(files):
    places = defaultdict(list)
    for file, by_place in files.items():
        for (line, _), occurrences in by_place.items():
            for symbol, is_definition in occurrences:
                if is_definition and not symbol.startswith(b"local "):
                    places[symbol].append((file, line + 1))
    return places


def _written_names(text):
    """The line and column of each name, and whether it follows a value. Operators, `Self` and attributes are none."""
    line, counted_to = 1, 0
    for token in _TOKEN.finditer(text):
        if token["name"] and not _KEYWORD.fullmatch(token["name"]):
            start = token.start()
            line += text.count(b"\n", counted_to, start)
            counted_to = start
            column = start - text.rfind(b"\n", 0, start) - 1
            yield line, column, bool(_THROUGH_VALUE.search(text[max(0, start - 80) : start]))
