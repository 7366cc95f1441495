"""Our answers beside those of grimp, the TypeScript compiler and jedi."""

import ast
import json
import os
import random
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from unittest import mock

from tests.bench.codegraph import corpora
from tests.bench.measure import scratch
from tests.codegraph.projects import pages
from tests.harness import Wire, command_of, run_command

SAMPLED_SYMBOLS = 25


def grimp_graph(root, package):
    import grimp

    with mock.patch.object(sys, "path", [str(root), *sys.path]), mock.patch.dict(sys.modules):
        sys.modules.pop(package, None)  # Or grimp reads the copy that this process has imported.
        graph = grimp.build_graph(package, cache_dir=None)
    stems = {module: module.replace(".", "/") for module in graph.modules}
    files = {
        module: f"{stem}/__init__.py" if (root / stem).is_dir() else f"{stem}.py" for module, stem in stems.items()
    }
    return {
        file: [files[target] for target in graph.find_modules_directly_imported_by(module) if target != module]
        for module, file in files.items()
    }


@cache
def compiler_view(root):
    command = ["node", Path(__file__).with_name("compiler.cjs"), root]
    environment = os.environ | {"NODE_PATH": str(corpora.node_modules())}
    return json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)


def compiler_graph(root):
    return {file: view["imports"] for file, view in compiler_view(root).items()}


def pairs(graph):
    return {(file, target) for file, targets in graph.items() for target in targets}


def edges(report):
    """Every edge of ours counts, also those to styles and the like, which the oracles do not see."""
    for name, root, truth in (
        ("django", corpora.django(), grimp_graph(corpora.django(), "django")),
        ("rich", corpora.rich(), grimp_graph(corpora.rich(), "rich")),
        ("rxjs", corpora.rxjs(), compiler_graph(corpora.rxjs())),
        ("effect", corpora.effect(), compiler_graph(corpora.effect())),
        ("@lobehub/chat", corpora.lobe_chat(), compiler_graph(corpora.lobe_chat())),
    ):
        with scratch():
            ours = pairs(json.loads(run_command("codegraph", "export", root, check=True).stdout))
        expected = pairs(truth)
        agreed = len(ours & expected)
        report.figure(f"{name}: precision", agreed / len(ours), f"{agreed:,} of {len(ours):,} edges", at_least=0.995)
        report.figure(f"{name}: recall", agreed / len(expected), f"{agreed:,} of {len(expected):,}", at_least=0.995)


def exports(report):
    expected = pairs({file: view["exports"] for file, view in compiler_view(corpora.effect()).items()})
    ours = set()
    with scratch(), Wire(command_of("codegraph", "--root", corpora.effect())) as server:
        for file in compiler_view(corpora.effect()):
            for reply in pages(server, "get_file_relationships", filePath=file):
                ours.update((file, symbol["name"]) for symbol in reply.data["symbols"])
    detail = f"{len(ours & expected):,} of {len(expected):,}; {len(ours - expected)} others"
    report.figure("effect: exports found", len(ours & expected) / len(expected), detail, at_least=0.999)


def sampled_definitions(root, package):
    """Top-level functions and classes, as file, name, line and column."""
    found = [
        (
            path.relative_to(root).as_posix(),
            node.name,
            node.lineno,
            len("class " if type(node) is ast.ClassDef else "def "),
        )
        for path in sorted((root / package).rglob("*.py"))
        for node in ast.parse(path.read_bytes()).body
        if type(node) in (ast.FunctionDef, ast.ClassDef)
    ]
    return random.Random(0).sample(found, SAMPLED_SYMBOLS)


def references(report):
    """Lines that each calls a reference. Ours are the resolved ones. Both times include all start-up and indexing."""
    import jedi

    for package, root in (("rich", corpora.rich()), ("django", corpora.django())):
        sample = sampled_definitions(root, package)
        ours, theirs = set(), set()
        with scratch() as folder:
            started = time.perf_counter()
            with Wire(command_of("codegraph", "--root", root)) as server:
                for file, name, line, _ in sample:
                    for reply in pages(server, "find_symbol", name=name, filePath=file, references=True):
                        found = [one for one in reply.data.get("references", []) if one["resolved"]]
                        place = f"{file}:{line}"
                        ours.update((place, one["file"], one["line"]) for one in found if one.get("to", place) == place)
            our_time, started = time.perf_counter() - started, time.perf_counter()
            jedi.settings.cache_directory = str(folder)
            project = jedi.Project(root)
            for file, _, line, column in sample:
                for one in jedi.Script(path=root / file, project=project).get_references(line, column):
                    if one.module_path and one.module_path.is_relative_to(root):
                        theirs.add((f"{file}:{line}", one.module_path.relative_to(root).as_posix(), one.line))
                theirs.discard((f"{file}:{line}", file, line))
            their_time = time.perf_counter() - started
        agreed = len(ours & theirs)
        report.figure(f"{package}: jedi's references that we find", agreed / len(theirs), f"{agreed} of {len(theirs)}")
        report.figure(f"{package}: our references that jedi finds", agreed / len(ours), f"{agreed} of {len(ours)}")
        report.figure(f"{package}: jedi's time / ours", their_time / our_time, f"{their_time:.1f} s, {our_time:.1f} s")
