"""Installs as users do, outside the checkout. It needs the package index, so `make test-installs` runs it apart."""

import json
import os
import re
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.e2e.installing import USER_ENVIRONMENT, UV, build_dist, run, unpack_bundle
from tests.e2e.jobs import REPOSITORY, SERVERS, job_of
from tests.harness import Wire

VERSION = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
OWN_DEPENDENCIES = {
    "core": {"markdown-it-py"},
    "web": {"trafilatura", "httpx", "tenacity", "lxml", "markdown-it-py"},
    "codegraph": {"libcst", "tree-sitter"},
    "shell": set(),
}


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    return build_dist(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working tree, so that changes are tested before they are committed."""
    folder = tmp_path_factory.mktemp("clone")
    shutil.copytree(REPOSITORY / "packages", folder / "packages", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "uv.lock", "Makefile", ".gitignore"):
        shutil.copy(REPOSITORY / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=tests", "-c", "user.email=tests@example.com"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "The working tree"]):
        run(*git, *words)
    return folder


def git_url(clone, server):
    return f"git+{clone.as_uri()}#subdirectory=packages/seqthink-{server}"


def command_in(config, server):
    entry = json.loads(config)["mcpServers"][f"seqthink-{server}"]
    return [entry["command"], *entry["args"]]


def check_that_no_index_was_asked_for_our_names(log):
    pages = set(re.findall(r"https?://\S+/([\w.-]+)/(?=\s|$|\")", log))
    assert pages & {"pydantic", "markdown-it-py"}, "The log no longer shows which names were looked up."
    assert not [name for name in pages if name.startswith("seqthink")]


def locked_versions(folder):
    lock = tomllib.loads((folder / "uv.lock").read_text(encoding="utf-8"))
    return {(package["name"], package.get("version", VERSION)) for package in lock["package"]}


class Environment:
    def __init__(self, folder):
        run(UV, "venv", "--python", sys.executable, folder)
        self.scripts = folder / ("Scripts" if sys.platform == "win32" else "bin")
        self.python = shutil.which("python", path=self.scripts)

    def uv_install(self, *requirements):
        ended = run(UV, "pip", "install", "--verbose", "--python", self.python, *requirements)
        check_that_no_index_was_asked_for_our_names(ended.stderr)

    def pip(self, *words):
        return run(sys.executable, "-m", "pip", "--python", self.python, *words)

    def pip_install(self, *requirements):
        ended = self.pip("install", "-vv", "--no-compile", *requirements)
        check_that_no_index_was_asked_for_our_names(ended.stdout)

    def packages(self):
        listed = json.loads(run(UV, "pip", "list", "--python", self.python, "--format", "json").stdout)
        return {package["name"]: package["version"] for package in listed}

    def check_job(self, server, project):
        command = shutil.which(f"seqthink-{server}", path=self.scripts)
        assert run(command, "--version").stdout == f"seqthink-{server} {VERSION}\n"
        with job_of(server, project) as job, Wire([command, *job.flags], cwd=project.anchor) as wire:
            assert wire.greeting["serverInfo"]["version"] == VERSION
            job.do(wire)


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path / "environment")


@pytest.mark.parametrize("source", ["wheels", "git"])
@pytest.mark.parametrize("server", SERVERS)
def test_a_server_installed_alone_does_its_job(server, source, environment, project, request):
    if source == "git":
        environment.uv_install(git_url(request.getfixturevalue("clone"), server))
    else:
        dist = request.getfixturevalue("dist")
        environment.uv_install(*(next(dist.glob(f"seqthink_{name}-*.whl")) for name in ("common", server)))
    packages = environment.packages()
    ours = {name: version for name, version in packages.items() if name.startswith("seqthink")}
    assert ours == {"seqthink-common": VERSION, f"seqthink-{server}": VERSION}
    assert packages.keys() & set().union(*OWN_DEPENDENCIES.values()) == OWN_DEPENDENCIES[server]
    environment.check_job(server, project)


def test_pip_installs_from_a_git_url_and_a_folder_and_removes_one_of_two(clone, environment, project):
    environment.pip_install(git_url(clone, "shell"))
    environment.pip_install(clone / "packages" / "seqthink-core")
    environment.check_job("shell", project)
    environment.pip("uninstall", "--yes", "seqthink-shell")
    assert "seqthink-shell" not in environment.packages()
    environment.check_job("core", project)


def test_sdists_build_without_the_clone_and_wheels_carry_the_licence(dist, environment, project):
    environment.uv_install(*(next(dist.glob(f"seqthink_{name}-*.tar.gz")) for name in ("common", "core")))
    environment.check_job("core", project)
    for wheel in dist.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            assert any(name.endswith("/LICENSE") for name in archive.namelist()), wheel


@pytest.mark.parametrize("server", SERVERS)
def test_a_bundle_resolves_for_every_system(server, dist, tmp_path):
    """uv does this at a bundle's first start, so a conflict on any system stops it on all of them."""
    bundle = unpack_bundle(dist, server, tmp_path / "bundle")
    run(UV, "lock", "--project", bundle)
    bundled, tested = (locked_versions(folder) for folder in (bundle, REPOSITORY))
    assert bundled - tested == {(f"seqthink-{server}-bundle", VERSION)}


def test_a_built_bundle_starts_and_does_its_job(dist, project, tmp_path):
    """With the manifest's own command, filled in as Claude Desktop does."""
    bundle = unpack_bundle(dist, "core", tmp_path / "Claude Extensions")
    launch = json.loads((bundle / "manifest.json").read_bytes())["server"]["mcp_config"]
    assert launch["command"] == "uv"
    arguments = [
        word.replace("${__dirname}", str(bundle)).replace("${user_config.root}", str(project))
        for word in launch["args"]
    ]
    environment = USER_ENVIRONMENT | launch["env"] | {"SEQTHINK_HOME": os.environ["SEQTHINK_HOME"]}
    with job_of("core", project) as job, Wire([UV, *arguments], env=environment, cwd=bundle) as wire:
        assert wire.greeting["serverInfo"]["version"] == VERSION
        job.do(wire)


def test_uvx_mounts_a_lasting_copy_and_prints_a_command_that_fetches_one(clone, project, tmp_path):
    tools = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    environment = USER_ENVIRONMENT | tools | {"SEQTHINK_HOME": os.environ["SEQTHINK_HOME"]}
    install = [UV, "tool", "run", "--verbose", "--from", git_url(clone, "core"), "seqthink-core", "install", "cursor"]
    with job_of("core", project) as job:
        printed = run(*install, *job.flags, "--print", env=environment)
        check_that_no_index_was_asked_for_our_names(printed.stderr)
        with Wire(command_in(printed.stdout, "core"), cwd=project.anchor, env=environment) as wire:
            assert wire.tools()
        run(*install, *job.flags, "--config", tmp_path / "mcp.json", env=environment)
        command = command_in((tmp_path / "mcp.json").read_bytes(), "core")
        assert Path(command[0]).is_relative_to(tmp_path / "tools")
        with Wire(command, cwd=project.anchor, env={"PATH": os.defpath}) as wire:
            job.do(wire)


@pytest.mark.skipif(sys.platform == "win32", reason="needs make")
def test_make_install_takes_a_clone_to_mounted_servers(clone, project, tmp_path):
    folder = shutil.copytree(clone, tmp_path / "my clone")
    environment = USER_ENVIRONMENT | {"CLAUDE_CONFIG_DIR": str(tmp_path)}
    run("make", "install", f"ROOT={project}", "SERVERS=shell,core", "CLIENT=claude-code", cwd=folder, env=environment)
    config = (tmp_path / ".claude.json").read_bytes()
    assert list(json.loads(config)["mcpServers"]) == ["seqthink-shell", "seqthink-core"]
    command = command_in(config, "shell")
    with job_of("shell", project) as job, Wire(command, cwd="/", env={"PATH": os.defpath}) as wire:
        job.do(wire)
    run("make", "uninstall", "CLIENT=claude-code", cwd=folder, env=environment)
    assert json.loads((tmp_path / ".claude.json").read_bytes()) == {"mcpServers": {}}
