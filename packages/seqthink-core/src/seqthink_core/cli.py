"""The entry point of the command. A hook runs after every tool of a client, so it must not wait for imports."""

import os
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from seqthink_core.hooks.entry import run_hook

        # It has closed its files and flushed its reply, and the client should not wait for Python to tidy up.
        os._exit(run_hook(sys.argv[2:]))

    from seqthink_common.cli.main import run
    from seqthink_core.program import PROGRAM

    run(PROGRAM)
