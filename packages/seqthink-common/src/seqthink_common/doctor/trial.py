"""Starts a server as a client does, to see whether it answers."""

import asyncio
import contextlib
import json
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seqthink_common.errors import SeqthinkError
from seqthink_common.text import fold_space, one_line

PATIENCE_SECONDS = 60
_GREETING = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "doctor", "version": "1"}}


class TrialError(SeqthinkError):
    """Completes the sentence "The server ..."."""


@dataclass(frozen=True)
class Answer:
    version: str
    tools: Sequence[Mapping[str, Any]]
    seconds: float


@dataclass(frozen=True)
class Trial:
    """Both methods raise TrialError."""

    command: Sequence[str]
    environment: Mapping[str, str]
    folder: str

    def greet(self) -> Answer:
        with tempfile.TemporaryFile() as log:
            try:
                return asyncio.run(self._greet(log.fileno()))
            except TimeoutError:
                problem = f"did not answer within {PATIENCE_SECONDS} seconds"
            except (EOFError, ConnectionError):
                problem = "ended without answering"
            except OSError as error:
                problem = f"cannot be started ({error.strerror}: {error.filename or self.command[0]})"
            log.seek(0)
            raise TrialError(problem + _last_words(log.read()))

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
            raise TrialError("could not run its checks" + _last_words(ended.stderr)) from error

    async def _greet(self, log: int) -> Answer:
        started = time.perf_counter()
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log, "limit": 1 << 24}
        process = await asyncio.create_subprocess_exec(*self.command, env=self.environment, cwd=self.folder, **pipes)
        assert process.stdin and process.stdout
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                _send(process.stdin, id=1, method="initialize", params=_GREETING)
                version = await _receive(process.stdout, "serverInfo", "version")
                _send(process.stdin, method="notifications/initialized")
                _send(process.stdin, id=2, method="tools/list")
                return Answer(version, await _receive(process.stdout, "tools"), time.perf_counter() - started)
        finally:
            process.stdin.close()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), PATIENCE_SECONDS / 10)
            if process.returncode is None:
                process.kill()
                await process.wait()


def _send(pipe: asyncio.StreamWriter, **message: object) -> None:
    pipe.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")


async def _receive(pipe: asyncio.StreamReader, *path: str) -> Any:
    line = await pipe.readuntil()
    try:
        value = json.loads(line)["result"]
        for key in path:
            value = value[key]
    except (ValueError, LookupError, TypeError) as error:
        raise TrialError(f"answered with something else: {one_line(line.decode(errors='replace'), 200)}") from error
    return value


def _last_words(log: bytes) -> str:
    lines = log.decode(errors="replace").strip().splitlines()
    return f". Its log ends: {fold_space(' '.join(lines[-3:]))[-600:]}" if lines else ""
