"""Turns a command into a job: picks its folder, its variables and its sandbox."""

import contextlib
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.errors import SettingError, ToolError
from seqthink_common.state.settings import Settings
from seqthink_shell.execution.environment import Environment, prepare_environment
from seqthink_shell.execution.job import Job
from seqthink_shell.files.access import Access
from seqthink_shell.files.protection import Protection
from seqthink_shell.processes.process import Invocation, Starter
from seqthink_shell.processes.shells import find_program, find_shell
from seqthink_shell.sandbox.confinement import Confinement, Survey
from seqthink_shell.sandbox.controls import ControlWatch
from seqthink_shell.settings import NETWORK, PASSED_VARIABLES, SANDBOX


@dataclass(frozen=True)
class Surroundings:
    """What all the commands of one server share."""

    environment: Environment
    confinement: Confinement | None
    """None when the sandbox is off."""


@dataclass(frozen=True)
class Launched:
    job: Job
    folder: Path
    root: Path
    surroundings: Surroundings
    watch: ControlWatch | None


class Launcher:
    def __init__(self, settings: Settings, protection: Protection, access: Access) -> None:
        if settings[SANDBOX] == "off" and settings[NETWORK] == "off":
            raise SettingError("--network off needs a sandbox to enforce it, so it cannot go with --sandbox off.")
        self.shell = find_shell(protection.roots.folders)
        self._settings = settings
        self._protection = protection
        self._access = access
        self._starter = Starter()
        self._lock = threading.Lock()
        self._surroundings: Surroundings | None = None

    def surroundings(self) -> Surroundings:
        """The variables and the sandbox. They wait for the first command, to keep the start quick. Raises ToolError."""
        with self._lock:
            if self._surroundings is None:
                confinement = self._start_sandbox()
                self._surroundings = Surroundings(prepare_environment(self._settings[PASSED_VARIABLES]), confinement)
            return self._surroundings

    def survey(self) -> Survey | None:
        """What the sandbox is to enforce for the next command. Blocks, and raises ToolError."""
        confinement = self.surroundings().confinement
        if confinement is None:
            return None
        try:
            return confinement.survey()
        except OSError as error:
            raise ToolError(f"The command could not be started: {error}.") from error

    def launch(self, command: str, cwd: str, survey: Survey | None, *, takes_input: bool) -> Launched:
        """Start a command, under the rules of `survey`. Raises ToolError."""
        arguments, added = self.shell.invocation(command)
        target = self._access.to_read(cwd)
        if not os.path.isdir(target.path):
            raise ToolError(f"cwd must be a folder that exists, and {target.name} is not.")
        surroundings = self.surroundings()
        variables = {**surroundings.environment.variables, **added, "PWD": str(target.path)}
        invocation = Invocation(arguments, target.path, variables, takes_input)
        watch = None
        try:
            if surroundings.confinement and survey:
                watch = ControlWatch(survey.controls)
                with surroundings.confinement.confine(invocation, survey.layout, command) as confined:
                    job = Job(command, confined, self._starter)
            else:
                job = Job(command, invocation, self._starter)
        except OSError as error:
            raise ToolError(f"The command could not be started: {error}.") from error
        root = self._protection.roots.holding(target.path) or target.root
        return Launched(job, target.path, root, surroundings, watch)

    def run_helper(self, arguments: Sequence[str], folder: Path) -> str:
        """The output of a short program of our own choosing, run in the sandbox. Empty if it fails. Blocks."""
        surroundings = self.surroundings()
        program = find_program(arguments[0], self._protection.roots.folders)
        if program is None or surroundings.confinement is None:
            return ""
        invocation = Invocation([program, *arguments[1:]], folder, surroundings.environment.variables)
        with contextlib.suppress(OSError):
            ended = surroundings.confinement.run(invocation)
            if ended.exit_code == 0:
                return os.fsdecode(ended.output)
        return ""

    def close(self) -> None:
        with self._lock:
            self._starter.close()
            if self._surroundings and self._surroundings.confinement:
                self._surroundings.confinement.close()

    def _start_sandbox(self) -> Confinement | None:
        settings = self._settings
        if settings[SANDBOX] == "off":
            return None
        caches = settings.home.cache / "packages"
        has_network = settings[NETWORK] == "on"
        confinement = Confinement(self._protection, self._starter, caches, settings[SANDBOX], network=has_network)
        self._access.find_temporary = confinement.scratch.temporary_file
        return confinement
