"""Builds wheels, sdists and one Claude Desktop bundle a server: `python .ci/dist.py FOLDER`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from importlib import import_module
from pathlib import Path
from typing import Any

from seqthink_common.cli.main import settings_of
from seqthink_common.server.program import Program
from seqthink_common.state.settings import Setting

REPOSITORY = Path(__file__).resolve().parent.parent
UV = os.environ.get("UV", "uv")

# What each bundle's settings form offers: the setting's name, and its title there.
FORMS = {
    "core": {"root": "Project folder", "profile": "Profile"},
    "web": {
        "brave-api-key": "Brave key",
        "exa-api-key": "Exa key",
        "tavily-api-key": "Tavily key",
        "tavily-keyless": "Tavily without a key",
        "searxng-url": "SearXNG address",
        "google-api-key": "Google key",
        "google-cx": "Google engine id",
        "allow-host": "Allowed private hosts",
    },
    "codegraph": {"root": "Folders"},
    "shell": {"root": "Folders", "read-only": "Read only", "network": "Network", "sandbox": "Sandbox"},
}
NEEDS_FOLDERS = ("codegraph", "shell")
# A bundle names the privacy policy of each outside service that it can send the user's words to.
PRIVACY_POLICIES = {
    "web": [
        "https://api-dashboard.search.brave.com/privacy-policy",
        "https://exa.ai/privacy-policy",
        "https://tavily.com/privacy",
        "https://policies.google.com/privacy",
    ],
}


def main(output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for stale in output.glob("seqthink[-_]*"):
        stale.unlink()
    for name in ("common", *FORMS):
        build_package(name, output)
    for name in FORMS:
        build_bundle(import_module(f"seqthink_{name}.program").PROGRAM, output)
    print(*sorted(output.glob("seqthink[-_]*")), sep="\n")


def build_package(name: str, output: Path) -> None:
    """From a copy, since a package can only include a licence that lies inside it."""
    with tempfile.TemporaryDirectory() as folder:
        ignored = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(REPOSITORY / "packages" / f"seqthink-{name}", folder, ignore=ignored, dirs_exist_ok=True)
        shutil.copy(REPOSITORY / "LICENSE", folder)
        command = [UV, "build", "--quiet", "--no-sources", "--out-dir", str(output), folder]
        subprocess.run(command, env=os.environ | {"SEQTHINK_RELEASE": "1"}, check=True)


def build_bundle(program: Program, output: Path) -> None:
    wheels = {f"seqthink-{name}": next(output.glob(f"seqthink_{name}-*.whl")) for name in ("common", program.name)}
    with zipfile.ZipFile(output / f"{program.command}-{program.version}.mcpb", "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr("manifest.json", json.dumps(manifest(program), indent=2))
        bundle.writestr("pyproject.toml", bundle_project(program, wheels))
        bundle.write(REPOSITORY / ".ci" / "bundle_server.py", "server.py")
        bundle.write(REPOSITORY / "LICENSE", "LICENSE")
        for wheel in wheels.values():
            bundle.write(wheel, f"wheels/{wheel.name}")


def bundle_project(program: Program, wheels: dict[str, Path]) -> str:
    """Our two packages come from the bundle, and the rest from the index, at the versions that we tested."""
    export = [UV, "export", "--frozen", "--package", program.command, "--no-dev", "--no-emit-workspace"]
    export += ["--no-hashes", "--no-annotate", "--no-header"]
    pins = subprocess.check_output(export, cwd=REPOSITORY, encoding="utf-8").splitlines()
    # The pins differ by system, and uv can only meet them if it resolves each system apart, as our lock does.
    workspace = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))
    sources = "\n".join(f'{name} = {{ path = "wheels/{wheel.name}" }}' for name, wheel in wheels.items())
    return f"""\
[project]
name = "{program.command}-bundle"
version = "{program.version}"
requires-python = ">=3.11,<3.15"  # The pinned versions have wheels for these on every system.
dependencies = {json.dumps(list(wheels))}

[tool.uv]
package = false
environments = {json.dumps(workspace["tool"]["uv"]["environments"], indent=4)}
constraint-dependencies = {json.dumps(pins, indent=4)}

[tool.uv.sources]
{sources}
"""


def manifest(program: Program) -> dict[str, Any]:
    settings = {setting.name: setting for setting in settings_of(program)}
    arguments = ["run", "--project", "${__dirname}", "${__dirname}/server.py", program.name]
    fields, variables = {}, {}
    for name, title in FORMS[program.name].items():
        key = name.replace("-", "_")
        fields[key] = {"title": title, **form_field(program, settings[name])}
        if name == "root":  # A list can only be filled in among the arguments.
            arguments.append(f"${{user_config.{key}}}")
        else:
            variables[settings[name].variables[0]] = f"${{user_config.{key}}}"
    return {
        "manifest_version": "0.4",
        "name": program.command,
        "version": program.version,
        "description": program.summary,
        "author": {"name": "seqthink"},
        "license": "MIT",
        "server": {
            "type": "uv",
            "entry_point": "server.py",
            "mcp_config": {"command": "uv", "args": arguments, "env": variables},
        },
        "tools_generated": True,
        "compatibility": {"platforms": ["darwin", "win32", "linux"], "runtimes": {"python": ">=3.11 <4"}},
        "privacy_policies": PRIVACY_POLICIES.get(program.name, []),
        "user_config": fields,
    }


def form_field(program: Program, setting: Setting[Any]) -> dict[str, Any]:
    if setting.name == "root":
        field = {"type": "directory", "description": "The folders that this server may use", "multiple": True}
        return field | ({"required": True} if program.name in NEEDS_FOLDERS else {"default": []})
    description = setting.help[0].upper() + setting.help[1:].replace("; repeatable", "; separate several with commas")
    if setting.metavar is None:
        return {"type": "boolean", "description": description, "default": False}
    if "|" in setting.metavar:
        description += f". One of {setting.metavar.replace('|', ', ')}"
    return {"type": "string", "description": description, "default": "", "sensitive": setting.secret}


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
