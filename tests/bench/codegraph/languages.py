"""`export --format symbols` beside what each language's compiler says, and beside a peer's time.

To score some code bases and see what is wrong:

    python -m tests.bench.codegraph.languages --data DIR goldmark java --show 20

A truth is `{files, edges, optional_edges, references, unchecked}`. Not judged are optional edges, files that the
compiler did not read, and wrong answers on lines that it skipped or could not resolve.
"""

import argparse
import gzip
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tests.bench.codegraph import debian, speed
from tests.bench.measure import Report, npm_install, scratch, seconds
from tests.harness import Wire, command_of

# Precision and recall.
TARGETS = {
    "go": {"edges": (0.99, 0.97), "calls": (0.98, 0.93)},
    "java": {"edges": (0.98, 0.96), "calls": (0.95, 0.88)},
    "csharp": {"edges": (0.96, 0.92), "calls": (0.92, 0.82)},
    "rust": {"edges": (0.95, 0.88), "calls": (0.95, 0.78)},
    "c": {"edges": (0.99, 0.99), "calls": (0.99, 0.95)},
    "cpp": {"edges": (0.99, 0.99), "calls": (0.95, 0.88)},
}
_KINDS = {"calls": ("function", "method"), "types": ("type",)}


class Use(NamedTuple):
    file: str
    line: int
    name: str
    defined_in: str
    defined_at: int


class CodeBase(NamedTuple):
    name: str
    language: str
    folder: Path
    truth: dict


def code_bases(report, chosen=()):
    """`chosen` holds names of code bases or of languages."""
    manifest = report.dataset("corpora.json")
    for corpus in json.loads(manifest.read_bytes()) if manifest else ():
        name, language = corpus["name"], corpus["language"]
        is_wanted = language in TARGETS and (not chosen or name in chosen or language in chosen)
        if is_wanted and (truth := report.dataset(f"truths/{name}.json.gz")):
            yield CodeBase(name, language, debian.unpacked(corpus), json.loads(gzip.decompress(truth.read_bytes())))


def export(folder):
    """With an empty cache."""
    with tempfile.TemporaryDirectory() as home:
        command = command_of("codegraph", "export", folder, "--format", "symbols")
        environment = os.environ | {"SEQTHINK_HOME": home}
        return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout


def uses_in(data, kinds):
    references = (one for one in data["references"] if one["kind"] in kinds)
    return {Use(*use, one["name"], one["file"], one["line"]) for one in references for use in one["uses"]}


def judged(truth, answer):
    """For edges, calls and types: what we found, and what the compiler did."""
    files = set(truth["files"])
    unchecked = {(file, line) for file, lines in truth["unchecked"].items() for line in lines}
    edges = {(user, used) for user, used in answer["edges"] if user != used and {user, used} <= files}
    sets = {"edges": (edges - set(map(tuple, truth["optional_edges"])), set(map(tuple, truth["edges"])))}
    for label, kinds in _KINDS.items():
        found, wanted = uses_in(answer, kinds), uses_in(truth, kinds)
        checked = {use for use in found if {use.file, use.defined_in} <= files and use[:2] not in unchecked}
        sets[label] = checked | (found & wanted), wanted
    return sets


def languages(report, chosen=(), shown=0):
    for base in code_bases(report, chosen):
        for label, (found, wanted) in judged(base.truth, json.loads(export(base.folder))).items():
            right = len(found & wanted)
            precision, recall = TARGETS[base.language].get(label, (None, None))
            name = f"{base.name} ({base.language}): {label}"
            report.figure(f"{name}, precision", right / max(len(found), 1), f"of {len(found):,}", at_least=precision)
            report.figure(f"{name}, recall", right / max(len(wanted), 1), f"of {len(wanted):,}", at_least=recall)
            show(base.folder, "wrong", found - wanted, shown)
            show(base.folder, "missed", wanted - found, shown)


def show(folder, verdict, cases, most):
    for case in sorted(random.Random(0).sample(sorted(cases), min(most, len(cases)))):
        if isinstance(case, Use):
            text = (folder / case.file).read_bytes().splitlines()[case.line - 1].decode(errors="replace").strip()
            target = f"{case.name} at {Path(case.defined_in).name}:{case.defined_at}"
            print(f"  {verdict} {case.file}:{case.line} -> {target} | {text[:120]}")
        else:
            print(f"  {verdict} {case[0]} -> {case[1]}")


def peer_index(folder):
    program = npm_install("@colbymchenry/codegraph@1.6.1") / ".bin" / "codegraph"
    with tempfile.TemporaryDirectory() as home:
        quiet = {"HOME": home, "DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0", "CODEGRAPH_NO_UPDATE_CHECK": "1"}
        quiet |= {"CODEGRAPH_NO_DOWNLOAD": "1", "CODEGRAPH_NO_DAEMON": "1"}
        command = [program, "init", folder]
        run = partial(subprocess.run, env=os.environ | quiet, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        elapsed = seconds(partial(run, command))
    assert (folder / ".codegraph" / "codegraph.db").exists()
    shutil.rmtree(folder / ".codegraph")
    return elapsed


def query_after_an_edit(folder, files):
    """The cold time and the median time after an edit, of the same query in one server.

    An edit moves every line of a file, and the files are spread from the smallest to the largest.
    """
    by_size = sorted(files, key=lambda file: (folder / file).stat().st_size)
    edited = by_size[len(by_size) // 14 :: len(by_size) // 7]
    with Wire(command_of("codegraph", "--root", folder)) as server:

        def query(file):
            started = time.perf_counter()
            assert server.call("get_file_relationships", filePath=file).data["path"] == file
            return time.perf_counter() - started

        def edit_and_query(file):
            text = (folder / file).read_bytes().removeprefix(b"\xef\xbb\xbf")
            (folder / file).write_bytes(b"\n" + text)
            return query(file)

        cold = seconds(partial(speed.build, server)) + query(edited[0])
        return cold, statistics.median(map(edit_and_query, edited))


def languages_speed(report, chosen=()):
    ours = theirs = cold = warm = 0
    for base in code_bases(report, chosen):
        with scratch() as project:
            shutil.copytree(base.folder, project, dirs_exist_ok=True, symlinks=True)
            our_time, their_time = seconds(partial(export, project)), peer_index(project)
            cold_time, warm_time = query_after_an_edit(project, base.truth["files"])
        report.figure(f"{base.name}: export / the peer's index", our_time / their_time, f"{our_time:.1f} s")
        detail = f"{warm_time * 1000:.0f} ms, {cold_time:.2f} s"
        report.figure(f"{base.name}: query after an edit / cold", warm_time / cold_time, detail)
        ours, theirs, cold, warm = ours + our_time, theirs + their_time, cold + cold_time, warm + warm_time
    if ours:
        detail = f"{ours:.1f} s, {theirs:.1f} s"
        report.figure("together: export / @colbymchenry/codegraph's index", ours / theirs, detail, at_most=1)
        report.figure("together: query after an edit / cold", warm / cold, at_most=0.125)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Scores code bases against their compilers.")
    parser.add_argument("chosen", nargs="*", metavar="NAME", help="a code base or a language; default: all")
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print N wrong and N missed cases")
    parser.add_argument("--speed", action="store_true", help="measure time in place of accuracy")
    options = parser.parse_args()
    report = Report(options.data)
    if options.speed:
        languages_speed(report, options.chosen)
    else:
        languages(report, options.chosen, options.show)
    raise SystemExit(bool(report.missed))
