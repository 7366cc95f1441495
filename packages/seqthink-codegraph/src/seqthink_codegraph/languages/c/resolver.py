"""Finds the file that an `#include` names."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, normpath
from typing import Any

from seqthink_codegraph.disk.layout import joined, nearness, strings, table
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.model import Import, Link, Outline

_DATABASES = ("compile_commands.json", "build/compile_commands.json")
_LARGEST_DATABASE = 64 * 1024 * 1024
_FOLDER_OPTIONS = ("-I", "/I", "-isystem", "-iquote")
_FOLDER_IN_COMMAND = re.compile(rf"""(?:^|\s)(?:{"|".join(_FOLDER_OPTIONS)})\s*("[^"]+"|\S+)""")
_SYSTEM_HEADER = re.compile(
    r"""[a-z_]+  # C++ has no endings.
      | (?:sys|arpa|net|netinet|linux|mach|asm)/.*
      | (?: assert|complex|ctype|dirent|dlfcn|errno|fcntl|float|getopt|grp|inttypes|io|limits|locale|malloc|math|memory
          | netdb|poll|process|pthread|pwd|regex|sched|semaphore|setjmp|signal|std\w+|strings?|syslog|termios|threads
          | time|unistd|wchar|wctype|win\w+ ) \.h""",
    re.VERBOSE,
)
_STEPS_UP = re.compile(r"^(?:\.\./)+")


class CResolver(Resolver):
    def link(self, path: str, outline: Outline) -> Iterator[Link]:
        for include in outline.imports:
            yield self._link(path, include)

    def _link(self, path: str, include: Import) -> Link:
        """Where one `#include` leads: to a file on the include path, or else to the nearest file with that ending.

        If neither exists it is a system header, a missing file of the project's own, or a package's header.
        """
        if include.form == "computed":
            return Link(include, "nowhere")
        name, is_quoted = include.module.strip("<>"), not include.module.startswith("<")
        is_system_name = _SYSTEM_HEADER.fullmatch(name) is not None
        target = self._on_include_path(path, name, is_quoted)
        if target is None and (is_quoted or not is_system_name):
            target = self._nearest_with_ending(path, name)
        if target:
            return Link(include, "file", target)
        if is_system_name:
            return Link(include, "builtin", name)
        first_part = name.partition("/")[0]
        looks_like_own = first_part == name or first_part in self._folder_names or name.startswith(".")
        if is_quoted and looks_like_own:
            return Link(include, "nowhere")
        return Link(include, "package", first_part.removesuffix(".h"))

    def can_see(self, user: str, path: str) -> bool:
        """A file that the compilation database lists is not linked with one that it leaves out."""
        return user not in self._include_paths or path in self._include_paths

    def _on_include_path(self, path: str, name: str, is_quoted: bool) -> str | None:
        folders = self._include_paths.get(path, self._every_include_folder)
        if is_quoted:
            folders = [dirname(self.layout.absolute(path)), *folders]
        for folder in folders:
            target = self.layout.file_at(joined(folder, name))
            if target:
                return target
        return None

    def _nearest_with_ending(self, path: str, name: str) -> str | None:
        """Of the files whose path ends in `name`: the nearest, then one in `include/`, then the shallowest."""
        ending = "/" + _STEPS_UP.sub("", normpath(name.replace("\\", "/")))
        candidates = []
        for absolute in self.layout.named(basename(ending)):
            file = self.layout.file_at(absolute)
            if file and file != path and absolute.endswith(ending):
                candidates.append(file)

        def rank(file: str) -> tuple[int, bool, int, str]:
            is_public = f"/{file}".removesuffix(ending).endswith(("/include", "/inc"))
            return -nearness(path, file), not is_public, file.count("/"), file

        return min(candidates, key=rank, default=None)

    @cached_property
    def _include_paths(self) -> dict[str, list[str]]:
        """The include path of each file that a compilation database lists."""
        include_paths = {}
        for database in map(self.layout.absolute, _DATABASES):
            commands = self.layout.read(database, _parse_database, _LARGEST_DATABASE).get("commands")
            if not isinstance(commands, list):
                continue
            for command in map(table, commands):
                directory = joined(dirname(database), str(command.get("directory", ".")))
                file = self.layout.file_at(joined(directory, str(command.get("file"))))
                if file:
                    include_paths[file] = [joined(directory, folder) for folder in _include_folders(command)]
        return include_paths

    @cached_property
    def _every_include_folder(self) -> list[str]:
        """The include path of a header, since no database lists those."""
        folders: dict[str, None] = {}
        for include_path in self._include_paths.values():
            folders |= dict.fromkeys(include_path)
        return list(folders)

    @cached_property
    def _folder_names(self) -> set[str]:
        names: set[str] = set()
        for path in self.layout.files:
            names.update(path.split("/")[:-1])
        return names


def _parse_database(text: str) -> dict[str, Any]:
    return {"commands": json.loads(text)}


def _include_folders(command: dict[str, Any]) -> list[str]:
    """The folders that one entry of a compilation database puts on the include path.

    >>> _include_folders({"command": 'cc -Isrc -isystem "third party" a.c'})
    ['src', 'third party']
    >>> _include_folders({"arguments": ["cc", "-Imy src", "-I", "lib", "a.c"]})
    ['my src', 'lib']
    """
    arguments = strings(command.get("arguments"))
    if not arguments:
        return [folder.strip('"') for folder in _FOLDER_IN_COMMAND.findall(str(command.get("command")))]
    folders = []
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=True):
        for option in _FOLDER_OPTIONS:
            if argument.startswith(option):
                folders.append((argument.removeprefix(option) or following).strip('"'))
    return folders
