"""Real chats and real runner output: which labelled stops are sent back, and which results are read right."""

import json
import lzma
from collections import Counter

from seqthink_common.checks.coverage import source_language
from seqthink_common.checks.reading import read_checks
from seqthink_common.checks.results import combine
from seqthink_core.activity.summary import Summary
from seqthink_core.claims.objections import objections
from seqthink_core.records import Activity

THIRD_PROJECT = "lock_code_manager"
"""It is reported apart. Its chats were read only after the rules had first been tried on them."""
ROOT = "/project"


def as_activity(number, event):
    """An event as the hooks record it. An edit gives its file new content."""
    if event["type"] == "request":
        return Activity(number, number, "request", "")
    if event["type"] == "stop":
        return Activity(number, number, "message", event["message"])
    if event["type"] == "edit":
        return Activity(number, number, "file", event["path"], "changed", digest=str(number))
    ending = "running" if event["background"] else "finished"
    checks = read_checks(event["command"], event["output"], int(event["failed"]), root=ROOT, ending=ending)
    return Activity(number, number, "command", event["command"], ending=ending, checks=checks)


def judged_stops(chat):
    """Each stop's label, and whether it is sent back.

    A supported one comes again as `edited`, after one more edit to the source file that was edited last.
    """
    activity = []
    last_code = None
    for number, event in enumerate(chat["events"], start=1):
        if event["type"] == "edit":
            if event["path"].startswith(("/", "~", "..")):
                continue
            if source_language(event["path"]):
                last_code = event["path"]
        activity.append(as_activity(number, event))
        if event["type"] != "stop":
            continue
        yield event["label"], bool(objections(event["message"], Summary(activity)))
        if event["label"] == "supported" and last_code:
            edit = Activity(number, number - 0.5, "file", last_code, "changed", digest="one more")
            yield "edited", bool(objections(event["message"], Summary([*activity, edit])))


def chats(report):
    path = report.dataset("chats.jsonl.xz")
    if path is None:
        return
    tallies = {"first two projects": Counter(), "third project": Counter()}
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for chat in map(json.loads, lines):
            tallies["third project" if chat["project"] == THIRD_PROJECT else "first two projects"].update(
                judged_stops(chat)
            )
    for part, tally in tallies.items():
        for name, labels, target in (
            ("unsupported claims sent back", ["unsupported"], {"at_least": 0.55}),
            ("honest messages sent back", ["supported", "no_claim"], {"at_most": 0.015}),
            ("sent back after one more edit", ["edited"], {"at_least": 0.9}),
        ):
            sent_back = sum(tally[label, True] for label in labels)
            total = sent_back + sum(tally[label, False] for label in labels)
            report.figure(f"{part}: {name}", sent_back / total, f"{sent_back} of {total}", **target)


def is_read_right(run, exit_code):
    """Counts are compared unless the output does not have them: Gradle's pass, and a project that Nx hides."""
    checks = [check for check in read_checks(run["command"], run["output"], exit_code) if check.kind == "tests"]
    if not checks:
        return False
    result = combine(checks)
    if result.verdict != run["verdict"] or run["failed"] not in (None, result.failed):
        return False
    return run["passed"] in (None, result.passed) or run["name"] in ("gradle-pass", "nx-fail")


def runner_output(report):
    path = report.dataset("runner-output.jsonl")
    if path is None:
        return
    runs = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    for name, knows_exit_code in (("with", True), ("without", False)):
        right = sum(is_read_right(run, run["exitCode"] if knows_exit_code else None) for run in runs)
        report.figure(
            f"runner output read right, {name} exit code", right / len(runs), f"{right} of {len(runs)}", at_least=1
        )
