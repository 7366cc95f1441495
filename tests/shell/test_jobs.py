import os
import signal
import sys

import psutil
import pytest

from seqthink_shell.execution import runner, waiting
from tests.harness import HANDSHAKE, STATELESS, Wire, command_of
from tests.http_harness import HttpClient, HttpServer
from tests.shell.support import PYTHON, eventually, linux, noted, output_until, posix, processes_in

pytestmark = posix

# A grandchild, and one in a session of its own. Where orphans can be found, that one is an orphan too.
DETACH = "import os, time; os.setsid(); open('ready', 'w'); time.sleep(99)"
TREE = f'(sleep 99; true) & ({PYTHON} -c "{DETACH}" {"&" * (sys.platform == "linux")}); sleep 99'


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(waiting, "_QUIET_SECONDS", 0.02)


@pytest.fixture
def work(project):
    """A folder that only the command's processes work in."""
    (folder := project / "work").mkdir()
    return folder


def start(shell, command, **options):
    return shell.call("shell_execute", command=command, waitSeconds=0, **options)


def test_a_slow_command_becomes_a_job_whose_output_comes_once(shell, project):
    os.mkfifo("gate")
    started = start(shell, "echo one; cat gate; exit 4")
    job = noted("jobId", started)
    assert "still running" in started.notes
    assert output_until(shell, started, "one") == "one\n"
    assert shell.call("shell_job").data["jobs"][0].items() >= {"jobId": job, "status": "running"}.items()

    (project / "gate").write_bytes(b"two\n")
    text, last = "", started
    while "exit code 4\n" not in last.notes:
        last = shell.call("shell_job", jobId=job)
        text += last.text
    assert text == "two\n"
    assert "No new output" in shell.call("shell_job", jobId=job, action="kill").notes
    assert shell.call("shell_job", jobId=job, action="log").text == "one\ntwo\n"
    assert shell.call("shell_job", action="list").data["jobs"][0].items() >= {"status": "ended", "exitCode": 4}.items()


def test_a_conversation_through_open_input(shell, monkeypatch):
    started = start(shell, 'while read -r line; do echo "got $line"; done; echo bye', stdin="a\n", keepStdinOpen=True)
    job = noted("jobId", started)
    assert output_until(shell, started, "got a") == "got a\n"
    assert shell.call("shell_job", jobId=job, action="input", input="b\n").text == "got b\n"
    with monkeypatch.context() as patch:
        patch.setattr(runner, "_ANSWER_SECONDS", 0)
        assert "did not end in a newline" in shell.call("shell_job", jobId=job, input="c").notes
    assert shell.call("shell_job", jobId=job, action="input").text == "bye\n"
    assert "takes no input" in shell.refusal("shell_job", jobId=job, input="d\n")


def test_mistaken_job_calls(shell, monkeypatch):
    job = noted("jobId", start(shell, "sleep 99"))
    assert "keepStdinOpen" in shell.refusal("shell_job", jobId=job, action="input", input="x")
    assert "not poll" in shell.refusal("shell_job", jobId=job, action="poll", input="x")
    assert "needs a jobId" in shell.refusal("shell_job", action="kill")
    assert "no job job_1" in shell.refusal("shell_job", jobId="job_1", action="poll")
    monkeypatch.setattr("seqthink_shell.execution.job.LARGEST_INPUT", 300_000)
    deaf = noted("jobId", start(shell, "sleep 99", stdin="x" * 200_000, keepStdinOpen=True))
    assert "has not read" in shell.refusal("shell_job", jobId=deaf, input="x" * 200_000)


def test_a_child_left_in_the_background_goes_on_as_a_job(mount, work, any_sandbox, monkeypatch):
    monkeypatch.setattr(waiting, "_BACKGROUND_SECONDS", 0.05)
    shell = mount("shell", "--sandbox", any_sandbox)
    result = shell.call("shell_execute", command="sleep 99 & echo started", cwd="work")
    assert output_until(shell, result, "started") == "started\n"
    assert "exit code 0, but what it started in the background is still running" in result.notes
    assert "background was killed" in shell.call("shell_job", jobId=noted("jobId", result), action="kill").notes
    eventually(lambda: not processes_in(work))


def test_kill_ends_the_whole_tree(mount, work, any_sandbox):
    shell = mount("shell", "--sandbox", any_sandbox)
    job = noted("jobId", start(shell, TREE, cwd="work"))
    eventually((work / "ready").exists)
    assert len(processes_in(work)) >= 4
    assert shell.call("shell_job", jobId=job, action="kill").notes.startswith("killed")
    assert processes_in(work) == []
    assert shell.call("shell_job", action="list").data["jobs"][0]["status"] == "killed"


