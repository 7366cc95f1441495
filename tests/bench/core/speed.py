"""Core beside the reference sequential-thinking server from npm, each over stdio."""

import itertools
import os
import random
import subprocess

import psutil

from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import Observation
from seqthink_common.state.home import Home
from tests.bench.measure import alternating, npm_install, scratch
from tests.harness import Wire, command_of

REFERENCE = "@modelcontextprotocol/server-sequential-thinking"
FIELDS = ("thoughtNumber", "totalThoughts", "nextThoughtNeeded", "branches", "thoughtHistoryLength")
VOCABULARY = [
    first + last
    for first in ("cache", "parse", "queue", "index", "token", "merge", "route", "write", "load", "scan")
    for last in ("", "r", "s", "ing", "able", "point", "line", "set", "map", "key")
]


def reference():
    return _start(["node", npm_install(f"{REFERENCE}@2026.8.31") / REFERENCE / "dist" / "index.js"])


def core(*flags):
    return _start(command_of("core", *flags))


def _start(command):
    return Wire(command, env={"DISABLE_THOUGHT_LOGGING": "true"}, stderr=subprocess.DEVNULL)


def thoughts(length=None, **extra):
    """Thoughts of about 200 characters, for ever, in tasks of `length` steps or in one."""
    chance = random.Random(0)
    for number in itertools.cycle(range(1, length + 1)) if length else itertools.count(1):
        text = f"The {' '.join(chance.choices(VOCABULARY, k=20))}. Let me read the {chance.choice(VOCABULARY)} file."
        yield {"thought": text, "thoughtNumber": number, "totalThoughts": 20, "nextThoughtNeeded": True, **extra}


def thinking(server, stream, tool="sequentialthinking"):
    return lambda: server.call(tool, **next(stream))


def same_replies(report):
    chance, same, total = random.Random(0), 0, 0
    with scratch() as project, core("--root", project) as ours:
        for _ in range(25):
            with reference() as theirs:
                for step in _random_chain(chance):
                    replies = [server.call("sequentialthinking", **step).data for server in (ours, theirs)]
                    same += all(replies[0][field] == replies[1][field] for field in FIELDS)
                    total += 1
    report.figure("replies with the reference's five fields", same / total, f"{total} thoughts", at_least=1)


def _random_chain(chance):
    origins = {}
    length = chance.randint(1, 30)
    for number in range(1, length + 1):
        step = {"thought": f"Step {chance.random()}", "thoughtNumber": number, "totalThoughts": chance.randint(1, 30)}
        step["nextThoughtNeeded"] = number < length and chance.random() < 0.9
        if number > 1 and chance.random() < 0.2:
            step |= {"isRevision": True, "revisesThought": chance.randrange(1, number)}
        if number > 1 and chance.random() < 0.3:
            name = chance.choice("abcd")
            step |= {"branchId": name, "branchFromThought": origins.setdefault(name, chance.randrange(1, number))}
        yield step


def start_up(report):
    def listing(start):
        server = start()
        server.tools()
        started.append(server)

    started = []
    with scratch():
        ours, theirs = alternating(9, lambda: listing(core), lambda: listing(reference))
        for server in started:
            server.close()
    report.figure("start to tools/list, times the reference", ours / theirs, f"{ours * 1e3:.0f} ms", at_most=3)


def round_trip(report):
    with scratch() as project, core("--root", project) as ours, core("--root", project) as planner, reference() as peer:
        plain, theirs = alternating(2000, thinking(ours, thoughts(20)), thinking(peer, thoughts(20)))
        planning = thinking(planner, thoughts(20), "sequentialthinking_tools")
        planned, theirs_again = alternating(2000, planning, thinking(peer, thoughts(20)))
        with open(project / "probe", "wb", buffering=0) as probe:
            (sync,) = alternating(200, lambda: (probe.write(b"x" * 4096), os.fsync(probe.fileno())))
    detail = f"{plain * 1e3:.2f} ms against {theirs * 1e3:.2f}"
    report.figure("stored thought, times the reference's round trip", plain / theirs, detail, at_most=5)
    report.figure("  with recommendations", planned / theirs_again, f"{planned * 1e3:.2f} ms", at_most=5)
    report.figure("  the disk's sync time, ms", sync * 1e3)


def flatness(report):
    """Half of the thoughts are in one session, and half in tasks of twenty."""

    def filled(server, count):
        long, short = thoughts(sessionId="long"), thoughts(20)
        for _ in range(count // 200):
            batch = [*itertools.islice(long, 100), *itertools.islice(short, 100)]
            for request in [server.start("sequentialthinking", **thought) for thought in batch]:
                assert not server.finish(request).is_error
        return thinking(server, long), thinking(server, short)

    with scratch() as project, core("--home", project / "a") as small, core("--home", project / "b") as large:
        large_calls, small_calls = filled(large, 100_000), filled(small, 1_000)
        memory = [psutil.Process(server.process.pid).memory_info().rss / 1e6 for server in (large, small)]
        for name, *calls in zip(("one long session", "short tasks"), large_calls, small_calls, strict=True):
            at_large, at_small = alternating(300, *calls)
            report.figure(f"time at 100,000 thoughts over 1,000, {name}", at_large / at_small, at_most=1.25)
    report.figure("memory at 100,000 thoughts over 1,000", memory[0] / memory[1], f"{memory[0]:.0f} MB", at_most=1.25)


def receipt_checking(report):
    def citing(server, home, count):
        ledger = Ledger(Home.locate(home))
        receipts = [ledger.record("fetch", Observation(f"page {n}", "HTTP 200"), f"text {n}") for n in range(count)]
        ledger.close()
        chance, stream = random.Random(0), thoughts(20)

        def cite():
            n = chance.randrange(count)
            reply = server.call("sequentialthinking", **next(stream), evidence=f'{receipts[n]} "text {n}"').data
            assert reply["evidence"][0]["status"] == "verified"

        return cite

    with scratch() as project, core("--home", project / "a") as small, core("--home", project / "b") as large:
        at_large, at_small = alternating(
            500, citing(large, project / "b", 100_000), citing(small, project / "a", 1_000)
        )
    report.figure("checking among 100,000 receipts over 1,000", at_large / at_small, at_most=1.25)
