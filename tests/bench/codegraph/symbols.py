"""References, tests to run, finding code by words, and renames, through a real server."""

import gzip
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict

import psutil

from tests.bench.codegraph import corpora, speed
from tests.bench.measure import scratch, seconds
from tests.codegraph.projects import commit_all, pages
from tests.harness import Wire, command_of

RENAMES = 40
_ONLY_PROSE = ("in a comment", "in documentation")
_WHOLE = {"maxLength": 100_000}


def truth(report, name):
    path = report.dataset(f"truths/{name}.json.gz")
    return path and json.loads(gzip.decompress(path.read_bytes()))


def serve(root):
    return Wire(command_of("codegraph", "--root", root))


def click():
    return corpora.from_sdist("click", "8.3.0")


def jinja2():
    return corpora.from_sdist("jinja2", "3.1.6")


def share(report, name, part, whole, **target):
    report.figure(name, part / max(whole, 1), f"{part:,} of {whole:,}", **target)


def method_references(report):
    """Resolved lines beside those of the TypeScript checker and pyright."""
    for name, root in (("rxjs", corpora.rxjs()), ("jinja2", jinja2())):
        if not (known := truth(report, f"references-{name}")):
            continue
        ours, theirs, times = defaultdict(set), defaultdict(set), []
        with scratch(), serve(root) as server:
            speed.build(server)
            for one in known["references"]:
                kind, place = "methods" if one["kind"] == "method" else "top-level names", (one["file"], one["line"])
                question = {"name": one["name"], "filePath": one["file"], "line": one["line"], "references": True}
                started = time.perf_counter()
                replies = pages(server, "find_symbol", **question)
                times.append((time.perf_counter() - started) / len(replies))
                listed = [use for reply in replies for use in reply.data.get("references", [])]
                unjudged = set(map(tuple, one.get("related", []) + one.get("unknown", [])))
                found = {(use["file"], use["line"]) for use in listed if use["resolved"]}
                ours[kind] |= {(place, use) for use in found - unjudged}
                theirs[kind] |= {(place, use) for use in set(map(tuple, one["uses"])) - unjudged}
        for kind, (precision, recall) in {"methods": (0.98, 0.8), "top-level names": (0.99, 0.99)}.items():
            right = len(ours[kind] & theirs[kind])
            share(report, f"{name}: {kind}, precision", right, len(ours[kind]), at_least=precision)
            share(report, f"{name}: {kind}, recall", right, len(theirs[kind]), at_least=recall)
        report.figure(f"{name}: median references query, ms", 1000 * statistics.median(times), at_most=100)


def tests_to_run(report):
    """For each function that some test file runs, and that importing the package does not."""
    for name, root in (("click", click()), ("jinja2", jinja2())):
        if not (known := truth(report, f"tests-{name}")):
            continue
        suite = set(known["tests"])
        functions = [one for one in known["functions"] if one["tests"] and not one.get("at_import")]
        in_three = complete = listed = likely_count = 0
        with scratch(), serve(root) as server:
            for one in functions:
                reply = server.call("get_impact", files=[one["file"]], symbols=[one["name"]], **_WHOLE).data
                likely, true = set(reply["tests"][: reply["likelyTestCount"]]), set(one["tests"])
                in_three += not true.isdisjoint(reply["tests"][:3])
                complete += true <= likely
                listed += true <= set(reply["tests"])
                likely_count += len(likely & suite)
        share(report, f"{name}: a true test in the top 3", in_three, len(functions), at_least=0.88)
        share(report, f"{name}: likely tests complete", complete, len(functions), at_least=0.93)
        share(report, f"{name}: likely tests / suite", likely_count, len(functions) * len(suite), at_most=0.7)
        share(report, f"{name}: whole list complete", listed, len(functions), at_least=1)


def bug_locations(report):
    if not (path := report.dataset("bug-locations.jsonl")):
        return
    bugs = list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))
    found = 0
    with scratch(), serve(corpora.from_sdist("django", "3.2")) as server:
        speed.build(server)
        for bug in bugs:
            lines = server.call("get_repo_map", focus=[bug["title"]]).text.splitlines()
            found += not set(bug["files"]).isdisjoint([line for line in lines if line[:1].strip()][:5])
    share(report, "django: a bug's file in the map's first five", found, len(bugs), at_least=0.78)


def clicks_tests(folder):
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=no", "-rfE"]
    output = subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": "src"}, capture_output=True, text=True)
    return re.findall(r"\d+ (?:passed|failed|error)", output.stdout.splitlines()[-1])


def compiler_errors(folder):
    tsc = corpora.node_modules() / "typescript" / "bin" / "tsc"
    options = ["--noEmit", "--strict", "--skipLibCheck", "--target", "es2020", "--moduleResolution", "node"]
    output = subprocess.run(["node", tsc, *options, *folder.rglob("*.ts")], cwd=folder, capture_output=True, text=True)
    return sorted(re.findall(r"^(.*)\(\d+,\d+\): error (TS\d+)", output.stdout, re.MULTILINE))


def renames(report):
    """Renames sampled symbols one after another with `git apply`, and then runs click's own tests or the compiler.

    A rename is applied when nothing is uncertain, or only comments and documentation are.
    """
    for name, source, inside, check in (
        ("click", click(), "src/", clicks_tests),
        ("rxjs", corpora.rxjs(), "", compiler_errors),
    ):
        with scratch() as folder:
            shutil.copytree(source, folder, dirs_exist_ok=True)
            commit_all(folder)
            before = check(folder)
            exported = subprocess.check_output(command_of("codegraph", "export", folder, "--format", "symbols"))
            symbols = [symbol for symbol in json.loads(exported)["references"] if symbol["file"].startswith(inside)]
            used = [symbol for symbol in symbols if symbol["uses"]]
            with serve(folder) as server:
                applied = [rename_if_sure(server, folder, symbol) for symbol in random.Random(0).sample(used, RENAMES)]
            is_intact = check(folder) == before
        share(report, f"{name}: renames with no code uncertain", sum(applied), RENAMES)
        report.figure(f"{name}: after all of those, checks as before", int(is_intact), at_least=1)


def rename_if_sure(server, folder, symbol):
    question = {"name": symbol["name"], "filePath": symbol["file"], "line": symbol["line"]}
    reply = server.attempt("plan_rename", **question, newName=f"{symbol['name']}Renamed", **_WHOLE)
    if reply.is_error or any(place["reason"] not in _ONLY_PROSE for place in reply.data["uncertain"]):
        return False
    subprocess.run(["git", "apply"], cwd=folder, input=reply.data["diff"].encode(), check=True)
    return True


def most_used_name(report):
    with scratch(), serve(corpora.home_assistant()) as server:
        speed.build(server)
        replies = []
        question = {"name": "HomeAssistant", "filePath": "homeassistant/core.py", "references": True}
        elapsed = seconds(lambda: replies.append(server.call("find_symbol", **question).data))
        process = psutil.Process(server.process.pid)
        megabytes = sum(map(speed.peak_megabytes, [process, *process.children()]))
    detail = f"{replies[0]['resolvedCount']:,} of {replies[0]['referenceCount']:,} resolved"
    report.figure("homeassistant: references of HomeAssistant, s", elapsed, detail, at_most=10)
    report.figure("homeassistant: server and workers, MB", megabytes, at_most=600)
