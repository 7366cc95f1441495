"""Time and memory, through a real server process with receipts on."""

import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.bench.codegraph import corpora
from tests.bench.measure import alternating, scratch, seconds
from tests.harness import Wire, command_of


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    build_seconds: float = 0
    """Without the start of the process."""

    def __str__(self):
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU), {self.megabytes:.0f} MB"


def cost_of(process):
    """Waits for the process, to learn its peak memory."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, process.args
    megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return Cost(0, usage.ru_utime + usage.ru_stime, megabytes)


def peak_megabytes(process):
    """Of a running process. Waiting for a server gives only the largest of it and its workers, not their sum."""
    if sys.platform != "linux":
        return process.memory_info().rss / (1 << 20)
    return int(re.search(rb"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_bytes())[1]) / (1 << 10)


def medians(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def build(server):
    while (reply := server.call("build_project_graph").data).get("building"):
        pass
    assert reply["edgeCount"]


def our_cold_build(folder):
    """With an empty cache."""
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        with Wire(command_of("codegraph", "--root", folder, "--home", home)) as server:
            build_seconds = seconds(partial(build, server))
            elapsed = time.perf_counter() - started
            workers = sum(map(peak_megabytes, psutil.Process(server.process.pid).children()))
            server.process.stdin.close()
            cost = cost_of(server.process)
            return cost._replace(seconds=elapsed, build_seconds=build_seconds, megabytes=cost.megabytes + workers)


def cruiser_build(folder):
    program = corpora.node_modules() / "dependency-cruiser" / "bin" / "dependency-cruise.mjs"
    options = ["--no-config", "--ts-pre-compilation-deps", "--output-type", "json"]
    started = time.perf_counter()
    process = subprocess.Popen(["node", program, *options, "."], cwd=folder, stdout=subprocess.DEVNULL)
    return cost_of(process)._replace(seconds=time.perf_counter() - started)


def cold_build(report):
    with scratch() as project:
        shutil.copytree(corpora.rxjs(), project / "rxjs")
        shutil.copytree(corpora.effect(), project / "effect")
        ours, theirs = map(
            medians, zip(*((our_cold_build(project), cruiser_build(project)) for _ in range(5)), strict=True)
        )
    detail = f"theirs {theirs}; ours {ours}"
    report.figure("spawn to graph: dependency-cruiser's time / ours", theirs.seconds / ours.seconds, detail, at_least=3)
    report.figure("spawn to graph: our memory / dependency-cruiser's", ours.megabytes / theirs.megabytes, at_most=1)


def save_with_new_line(path, line):
    """As editors do: through a new file that replaces the old."""
    (draft := path.with_suffix(".tmp")).write_bytes(path.read_bytes() + f"\n{line}\n".encode())
    draft.replace(path)


def after_an_edit(report):
    """The cold time here leaves out starting the process, which would flatter the ratio."""
    for name, corpus, file, new_import in (
        ("django", corpora.django(), "django/db/models/query.py", "import added{}"),
        ("@lobehub/chat", corpora.lobe_chat(), "src/store/chat/store.ts", "import 'added{}'"),
    ):
        with scratch() as project:
            shutil.copytree(corpus, project, dirs_exist_ok=True)
            cold = medians(our_cold_build(project) for _ in range(3)).build_seconds
            with Wire(command_of("codegraph", "--root", project)) as server:
                build(server)

                def query(number, path=project / file, line=new_import):
                    save_with_new_line(path, line.format(number))
                    started = time.perf_counter()
                    reply = server.call("get_file_relationships", filePath=str(path))
                    assert f"added{number}" in reply.data["externalPackages"]
                    return time.perf_counter() - started

                warm = statistics.median(map(query, range(9)))
                (created := (project / file).with_stem("created")).touch()
                relinked = query(9, created)
            with Wire(command_of("codegraph", "--root", project)) as server:
                restarted = seconds(partial(build, server))
        report.figure(
            f"{name}: query after an edit / cold", warm / cold, f"{warm * 1000:.0f} ms, {cold:.2f} s", at_most=0.125
        )
        report.figure(f"{name}: query after a new file / cold", relinked / cold, f"{relinked * 1000:.0f} ms")
        report.figure(f"{name}: build after a restart / cold", restarted / cold, f"{restarted * 1000:.0f} ms")


def search(report):
    if not shutil.which("rg"):
        print("skipped: needs ripgrep (rg) on the PATH")
        return
    for name, corpus, words in (
        ("django", corpora.django(), ("get_queryset", "return")),
        ("@lobehub/chat", corpora.lobe_chat(), ("useChatStore", "import")),
    ):
        with scratch() as project:
            shutil.copytree(corpus, project, dirs_exist_ok=True)
            with Wire(command_of("codegraph", "--root", project)) as server:
                first = seconds(partial(server.call, "search_code", pattern=words[0]))
                for word in words:
                    command = ["rg", "--line-number", "--fixed-strings", "--hidden", "--no-require-git", word, project]
                    ripgrep = partial(subprocess.run, command, capture_output=True, check=True)
                    ours = partial(server.call, "search_code", pattern=word)
                    count = ours().data["matchCount"]
                    assert count == ripgrep().stdout.count(b"\n"), "The two disagree."
                    our_time, their_time = alternating(9, ours, ripgrep)
                    detail = f"{count:,} lines; {our_time * 1000:.0f} ms, {their_time * 1000:.0f} ms"
                    report.figure(f"{name}: search for {word} / ripgrep", our_time / their_time, detail, at_most=2)
        report.figure(
            f"{name}: a process's first search / ripgrep", first / their_time, f"{first * 1000:.0f} ms", at_most=2
        )


def generate(folder, count):
    """Half Python and half TypeScript, fifty files a folder, each importing five others."""
    chance = random.Random(0)
    for number in range(count // 2):
        others = [(other // 50, other) for other in chance.sample(range(count // 2), 5)]
        python = [f"from app.p{group}.m{other} import f{other}" for group, other in others]
        python += [f"def f{number + step * count}(a, b):\n    return [a + x for x in b]" for step in range(8)]
        script = [f"import {{ f{other} }} from '../p{group}/m{other}'" for group, other in others]
        script += [f"export function f{number + step * count}(a: number[]) {{ return a.map(g) }}" for step in range(8)]
        for top, suffix, lines in (("app", "py", python), ("web", "ts", script)):
            path = Path(folder, top, f"p{number // 50}", f"m{number}.{suffix}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("\n".join(lines), encoding="utf-8")


def scaling(report):
    """From spawn to built graph. The time without the start of the process is shown too, as the sterner test."""
    with scratch() as project:
        folders = [project / name for name in ("small", "large")]
        for folder, count in zip(folders, (3_000, 30_000), strict=True):
            generate(folder, count)
        small, large = map(medians, zip(*(map(our_cold_build, folders) for _ in range(3)), strict=True))
    report.figure("30,000 files / 3,000: time", large.seconds / small.seconds, f"{large}; {small}", at_most=10)
    report.figure("30,000 files / 3,000: memory", large.megabytes / small.megabytes, at_most=10)
    report.figure("30,000 files / 3,000: time of the build alone", large.build_seconds / small.build_seconds)
