"""Runs at the start of each process under `make test COVERAGE=1`, and pauses tracing while libraries are imported.

Tracing the import of the MCP SDK would double the start of every server, and none of it is our code.
"""

import builtins
import sys

_import = builtins.__import__


def _import_untraced(name, *arguments, **options):
    tracer = sys.gettrace()
    if tracer is None or name in sys.modules or name.startswith(("seqthink", "tests")):
        return _import(name, *arguments, **options)
    sys.settrace(None)
    try:
        return _import(name, *arguments, **options)
    finally:
        sys.settrace(tracer)


builtins.__import__ = _import_untraced
