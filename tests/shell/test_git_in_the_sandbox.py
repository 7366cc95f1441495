import pytest

from tests.shell.support import git, linux, noted, put

pytestmark = linux


@pytest.fixture
def run(mount, project, home):
    put(home / ".gitconfig", "[user]\nname=t\nemail=t@example.org\n")
    put(project / ".claude/settings.json", "1\n")
    put(project / ".gitignore", "up.git\n")
    git(
        "git init -qb main && git add . && git commit -qm one && git checkout -qb team"
        " && echo 2 > .claude/settings.json && git commit -qam two && git checkout -q main"
        " && git clone -q --bare . up.git && git remote add origin $PWD/up.git && git fetch -q"
    )
    shell = mount("shell", "--sandbox", "bubblewrap")
    return lambda command, **options: shell.call("shell_execute", command=command, **options)


@pytest.mark.parametrize("command", ["git checkout team", "git checkout team -- . || true", "git merge team"])
def test_a_protected_file_that_git_left_behind_is_reported_even_without_output(run, command):
    result = run(f"({command}) >/dev/null 2>&1")
    is_left_behind = ".claude" in git("git diff --name-only")
    assert ("git restore -- .claude/settings.json" in result.notes) == is_left_behind
    assert is_left_behind or command != "git checkout team"


@pytest.mark.parametrize("command", ["git checkout -qb other", "git rm -q --cached -r .claude", "git reset -q team"])
def test_git_that_did_all_it_was_asked_draws_no_warning(run, command):
    assert "Warning" not in run(command).notes


@pytest.mark.parametrize(
    ("command", "upstream"),
    [
        ("git checkout -qb f --track origin/main", "origin/main"),
        ("git checkout -qb f && git push -qu origin f", "origin/f"),
        ("git checkout -qb f --no-track origin/main", ""),
    ],
)
def test_a_branch_tracks_what_it_was_told_to(run, command, upstream):
    assert "Warning" not in run(command).notes
    assert git("git branch --list f --format='%(upstream:short)'").strip() == upstream


def test_a_worktree_is_removed_whole_unless_git_refuses(run, project):
    run("git worktree add -q guarded -b g")
    assert "Ask the user to delete the rest" in run("git worktree remove guarded").notes
    run("git worktree add -q wt -b w && rm -r wt/.claude && echo work > wt/new")
    run("git worktree remove wt")
    assert (project / "wt/new").exists()
    assert "was removed" in run("git worktree remove --force wt").notes
    assert not (project / "wt").exists()
    assert "/wt " not in git("git worktree list")


def test_a_linked_worktree_is_told_which_root_it_lacks(run, mount, project):
    git("git worktree add -q ../linked -b linked")
    shell = mount("shell", "--sandbox", "bubblewrap", "--root", project.parent / "linked")
    assert f"--root {project}\n" in shell.call("shell_execute", command="echo > f; git add f").notes


def test_a_command_finds_no_wrapper_and_is_told_of_hidden_jobs(run, project):
    assert run(f"pgrep -f no_such_worker; pgrep -f {project}; echo done").text == "done\n"
    assert "shell_job" not in run("ps").notes
    run("sleep 60", waitSeconds=0)
    assert "shell_job" in run("pgrep sleep").notes


def test_the_temporary_folder_can_be_read_and_a_job_awaited(mount, sandbox, home):
    shell = mount("shell", "--sandbox", sandbox)
    outside = put(home / "outside", "no")
    command = f"echo kept > $TMPDIR/a; ln -s {outside} $TMPDIR/link; echo early; sleep 1.3"
    job = shell.call("shell_execute", command=command, waitSeconds=0)
    assert "exit code 0" in shell.call("shell_job", jobId=noted("jobId", job), waitSeconds=600).notes
    assert shell.call("read_file", path="$TMPDIR/a").text == "kept\n"
    link = shell.call("shell_execute", command="printf $TMPDIR/link", waitSeconds=600).text
    assert "outside the roots" in shell.refusal("read_file", path=link)
