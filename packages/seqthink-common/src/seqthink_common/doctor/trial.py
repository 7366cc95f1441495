"""Starts a server as a client does, to see whether it answers."""

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from seqthink_common.errors import SeqthinkError
from seqthink_common.text import fold_space

if TYPE_CHECKING:
    from seqthink_common.transport.client import Answer

PATIENCE_SECONDS = 60


class TrialError(SeqthinkError):
    """Completes the sentence "The server ..."."""


@dataclass(frozen=True)
class Trial:
    """Both methods raise TrialError."""

    command: Sequence[str]
    environment: Mapping[str, str]
    folder: str

    def greet(self) -> "Answer":
        from seqthink_common.transport.client import NoAnswer, greet  # The SDK is slow to import.

        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            try:
                return greet(self.command, self.environment, self.folder, log, PATIENCE_SECONDS)
            except NoAnswer as error:
                log.seek(0)
                raise TrialError(f"{error}{_last_words(log.read())}") from error

    def output_with(self, *words: str) -> Any:
        """The JSON that the same command prints when these words are added."""
        try:
            ended = subprocess.run(
                [*self.command, *words],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=self.environment,
                cwd=self.folder,
                timeout=PATIENCE_SECONDS,
            )
            return json.loads(ended.stdout)
        except subprocess.TimeoutExpired as error:
            raise TrialError(f"did not finish its checks within {PATIENCE_SECONDS} seconds") from error
        except ValueError as error:
            raise TrialError("could not run its checks" + _last_words(ended.stderr.decode(errors="replace"))) from error


def _last_words(log: str) -> str:
    lines = log.strip().splitlines()
    return f". Its log ends: {fold_space(' '.join(lines[-3:]))[-600:]}" if lines else ""