def test_kill_asks_first_and_then_insists(shell, work):
    command = "trap 'echo asked' TERM; echo ready; while true; do sleep 0.05; done 2>/dev/null"
    started = start(shell, command, cwd="work")
    output_until(shell, started, "ready")
    assert shell.call("shell_job", jobId=noted("jobId", started), action="kill").text == "asked\n"
    assert processes_in(work) == []


@pytest.mark.parametrize("ending", ["cancel", "end of input", "SIGTERM", "SIGKILL"])
def test_cancelling_or_ending_the_server_ends_the_whole_tree(spawn, work, ending, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("temporary")
    server = spawn("shell", env={"TMPDIR": str(temporary)})
    call = server.start("shell_execute", command=TREE, cwd="work")
    eventually((work / "ready").exists)
    if ending == "cancel":
        server.notify("notifications/cancelled", requestId=call)
    elif ending == "end of input":
        assert server.stop() == 0
        assert os.listdir(temporary) == []
    else:
        server.process.send_signal(getattr(signal, ending))
    eventually(lambda: not processes_in(work))


@linux
@pytest.mark.parametrize("name", ["TERM", "KILL"])
def test_a_command_that_kills_its_supervisor_ends_too(shell, work, name):
    notes = shell.call("shell_execute", command=f"sleep 0.1; kill -{name} $PPID; sleep 99", cwd="work").notes
    assert "exit code 1" in notes
    eventually(lambda: not processes_in(work))


def test_jobs_are_bounded(mount, monkeypatch):
    for name, value in {"MOST_RUNNING": 2, "MOST_ENDED": 2, "_ROOM_SECONDS": 0.01}.items():
        monkeypatch.setattr(runner, name, value)
    shell = mount("shell", "--sandbox", "off")
    jobs = [noted("jobId", start(shell, "sleep 99")) for _ in range(2)]
    assert "2 jobs are running" in shell.refusal("shell_execute", command="true")
    for _ in range(3):
        shell.call("shell_job", jobId=jobs[-1], action="kill")
        jobs.append(noted("jobId", start(shell, "sleep 99")))
    assert [job["jobId"] for job in shell.call("shell_job").data["jobs"]] == [jobs[0], *jobs[2:]]
    assert "There is no job" in shell.refusal("shell_job", jobId=jobs[1])


def test_a_long_wait_reports_progress():
    quick = "from seqthink_shell.execution import waiting; waiting._PROGRESS_SECONDS = 0.01"
    with Wire([sys.executable, "-c", f"{quick}; import seqthink_shell.__main__", "--sandbox", "off"]) as server:
        arguments = {"command": "sleep 75", "waitSeconds": 0.3}
        server.request("tools/call", name="shell_execute", arguments=arguments, _meta={"progressToken": 1})
        assert "still running" in server.notifications[0]["params"]["message"]


def test_http_clients_share_no_jobs_or_reads_but_an_id_reaches_its_job(project):
    token = "a-long-enough-test-token"
    with HttpServer(command_of("shell", "--sandbox", "off"), env={"SEQTHINK_TOKEN": token}) as server:
        clients = [
            HttpClient(server.url, generation, {"Authorization": f"Bearer {token}"})
            for generation in (HANDSHAKE, HANDSHAKE, STATELESS)
        ]
        for client in clients:
            client.greet()
        first, second, stateless = clients
        own, unowned = (noted("jobId", start(client, "sleep 99")) for client in (first, stateless))
        listed = [[job["jobId"] for job in client.call("shell_job").data["jobs"]] for client in clients]
        assert listed == [[own], [], []]
        assert "killed" in stateless.call("shell_job", jobId=unowned, action="kill").notes

        first.call("write_file", path="file", content="first")
        assert "never read" in second.call("write_file", path="file", content="second").text
        stateless.call("read_file", path="file")
        assert "has changed since" in first.refusal("write_file", path="file", content="again")


def test_jobs_and_new_commands_survive_the_end_of_the_supervisors_parent(shell):
    job = noted("jobId", start(shell, "cat", keepStdinOpen=True))
    started = start(shell, "echo $PPID.; sleep 99")
    script = psutil.Process(int(output_until(shell, started, ".").strip(".\n"))).parent()
    assert script.ppid() == os.getpid()
    script.kill()
    eventually(lambda: script.status() == psutil.STATUS_ZOMBIE)
    assert shell.call("shell_execute", command="echo again").text == "again\n"
    assert shell.call("shell_job", jobId=job, input="still here\n").text == "still here\n"


@linux
def test_a_command_inherits_no_descriptors_and_no_ignored_signals(mount, any_sandbox):
    shell = mount("shell", "--sandbox", any_sandbox)
    output = shell.call("shell_execute", command="ls /proc/$$/fd; grep SigIgn /proc/self/status").text
    *descriptors, _, ignored = output.split()
    assert descriptors == ["0", "1", "2"]
    assert not any(int(ignored, 16) >> (number - 1) & 1 for number in (signal.SIGPIPE, signal.SIGCHLD))
