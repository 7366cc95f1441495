"""No acknowledged thought is lost, and no failed write is acknowledged."""

import itertools
import os
import random
import shutil
import stat
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.core.chat import Chat, execute_sql, store_of
from tests.harness import Wire, command_of

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and mounts")


def test_four_processes_killed_mid_write_lose_and_double_nothing(home):
    def write_until_killed(worker):
        chance, acknowledged = random.Random(worker), []
        for life in range(2):
            with Wire(command_of("core", "--disable-thought-logging")) as server:
                killer = threading.Timer(chance.uniform(0, 0.05), server.process.kill)
                try:
                    for count in itertools.count():
                        text = f"{worker} {life} {count} " + "x" * chance.randrange(20_000)
                        Chat(server).think(text, sessionId=chance.choice(("shared", f"own {worker}")))
                        acknowledged.append(text)
                        if count == 25:
                            killer.start()
                except (EOFError, OSError):
                    killer.join()
        return acknowledged

    with ThreadPoolExecutor(4) as pool:
        acknowledged = set().union(*pool.map(write_until_killed, range(4)))
    stored = Counter(text for (text,) in execute_sql(store_of(home), "SELECT text FROM steps"))
    assert len(acknowledged) >= 8 * 26
    assert acknowledged <= stored.keys()
    assert set(stored.values()) == {1}
    assert execute_sql(store_of(home), "PRAGMA integrity_check") == [("ok",)]
    counts = "SELECT steps, count(DISTINCT number) FROM sessions JOIN steps ON session = sessions.id GROUP BY session"
    assert all(counted == numbers for counted, numbers in execute_sql(store_of(home), counts))


@linux_only
def test_a_full_disk_is_an_error_and_the_server_recovers(spawn):
    server = spawn("core", "--disable-thought-logging")
    chat, process = Chat(server), psutil.Process(server.process.pid)
    chat.think("Before")
    limits = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (4096, limits[1]))
    assert "nothing was saved" in server.refusal("sequentialthinking", thought="Lost", assumptions=["Lost too"])
    process.rlimit(psutil.RLIMIT_FSIZE, limits)
    assert chat.think("After", assumptions=["Kept"])["openAssumptions"] == [{"id": "A1", "text": "Kept"}]
    assert chat.texts() == ["Before", "After"]


@linux_only
@pytest.mark.parametrize("has_store", [False, True])
def test_a_read_only_folder_is_an_error(start, cleanup, home, has_store):
    if has_store:
        (chat := start()).think()
        chat.server.close()
    # Permission bits would not stop root.
    read_only = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", home, home]
    if not shutil.which("bwrap") or subprocess.run([*read_only, "true"]).returncode:
        pytest.skip("needs a working bubblewrap")
    server = cleanup.enter_context(Wire([*read_only, *command_of("core")]))
    assert "nothing was saved" in server.refusal("sequentialthinking", thought="Lost")


@pytest.mark.parametrize(("damage", "message"), [("garbage", "is damaged"), ("newer", "newer release")])
def test_a_store_that_cannot_be_used_is_left_untouched(start, cli, home, damage, message):
    (chat := start()).think()
    chat.server.close()
    if damage == "garbage":
        store_of(home).write_bytes(b"not a database" * 500)
    else:
        execute_sql(store_of(home), "PRAGMA user_version = 99")
    before = store_of(home).read_bytes()
    assert message in start().server.refusal("sequentialthinking", thought="x")
    assert message in cli("sessions", status=2)
    assert store_of(home).read_bytes() == before


def test_the_memory_store_writes_nothing(start, home, project):
    chat = start("--store", "memory")
    chat.stop("Private", evidence="ev_000000000000")
    assert len(chat.search("private")) == 1
    assert "Private" in chat.resume()
    chat.server.close()
    assert list(home.iterdir()) == list(project.iterdir()) == []


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
def test_state_is_the_users_alone(chat, home):
    chat.think()
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in home.rglob("*"))
