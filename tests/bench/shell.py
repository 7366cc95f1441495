"""The shell server beside the reference filesystem server and a bare subprocess."""

import contextlib
import itertools
import os
import subprocess
import sys
import threading

import psutil

from tests.bench import undo
from tests.bench.measure import alternating, npm_install, run, scratch, seconds
from tests.harness import Wire, command_of

REFERENCE = "@modelcontextprotocol/server-filesystem"
REFERENCE_VERSION = "2026.8.31"
SOURCE = "".join(f"def function_{number}(value):\n    return value + {number}\n\n" for number in range(100))
SANDBOXES = {"linux": ["bubblewrap", "landlock"], "darwin": ["seatbelt"]}.get(sys.platform, [])
MEGABYTE = 1024 * 1024


def ours(project, *flags):
    return Wire(command_of("shell", "--root", project, *flags))


def reference(project):
    modules = npm_install(f"{REFERENCE}@{REFERENCE_VERSION}")
    return Wire(["node", modules / REFERENCE / "dist" / "index.js", project])


def source_file(project, name):
    (project / name).write_bytes(SOURCE.encode())
    return str(project / name)


def ms(*times):
    return " against ".join(f"{time * 1000:.2f} ms" for time in times)


def editor(server, path):
    """Each call really changes the file."""
    texts = itertools.cycle(itertools.permutations(["value + 50\n", "value - 50\n"]))
    return lambda: server.call(
        "edit_file", path=path, edits=[dict(zip(("oldText", "newText"), next(texts), strict=True))]
    )


def files(report):
    with scratch() as project, ours(project) as shell, reference(project) as peer:
        path = source_file(project, "read.py")
        readers = (lambda: shell.call("read_file", path=path), lambda: peer.call("read_text_file", path=path))
        assert [read().text for read in readers] == [SOURCE, SOURCE]
        mine, theirs = alternating(1000, *readers)
        report.figure("read_file of 4 KB, to the reference", mine / theirs, ms(mine, theirs), at_most=4)

        with open(project / "synced", "wb", buffering=0) as file:
            mine, theirs, sync = alternating(
                500,
                editor(shell, source_file(project, "ours.py")),
                editor(peer, source_file(project, "theirs.py")),
                lambda: (file.write(b"x"), os.fsync(file.fileno())),
            )
        detail = f"{ms(mine, theirs)}; one sync takes {ms(sync)}"
        report.figure("edit_file with its journal, to the reference", mine / theirs, detail, at_most=4)


def receipts(report):
    with scratch() as project, ours(project) as issuing, ours(project, "--receipts", "off") as silent:
        path = source_file(project, "read.py")
        readers = [lambda server=server: server.call("read_file", path=path) for server in (issuing, silent)]
        assert ["ev_" in read().notes for read in readers] == [True, False]
        on, off = alternating(3000, *readers)
        report.figure("share that a receipt adds to a small read_file", on / off - 1, ms(on, off), at_most=0.333)


def commands(report):
    with scratch() as project, contextlib.ExitStack() as stack:
        subprocess.run(["git", "init", "--quiet", project], check=True)
        names = ["off", *SANDBOXES]
        servers = [stack.enter_context(ours(project, "--sandbox", name)) for name in names]
        calls = [lambda server=server: server.call("shell_execute", command="echo ok") for server in servers]
        assert all(call().text == "ok\n" for call in calls)
        bare, *times = alternating(100, lambda: subprocess.run(["bash", "-c", "echo ok"], capture_output=True), *calls)
        for name, time in zip(names, times, strict=True):
            report.figure(f"ms over a bare subprocess, with --sandbox {name}", (time - bare) * 1000, ms(time, bare))


def many_repositories(report):
    with scratch() as project:
        for number in range(80):
            subprocess.run(["git", "init", "--quiet", project / str(number)], check=True)
        for name in SANDBOXES:
            with ours(project, "--sandbox", name) as shell:
                (time,) = alternating(20, lambda shell=shell: shell.call("shell_execute", command="echo ok"))
            report.figure(f"ms for a command among 80 repositories, with --sandbox {name}", time * 1000, "")


def peak_megabytes(server, work):
    """The most that the server and its helpers held together, and how long the work took."""
    process, done, samples = psutil.Process(server.process.pid), threading.Event(), []

    def sample():
        while not done.wait(0.005):
            with contextlib.suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                # A forked child shares its parent's memory, and has the same command line.
                samples.append(sum({tuple(one.cmdline()): one.memory_info().rss for one in family}.values()))

    (sampler := threading.Thread(target=sample)).start()
    try:
        duration = seconds(work)
    finally:
        done.set()
        sampler.join()
    return max(samples) / MEGABYTE, duration


def memory(report):
    with scratch() as project, ours(project, "--sandbox", [*SANDBOXES, "off"][0]) as shell:
        with open(project / "huge.log", "wb") as file:
            file.writelines([(b"x" * 63 + b"\n") * (MEGABYTE // 64)] * 500 + [b"the last line\n"])

        def read(offset):
            assert shell.call("read_file", path="huge.log", offset=offset).text == "the last line\n"

        def flood():
            result = shell.call("shell_execute", command=f"head -c {200 * MEGABYTE} huge.log; echo end")
            assert result.text.endswith("x\nend\n")

        peak, duration = peak_megabytes(shell, lambda: read(500 * MEGABYTE // 64))
        detail = f"{duration:.2f} s by line number, {ms(seconds(lambda: read(-1)))} by offset -1"
        report.figure("peak MB to read the last line of 500 MB", peak, detail, at_most=150)
        peak, duration = peak_megabytes(shell, flood)
        report.figure("peak MB with 200 MB of output", peak, f"{duration:.2f} s", at_most=150)


def large_edit(report):
    with scratch() as project, ours(project) as shell:
        (project / "large").write_bytes(b"".join(b"row %d some value old and more text\n" % n for n in range(900_000)))
        edits = [{"oldText": "old", "newText": "new", "replaceAll": True}]
        editor(shell, source_file(project, "small.py"))()
        idle = psutil.Process(shell.process.pid).memory_info().rss / MEGABYTE
        peak, duration = peak_megabytes(shell, lambda: shell.call("edit_file", path="large", edits=edits))
        size = (project / "large").stat().st_size / MEGABYTE
        detail = f"{peak - idle:.0f} MB over the idle {idle:.0f} MB, in {duration:.2f} s"
        report.figure("memory for 900,000 replacements, to the file's size", (peak - idle) / size, detail, at_most=3)


if __name__ == "__main__":
    run(files, receipts, commands, many_repositories, memory, large_edit, *undo.BENCHMARKS)
