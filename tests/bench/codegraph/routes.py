"""Routes and the tests that request them, on applications whose true routes are in the data folder.

Each application must be checked out in .bench/applications/NAME, at the commit that its data names.
"""

import gzip
import json

from tests.bench.measure import DOWNLOADS, scratch
from tests.harness import Wire, command_of

TUNED_ON = ("healthchecks", "express-boilerplate", "fastapi-template", "miniflux")
SET_ASIDE = ("microblog", "nestjs-boilerplate", "spring-realworld", "eshoponweb")


def _load(report, kind, name):
    """The truth about an application and its folder, or None."""
    path = report.dataset(f"applications/{kind}-{name}.json.gz")
    if not path:
        return None
    truth, folder = json.loads(gzip.decompress(path.read_bytes())), DOWNLOADS / "applications" / name
    if not folder.exists():
        print(f"skipped: needs {truth['repo']} at {truth['commit'][:7]} in {folder}", flush=True)
        return None
    return truth, folder.resolve()


def _is_handler(definition, route):
    return definition["file"] == route["file"] and definition["line"] <= route["line"] <= definition["endLine"]


def _first_handlers(truth, folder):
    """For each true route: True if its handler comes first, False if another does, and None if nothing is found."""
    with scratch(), Wire(command_of("codegraph", "--root", folder)) as server:
        for route in truth["routes"]:
            request = f"{route['method']} {route['example']}".removeprefix("ANY ")
            definitions = server.call("find_symbol", name=request).data.get("definitions")
            yield _is_handler(definitions[0], route) if definitions else None


def route_handlers(report):
    groups = {"tuned on": [], "set aside": []}
    for names, outcomes in zip((TUNED_ON, SET_ASIDE), groups.values(), strict=True):
        for loaded in filter(None, (_load(report, "routes", name) for name in names)):
            outcomes += _first_handlers(*loaded)
    groups["all"] = [outcome for outcomes in groups.values() for outcome in outcomes]
    for group, outcomes in groups.items():
        if outcomes:
            right, wrong, total = outcomes.count(True), outcomes.count(False), len(outcomes)
            report.figure(f"routes, {group}: right handler first", right / total, f"{right} of {total}", at_least=0.92)
            report.figure(f"routes, {group}: wrong handler first", wrong / total, f"{wrong} of {total}", at_most=0.02)


def route_tests(report):
    loaded = _load(report, "tests", "healthchecks")
    if not loaded:
        return
    truth, folder = loaded
    handlers = [function for function in truth["functions"] if function["is_handler"] and function["tests"]]
    in_top_three = complete = likely_count = listed_count = 0
    with scratch(), Wire(command_of("codegraph", "--root", folder)) as server:
        for handler in handlers:
            question = {"files": [handler["file"]], "symbols": [handler["name"]], "maxLength": 100_000}
            reply = server.call("get_impact", **question).data
            tests = reply.get("tests", [])
            in_top_three += not set(handler["tests"]).isdisjoint(tests[:3])
            complete += set(handler["tests"]) <= set(tests)
            likely_count += reply["likelyTestCount"]
            listed_count += len(tests)
    total, suite = len(handlers), len(truth["tests"])
    report.figure("healthchecks: a true test in the top 3", in_top_three / total, f"of {total} handlers", at_least=0.92)
    report.figure("healthchecks: every true test listed", complete / total, f"of {total} handlers", at_least=0.98)
    report.figure("healthchecks: share of the suite called likely", likely_count / total / suite)
    report.figure("healthchecks: share of the suite listed", listed_count / total / suite)
