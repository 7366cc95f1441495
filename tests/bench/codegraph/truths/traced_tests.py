"""Which test files run each function's body. It needs Python 3.12 or newer, pytest and the project's test dependencies.

    python traced_tests.py ROOT PACKAGE_FOLDER TESTS_FOLDER OUT.json

A truth is `{tests, functions: [{name, file, line, body_line, tests, at_import}]}`. `at_import` marks a function that
importing the package runs, so that every test runs it. Each test file runs in a fork of its own, so that no cache which
one file fills hides a call from the next. Code that runs in subprocesses is not seen.
"""

import ast
import importlib
import json
import os
import sys
from pathlib import Path

import pytest

_TOOL_ID = 4


class _Tracer:
    """Notes the file, first line and name of each function of a package that starts."""

    def __init__(self, package):
        self.started = set()
        self._package = str(package)
        sys.monitoring.use_tool_id(_TOOL_ID, "truths")
        sys.monitoring.register_callback(_TOOL_ID, sys.monitoring.events.PY_START, self._on_start)
        sys.monitoring.set_events(_TOOL_ID, sys.monitoring.events.PY_START)

    def _on_start(self, code, _offset):
        if code.co_filename.startswith(self._package):
            self.started.add((code.co_filename, code.co_firstlineno, code.co_name))
        return sys.monitoring.DISABLE

    def restart(self):
        self.started.clear()
        sys.monitoring.restart_events()


class _Counter:
    """A pytest plugin that counts the tests which ran."""

    ran = 0

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and not report.skipped:
            self.ran += 1


def _run_in_fork(test_file, tracer):
    """The functions that a test file starts, or None if it has no test that runs."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        tracer.restart()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        counter = _Counter()
        pytest.main([test_file, "-q", "--assert=plain", "-p", "no:cacheprovider"], [counter])
        with os.fdopen(writing, "w") as pipe:
            json.dump([counter.ran, list(tracer.started)], pipe)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        ran, started = json.load(pipe)
    os.waitpid(child, 0)
    return set(map(tuple, started)) if ran else None


def _functions(node, prefix=""):
    """Top-level functions and methods with their names, also under `if` and `try`, but no nested ones."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield prefix + child.name, child
        elif isinstance(child, ast.ClassDef):
            yield from _functions(child, f"{prefix}{child.name}.")
        else:
            yield from _functions(child, prefix)


def _rows(path, file, started_by_test, at_import):
    for name, node in _functions(ast.parse(path.read_bytes())):
        key = str(path), min(part.lineno for part in [node, *node.decorator_list]), node.name
        tests = [test for test, started in started_by_test.items() if key in started]
        if not tests:
            continue
        has_docstring = ast.get_docstring(node) and len(node.body) > 1
        body_line = node.body[1 if has_docstring else 0].lineno
        row = {"name": name, "file": str(file), "line": node.lineno, "body_line": body_line, "tests": tests}
        if key in at_import:
            row["at_import"] = True
        yield row


def main(folder, package_folder, tests_folder, out):
    root, out = Path(folder).resolve(), Path(out).resolve()
    package = root / package_folder
    os.chdir(root)
    sys.path[0] = os.environ["PYTHONPATH"] = str(package.parent)
    tracer = _Tracer(package)
    importlib.import_module(package.name)
    at_import = set(tracer.started)

    started_by_test = {}
    for test_file in sorted(map(str, Path(tests_folder).rglob("test_*.py"))):
        started = _run_in_fork(test_file, tracer)
        if started is not None:
            started_by_test[test_file] = started
    functions = []
    for path in sorted(package.rglob("*.py")):
        file = path.relative_to(root)
        if "tests" not in file.parts and file.name != "conftest.py":
            functions += _rows(path, file, started_by_test, at_import)
    out.write_text(json.dumps({"tests": list(started_by_test), "functions": functions}), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
