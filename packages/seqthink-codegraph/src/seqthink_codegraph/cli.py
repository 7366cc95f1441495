"""The entry point of the command."""

import contextlib
import dataclasses
from functools import partial

from seqthink_codegraph.index.workers import MOST_WORKERS, collect_garbage_rarely, new_workers
from seqthink_codegraph.program import PROGRAM, build
from seqthink_common.cli.main import build_parser, run


def _will_serve() -> bool:
    """Whether the command line starts the server, and not a subcommand, `--version` or an error message."""
    parser = build_parser(PROGRAM)
    options, unknown = parser.parse_known_args()
    return options.run is parser.get_default("run") and not (options.version or unknown)


def main() -> None:
    collect_garbage_rarely()
    if not _will_serve():
        run(PROGRAM)
    with contextlib.closing(new_workers()) as workers:
        workers.start(MOST_WORKERS)  # On the cores that idle while this one imports the SDK.
        run(dataclasses.replace(PROGRAM, build=partial(build, workers=workers)))
