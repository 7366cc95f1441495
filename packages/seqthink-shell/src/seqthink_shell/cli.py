"""The entry point of the command. A hook runs around every command of a client, so it must not wait for imports."""

import os
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from seqthink_common.hooks.serving import serve_hook
        from seqthink_shell.hooks.handler import handle

        # It has closed its stores and flushed its reply, and the client should not wait for Python to tidy up.
        os._exit(serve_hook(sys.argv[2:], handle))

    from seqthink_common.cli.main import run
    from seqthink_shell.program import PROGRAM

    run(PROGRAM)
