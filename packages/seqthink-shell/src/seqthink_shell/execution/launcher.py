"""Turns a command into a job: picks its folder, its variables and its sandbox."""

import contextlib
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.cli.settings import Settings
from seqthink_common.errors import SettingError, ToolError
from seqthink_shell.execution.environment import Environment, prepare_environment
from seqthink_shell.execution.job import Job
from seqthink_shell.execution.process import Invocation, Starter
from seqthink_shell.execution.shells import find_program, find_shell
from seqthink_shell.files.access import Access
from seqthink_shell.files.protection import Protection
from seqthink_shell.sandbox.confinement import Confinement, Survey
from seqthink_shell.sandbox.controls import ControlWatch
from seqthink_shell.settings import NETWORK, PASSED_VARIABLES, SANDBOX


@dataclass(frozen=True)
class Surroundings:
    environment: Environment
    confinement: Confinement | None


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
        """Worked out for the first command, so that the server starts quickly. Raises ToolError."""
        settings = self._settings
        with self._lock:
            if self._surroundings is None:
                confinement = None
                if settings[SANDBOX] != "off":
                    caches, network = settings.home.cache / "packages", settings[NETWORK] == "on"
                    confinement = Confinement(
                        self._protection, self._starter, caches, settings[SANDBOX], network=network
                    )
                    self._access.temporary = confinement.temporary
                self._surroundings = Surroundings(prepare_environment(settings[PASSED_VARIABLES]), confinement)
            return self._surroundings

    def survey(self) -> Survey | None:
        """What the sandbox is to enforce for the next command. Blocks, and raises ToolError."""
        confinement = self.surroundings().confinement
        try:
            return confinement.survey() if confinement else None
        except OSError as error:
            raise ToolError(f"The command could not be started: {error}.") from error

    def launch(self, command: str, cwd: str, survey: Survey | None, *, takes_input: bool) -> Launched:
        """Raises ToolError."""
        arguments, added = self.shell.invocation(command)
        target = self._access.to_read(cwd)
        if not os.path.isdir(target.path):
            raise ToolError(f"cwd must be a folder that exists, and {target.name} is not.")
        surroundings = self.surroundings()
        variables = {**surroundings.environment.variables, **added, "PWD": str(target.path)}
        watch = None
        try:
            with contextlib.ExitStack() as stack:
                confinement = surroundings.confinement
                if confinement and survey:
                    layout, controls = survey
                    watch = ControlWatch(controls)
                    invocation = Invocation(arguments, target.path, confinement.added_to(variables), takes_input)
                    invocation = stack.enter_context(confinement.sandbox.confine(invocation, layout))
                else:
                    invocation = Invocation(arguments, target.path, variables, takes_input)
                job = Job(command, invocation, self._starter)
        except OSError as error:
            raise ToolError(f"The command could not be started: {error}.") from error
        return Launched(
            job, target.path, self._protection.roots.holding(target.path) or target.root, surroundings, watch
        )

    def run_helper(self, arguments: Sequence[str], folder: Path) -> str:
        """The output of a short program of our own choosing, run in the sandbox. Empty if it fails. Blocks."""
        surroundings = self.surroundings()
        program = find_program(arguments[0], self._protection.roots.folders)
        if not (program and surroundings.confinement):
            return ""
        variables = surroundings.confinement.added_to(surroundings.environment.variables)
        with contextlib.suppress(OSError):
            layout, _ = surroundings.confinement.survey()
            code, output = surroundings.confinement.run(
                Invocation([program, *arguments[1:]], folder, variables), layout
            )
            return "" if code else os.fsdecode(output)
        return ""

    def close(self) -> None:
        with self._lock:
            self._starter.close()
            if self._surroundings and self._surroundings.confinement:
                self._surroundings.confinement.close()
