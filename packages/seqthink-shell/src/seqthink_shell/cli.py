"""The entry point of the command."""

from seqthink_common.cli.main import run
from seqthink_shell.program import PROGRAM


def main() -> None:
    run(PROGRAM)
