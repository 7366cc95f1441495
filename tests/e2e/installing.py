"""Runs installers. Unlike the servers, they get the user's real environment, which says how to reach the index."""

import os
import subprocess
import sys
import zipfile

from tests.e2e.jobs import REPOSITORY

UV = os.environ.get("UV", "uv")
# Read on import, before any fixture changes it.
USER_ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONPATH")}


def run(*command, **options):
    """The output and the log of a command that must succeed."""
    options = {"env": USER_ENVIRONMENT, "encoding": "utf-8", "errors": "replace", **options}
    ended = subprocess.run([*map(str, command)], capture_output=True, **options)
    assert ended.returncode == 0, (ended.stdout + ended.stderr)[-4000:]
    return ended


def build_dist(folder):
    run(sys.executable, REPOSITORY / ".ci" / "dist.py", folder)
    return folder


def unpack_bundle(dist, server, folder):
    [bundle] = dist.glob(f"seqthink-{server}-*.mcpb")
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(folder)
    return folder
