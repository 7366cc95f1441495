"""The entry point of the command. A hook runs after every tool of a client, so it must not wait for imports."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from seqthink_core.hooks.entry import run_hook

        sys.exit(run_hook(sys.argv[2:]))

    from seqthink_common.cli.main import run
    from seqthink_core.program import PROGRAM

    run(PROGRAM)
