"""Installs each language's pinned tools, and runs the program that asks them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.bench.codegraph.truths import pyright, records, rust
from tests.bench.measure import DOWNLOADS, npm_install

_HERE = Path(__file__).parent
_SAMPLED_DEFINITIONS = 60


def compiled(language, root, arguments):
    """The truth of a code base in a compiled language. `arguments` go to its oracle."""
    ask = {"go": _go, "java": _java, "csharp": _csharp, "rust": _rust, "c": _clang, "cpp": _clang}[language]
    lines = ask(root.resolve(), arguments)
    return records.fold(lines, root, uses_make_edges=ask is not _clang)


def python_references(root, package, count=_SAMPLED_DEFINITIONS):
    server = npm_install("pyright@1.1.406") / ".bin" / "pyright-langserver"
    return pyright.references(server, root, package, count)


def typescript_references(root, count=_SAMPLED_DEFINITIONS):
    modules = npm_install("typescript@5.9.3")
    return json.loads(_output(["node", _HERE / "references.cjs", root, str(count)], NODE_PATH=str(modules)))


def traced_tests(root, package):
    """Runs a Python package's own tests. It is installed too, since some tests ask for its version."""
    python = _conda("python", "python=3.12") / "bin" / "python"
    with tempfile.TemporaryDirectory() as folder:
        copy, out = shutil.copytree(root, Path(folder, "project")), Path(folder, "truth.json")
        run = _uv_run("--python", python, "--with", "pytest==8.4.2", "--with", "trio", "--with", copy)
        subprocess.run([*run, _HERE / "traced_tests.py", copy, package, "tests", out], check=True)
        return json.loads(out.read_bytes())


def _go(root, arguments):
    toolchain = _conda("go", "go-nocgo=1.26.3")
    command = [toolchain / "bin" / "go", "run", _HERE / "oracle.go", root, *arguments]
    return _output(command, GOTOOLCHAIN="local", GOCACHE=str(DOWNLOADS / "go-cache")).splitlines()


def _java(root, arguments):
    return _output(["java", _HERE / "Oracle.java", root, *arguments]).splitlines()


def _csharp(root, arguments):
    """Builds the oracle against the Roslyn inside the .NET SDK, so that neither NuGet nor MSBuild is needed."""
    home = _conda("dotnet", "dotnet-sdk=10.0.401") / "lib" / "dotnet"
    references = next(home.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*"))
    roslyn = next(home.glob("sdk/*/Roslyn/bincore"))
    variables = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    with tempfile.TemporaryDirectory() as name:
        build = Path(name)
        for library in ("Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll"):
            shutil.copy(roslyn / library, build)
        shutil.copy(roslyn / "csc.runtimeconfig.json", build / "Oracle.runtimeconfig.json")
        options = [f"-r:{library}" for library in (*references.glob("*.dll"), *build.glob("*.dll"))]
        compiler = [home / "dotnet", roslyn / "csc.dll", "-nologo", f"-out:{build / 'Oracle.dll'}"]
        _output([*compiler, *options, _HERE / "Oracle.cs"], **variables)
        command = [home / "dotnet", build / "Oracle.dll", root, *arguments]
        return _output(command, REFERENCES=str(references), **variables).splitlines()


def _rust(root, arguments):
    packages = ("rust=1.95.0", "rust-src=1.95.0", "rust-std-x86_64-unknown-linux-gnu=1.95.0")
    return rust.records(_conda("rust", "--no-deps", *packages), root, arguments)


def _clang(root, arguments):
    return _output([*_uv_run("--with", "libclang==18.1.1"), _HERE / "c_and_cpp.py", root, *arguments]).splitlines()


def _conda(name, *packages):
    """The folder of an environment with these packages from conda-forge, which is made once."""
    folder = DOWNLOADS / "toolchains" / name
    if not folder.exists():
        command = ["micromamba", "create", "--quiet", "--yes", "--prefix", folder, "--channel", "conda-forge"]
        subprocess.run([*command, *packages], check=True, stdout=sys.stderr)
    return folder


def _uv_run(*options):
    uv = shutil.which("uv") or DOWNLOADS.parent / ".tools" / "bin" / "uv"
    return [uv, "run", "--quiet", "--isolated", "--no-project", *options, "python"]


def _output(command, **variables):
    return subprocess.check_output(command, env=os.environ | variables, encoding="utf-8")
