"""Finds the file that an `#include` names."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, normpath
from typing import Any

from seqthink_codegraph.disk.layout import joined, nearness, strings, table
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.model import Link, Outline

_DATABASES = ("compile_commands.json", "build/compile_commands.json")
_LARGEST_DATABASE = 64 * 1024 * 1024
_FOLDER_OPTION = re.compile(
    r"""(?:^|[\s\0])(?:-I|/I|-isystem|-iquote)[\s\0]*(?:"([^"]+)"|((?<=\0-I)[^\0]+|[^\s\0]+))"""
)
_SYSTEM_HEADER = re.compile(
    r"[a-z_]+|(?:sys|arpa|net|netinet|linux|mach|asm)/.*|(?:assert|complex|ctype|dirent|dlfcn|errno|fcntl|float|getopt"
    r"|grp|inttypes|io|limits|locale|malloc|math|memory|netdb|poll|process|pthread|pwd|regex|sched|semaphore|setjmp"
    r"|signal|std\w+|strings?|syslog|termios|threads|time|unistd|wchar|wctype|win\w+)\.h"
)


class CResolver(Resolver):
    def link(self, path: str, outline: Outline) -> Iterator[Link]:
        for found in outline.imports:
            name, is_quoted = found.module.strip("<>"), not found.module.startswith("<")
            target = self._find(path, name, is_quoted) if found.form == "import" else None
            if target:
                yield Link(found, "file", target)
            elif found.form == "import" and _SYSTEM_HEADER.fullmatch(name):
                yield Link(found, "builtin", name)
            elif is_quoted and (name.partition("/")[0] in self._folder_names or "/" not in name or name[0] == "."):
                yield Link(found, "nowhere")
            else:
                yield Link(found, "package", name.partition("/")[0].removesuffix(".h"))

    def can_see(self, user: str, path: str) -> bool:
        return user not in self._folders or path in self._folders

    def _find(self, path: str, name: str, is_quoted: bool) -> str | None:
        beside = [dirname(self.layout.absolute(path))] if is_quoted else []
        folders = (*beside, *self._folders.get(path, self._every_folder))
        if target := next(filter(None, (self.layout.file_at(joined(folder, name)) for folder in folders)), None):
            return target
        ending = "/" + re.sub(r"^(?:\.\./)+", "", normpath(name.replace("\\", "/")))
        found = [
            one[len(self.layout.top) :].lstrip("/")
            for one in self.layout.named(basename(ending))
            if one.endswith(ending)
        ]

        def is_public(one: str) -> bool:
            return f"/{one}".removesuffix(ending).endswith(("/include", "/inc"))

        if _SYSTEM_HEADER.fullmatch(name) and not is_quoted:
            found = []
        ranked = sorted(
            set(found) - {path}, key=lambda one: (-nearness(path, one), not is_public(one), one.count("/"), one)
        )
        return next(iter(ranked), None)

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        """The include path of each file that the compilation database lists."""
        folders = {}
        for name in _DATABASES:
            commands = self.layout.read(self.layout.absolute(name), _parse, _LARGEST_DATABASE).get("commands")
            for entry in map(table, commands if isinstance(commands, list) else ()):
                folder = joined(dirname(self.layout.absolute(name)), str(entry.get("directory", ".")))
                words = "\0".join(["", *strings(entry.get("arguments"))]) or str(entry.get("command"))
                if file := self.layout.file_at(joined(folder, str(entry.get("file")))):
                    folders[file] = [joined(folder, "".join(one)) for one in _FOLDER_OPTION.findall(words)]
        return folders

    @cached_property
    def _every_folder(self) -> list[str]:
        """For headers, which no database lists."""
        return list(dict.fromkeys(folder for folders in self._folders.values() for folder in folders))

    @cached_property
    def _folder_names(self) -> set[str]:
        return {part for path in self.layout.files for part in path.split("/")[:-1]}


def _parse(text: str) -> dict[str, Any]:
    return {"commands": json.loads(text)}
