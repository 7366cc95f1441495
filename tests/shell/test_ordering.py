import threading

from tests.shell.support import edit, posix, put


@posix
def test_calls_sent_at_once_take_effect_in_order_and_a_running_command_holds_up_none(spawn):
    shell = spawn("shell", "--sandbox", "off")
    waiting = shell.start("shell_execute", command="until test -e go; do sleep 0.02; done")
    calls = []
    for number in range(10):
        shell.start("write_file", path="log", content=f"{number}\n", append=True)
        calls.append(shell.start("read_file", path="log", offset=-1))
    last = shell.start("shell_execute", command="tail -n 1 log")
    assert [shell.finish(call).text for call in (*calls, last)] == [f"{number}\n" for number in (*range(10), 9)]
    shell.call("write_file", path="go", content="")
    assert "change:" not in shell.finish(waiting).notes


def test_servers_with_other_state_folders_and_nested_roots_lose_no_edit(mount, project, tmp_path):
    file = put(project / "sub/file", "".join(f"a{number}.\nb{number}.\n" for number in range(30)))

    def work(shell, letter):
        for number in range(30):
            shell.call("edit_file", path=str(file), edits=[edit(f"{letter}{number}.", f"{letter}{number}!")])

    servers = {"a": mount("shell"), "b": mount("shell", "--home", tmp_path / "other", "--root", file.parent)}
    threads = [threading.Thread(target=work, args=(shell, letter)) for letter, shell in servers.items()]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert file.read_bytes().count(b"!") == 60
