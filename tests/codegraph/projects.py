"""Makes small projects, and reads their graphs."""

import json
import subprocess
import sys
import textwrap

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


def write(folder, files):
    """A value is text, which is dedented, or bytes, or a dict to write as JSON."""
    for path, content in files.items():
        if isinstance(content, dict):
            content = json.dumps(content)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def empty(paths):
    return dict.fromkeys(paths.split(), "")


def git(folder, *words):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


def commit_all(folder):
    for words in (("init",), ("add", "."), ("commit", "-m", "start")):
        git(folder, *words)


def relationships(server, path, /, **arguments):
    return server.call("get_file_relationships", filePath=path, **arguments).data


def imports(server, path, /, **arguments):
    return relationships(server, path, **arguments)["imports"]


def symbols(server, path):
    return [(symbol["name"], symbol["kind"], symbol["line"]) for symbol in relationships(server, path)["symbols"]]


def pages(server, tool, **arguments):
    """Every page of an answer."""
    replies = [server.call(tool, **arguments)]
    while offset := replies[-1].data.get("nextOffset"):
        replies.append(server.call(tool, **arguments, offset=offset))
    return replies
