"""The sandbox is not in the way of the tools that people use. Packages come from files that the test makes."""

import io
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.shell.support import PYTHON, posix, put

pytestmark = posix


@pytest.fixture
def succeed(mount, sandbox):
    shell = mount("shell", "--sandbox", sandbox)

    def run(command):
        result = shell.call("shell_execute", command=command, waitSeconds=40)
        assert result.notes.startswith("exit code 0\n"), result.text + result.notes
        return result.text

    return run


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def test_pytest(succeed, project):
    put(project / "test_it.py", "def test_it(tmp_path):\n    (tmp_path / 'file').touch()\n")
    assert "1 passed" in succeed(f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTHON} -m pytest")


@needs("git")
def test_git_commit_with_the_users_name_and_hooks(succeed, project, home):
    put(home / ".gitconfig", "[user]\nname = Tester\nemail = tester@example.test\n")
    subprocess.run(["git", "init", "-q"], check=True)
    put(project / ".git/hooks/pre-commit", "#!/bin/sh\necho hook ran\n").chmod(0o755)
    put(project / "file", "one")
    assert "hook ran" in succeed("git add file && git commit -m First && git checkout -b topic")
    assert succeed("echo two > file && git stash -q && git gc -q && git log -1 --format=%an") == "Tester\n"


@needs("uv")
def test_uv_sync(succeed, project, home):
    (home / "wheels").mkdir()
    with zipfile.ZipFile(home / "wheels/tiny-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "print('installed')")
        wheel.writestr("tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
        wheel.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("tiny-1.0.dist-info/RECORD", "")
    put(project / "pyproject.toml", '[project]\nname = "app"\nversion = "0"\ndependencies = ["tiny"]\n')
    succeed(f"env -u UV_FROZEN uv sync --offline --no-index --find-links ~/wheels --python '{sys.executable}'")
    assert succeed(".venv/bin/python -m tiny") == "installed\n"


@needs("npm")
def test_npm_install(succeed, project, home):
    files = {"package.json": json.dumps({"name": "tiny", "version": "1.0.0"}), "index.js": "console.log('installed')"}
    with tarfile.open(home / "tiny.tgz", "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    put(project / "package.json", "{}")
    succeed("npm install --offline --no-audit --no-fund --no-update-notifier ~/tiny.tgz")
    assert succeed("node -e \"require('tiny')\"") == "installed\n"


@needs("npm")
def test_a_global_install_is_on_the_path_of_later_commands(succeed, project):
    put(project / "tool/package.json", json.dumps({"name": "tool", "version": "1.0.0", "bin": {"tiny-tool": "a.js"}}))
    put(project / "tool/a.js", "#!/usr/bin/env node\nconsole.log('installed')")
    assert "warn" not in succeed("npm install -g --offline --no-audit --no-fund --no-update-notifier ./tool")
    assert succeed("tiny-tool") == "installed\n"


@needs("corepack")
def test_corepack_enable(succeed, home):
    assert succeed("corepack enable && command -v pnpm").startswith(str(home))


def test_pnpm_has_a_store_of_its_own_at_the_users_path_where_that_can_be_mounted(succeed, sandbox, home, project):
    users = put(home / ".local/share/pnpm/store/theirs", "").parent
    assert succeed('echo "$npm_config_store_dir"') == "\n"  # npm would warn of it.
    put(project / "pnpm-lock.yaml", "")
    store = succeed('mkdir -p "$npm_config_store_dir/ours" && printf %s "$npm_config_store_dir"')
    assert (store == str(users)) == (sandbox == "bubblewrap")
    assert [path.name for path in users.iterdir()] == ["theirs"]
