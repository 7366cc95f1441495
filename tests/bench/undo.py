"""What undo costs: for the server's commands, for a client's hooks, and on the disk. `tests.bench.shell` runs these."""

import contextlib
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

from seqthink_common.history import entries, places
from seqthink_common.state.home import Home
from seqthink_shell.journal import expiry
from tests.bench.codegraph import corpora
from tests.bench.measure import alternating, scratch, seconds
from tests.harness import Wire, command_of
from tests.shell.hooked import Chat, terminal

MEGABYTE = 1024 * 1024
DAY_SECONDS = 86400


def against(*times):
    return " against ".join(f"{duration * 1000:.0f} ms" for duration in times)


def git(project, *words):
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *words], cwd=project, check=True, capture_output=True)


def commit_django(project):
    """Make a repository of Django's source tree, and return how long `git add -A` took."""
    shutil.copytree(corpora.django_source(), project, dirs_exist_ok=True)
    git(project, "init")
    adding = seconds(lambda: git(project, "add", "-A"))
    git(project, "commit", "-m", "all")
    return adding


def undo_for_commands(report):
    with scratch() as project, contextlib.ExitStack() as stack:
        shell = stack.enter_context(Wire(command_of("shell", "--root", project)))
        uncovered = stack.enter_context(Wire(command_of("shell", "--root", project, "--undo-commands", "off")))
        adding = commit_django(project)
        first = seconds(lambda: shell.call("shell_execute", command="true"))
        report.figure(
            "first command in Django's tree, to git add -A", first / adding, against(first, adding), at_most=2
        )
        later, without, status = alternating(
            30,
            lambda: shell.call("shell_execute", command="true"),
            lambda: uncovered.call("shell_execute", command="true"),
            lambda: git(project, "status"),
        )
        detail = f"{against(later, status)}; {against(without)} with --undo-commands off"
        report.figure("a later command that changes nothing, to git status", later / status, detail, at_most=3)


def hooks(report):
    call_ids = itertools.count()

    def hook(event, call_id):
        call = {"tool_name": "Bash", "tool_input": {"command": "true"}, "tool_use_id": f"call{call_id}"}
        payload = json.dumps(Chat(project).payload(event, **call)).encode()
        environment = os.environ | {"SEQTHINK_HOOK_DEBUG": "1"}
        command = command_of("shell", "hook", "claude-code")
        return subprocess.run(command, input=payload, env=environment, check=True, capture_output=True).stdout

    def both_hooks():
        call_id = next(call_ids)
        return hook("PreToolUse", call_id) + hook("PostToolUse", call_id)

    def baseline():
        for _ in range(2):
            git(project, "status")
            subprocess.run([sys.executable, "-c", "pass"], check=True)

    with scratch() as project:
        commit_django(project)
        first = seconds(lambda: hook("PreToolUse", "first"))
        hook("PostToolUse", "first")
        report.figure("seconds that the first hook in Django's tree takes", first, at_most=5)
        commands = 1
        while b"does not cover" in both_hooks():
            commands += 1
        report.figure("commands until all of it is covered", commands)
        ours, theirs = alternating(30, both_hooks, baseline)
        name = "two hooks, to twice git status and a Python start"
        report.figure(name, ours / theirs, against(ours, theirs), at_most=4)

        chat = Chat(project)
        chat.run("rm -r django/contrib/admin")
        terminal("undo", terminal("changes", "--root", project).split()[0], "--root", project)
        git(project, "diff", "--quiet")  # What was timed really covered the tree.


def simulated_month(report):
    """Five projects, each with 8 commands a day for 35 days. One appends to a 20 MB log, and one rebuilds 25 MB."""
    chance = random.Random(1)
    real_time, real_time_ns = time.time, time.time_ns
    day = 0

    def source():
        return "".join(f"value_{chance.randrange(10**6)} = {chance.random()}\n" for _ in range(200)).encode()

    def work(chat, number):
        call = chat.begin("./work")
        for name in chance.sample(range(300), 3):
            (chat.folder / f"{name}.py").write_bytes(source())
        if chat.name == "logging":
            with open(chat.folder / "large", "ab") as log:
                log.write(chance.randbytes(10_000))
        elif chat.name == "building" and number % 2:
            (chat.folder / "large").write_bytes(os.urandom(25 * MEGABYTE))
        chat.end(call)

    with (
        scratch() as parent,
        mock.patch("time.time", lambda: real_time() + day * DAY_SECONDS),
        mock.patch("time.time_ns", lambda: real_time_ns() + day * DAY_SECONDS * 10**9),
        mock.patch.object(places, "erase_unused"),  # It goes by the times of files, which the clock does not move.
    ):
        home = Home.locate(Path(os.environ["SEQTHINK_HOME"]))
        chats = [Chat(parent / name, name) for name in ("first", "second", "third", "logging", "building")]
        for chat in chats:
            chat.folder.mkdir()
            for name in range(300):
                (chat.folder / f"{name}.py").write_bytes(source())
        (parent / "logging/large").write_bytes(os.urandom(20 * MEGABYTE))

        peak = 0
        for day in range(35):
            for chat in chats:
                chat.ask(f"the work of day {day}")
                for number in range(8):
                    work(chat, number)
                chat.stop()
            peak = max(peak, size_of(home.data))

        kept = terminal("changes", "--root", parent / "first", "--limit", 1000).count("ch_")
        report.figure("days of changes that a quiet project still has", kept / 8, at_least=30)
        terminal("forget", "--yes", "--root", parent / "building")
        others = size_of(home.data)
        stated = size_of(parent / "building") + entries.MOST_OLD_BYTES + expiry.KEPT_BYTES
        detail = f"{(peak - others) / MEGABYTE:.0f} MB, after 3,500 MB of new versions"
        report.figure("the busy project's peak size, to its limits", (peak - others) / stated, detail, at_most=1)
        report.figure("MB that the other four projects take", others / MEGABYTE)


def size_of(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


BENCHMARKS = (undo_for_commands, hooks, simulated_month)
