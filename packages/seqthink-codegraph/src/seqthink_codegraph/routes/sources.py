"""What route finding may ask about a project."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import commonpath, dirname, splitext

from seqthink_codegraph.symbols.model import Link, Outline


@dataclass
class Sources:
    """A project's files, outlines and imports, with the indexes that are built from them on first use."""

    files: Collection[str]
    """Every file that is not ignored."""
    outlines: Mapping[str, Outline]
    links: Mapping[str, Sequence[Link]]
    text: Callable[[str], bytes]
    is_test: Callable[[str], bool]

    def links_of(self, path: str, module: str) -> list[Link]:
        """Where a file's imports of one module lead."""
        return [link for link in self.links.get(path, ()) if link.source.module == module]

    def defining(self, name: str) -> list[str]:
        """The files that define a name, such as `parse` or `Parser.parse`."""
        return self._files_by_symbol.get(name, [])

    def with_member(self, name: str) -> list[tuple[str, str]]:
        """Each file and class that has a member of this name."""
        return self._owners_by_member.get(name, [])

    def in_folder(self, folder: str) -> list[str]:
        """The source files directly in a folder."""
        return self._files_by_folder.get(folder, [])

    def ending_in(self, suffix: str) -> list[str]:
        return self._files_by_suffix.get(suffix, [])

    @cached_property
    def _files_by_folder(self) -> dict[str, list[str]]:
        return _grouped(self.outlines, dirname)

    @cached_property
    def _files_by_suffix(self) -> dict[str, list[str]]:
        return _grouped(sorted(self.files), lambda path: splitext(path)[1])

    @cached_property
    def _files_by_symbol(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for path, outline in self.outlines.items():
            for symbol in outline.symbols:
                files.setdefault(symbol.name, []).append(path)
        return files

    @cached_property
    def _owners_by_member(self) -> dict[str, list[tuple[str, str]]]:
        owners: dict[str, list[tuple[str, str]]] = {}
        for name, paths in self._files_by_symbol.items():
            owner, _, member = name.rpartition(".")
            if owner:
                owners.setdefault(member, []).extend((path, owner) for path in dict.fromkeys(paths))
        return owners


def _grouped(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(key(path), []).append(path)
    return groups


def nearest_first(paths: Iterable[str], to: str) -> list[str]:
    """Sorted by how many folders they share with a file, and then by depth.

    >>> nearest_first(["a/x.py", "b/c/x.py", "b/x.py"], to="b/y.py")
    ['b/x.py', 'b/c/x.py', 'a/x.py']
    """
    return sorted(paths, key=lambda path: (-len(commonpath([dirname(path), dirname(to)])), path.count("/"), path))
