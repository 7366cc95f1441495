"""Parses every C or C++ source under a folder with libclang, and prints the records that `records` describes.

    python c_and_cpp.py FOLDER [ARGUMENT...]

The arguments go to clang, such as -Iinclude or -DNAME, except that `skip=REGEX` leaves sources out. So is a source with
errors, as one for another platform has. A function is listed where its body is, or else where it is first declared.
"""

import ctypes
import functools
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from clang import cindex
from clang.cindex import CursorKind

# Kinds are compared by number, because the bindings raise on those that they do not know.
_TYPE_KINDS = (
    CursorKind.STRUCT_DECL,
    CursorKind.UNION_DECL,
    CursorKind.CLASS_DECL,
    CursorKind.ENUM_DECL,
    CursorKind.TYPEDEF_DECL,
    CursorKind.TYPE_ALIAS_DECL,
    CursorKind.CLASS_TEMPLATE,
    CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION,
    CursorKind.TYPE_ALIAS_TEMPLATE_DECL,
)
_LABELS = {
    CursorKind.FUNCTION_DECL.value: "function",
    CursorKind.FUNCTION_TEMPLATE.value: "function",
    CursorKind.CXX_METHOD.value: "method",
    **{kind.value: "type" for kind in _TYPE_KINDS},
}
_USES = {
    CursorKind.DECL_REF_EXPR.value,
    CursorKind.MEMBER_REF_EXPR.value,
    CursorKind.TYPE_REF.value,
    CursorKind.TEMPLATE_REF.value,
    CursorKind.OVERLOADED_DECL_REF.value,
}
_INCLUDE = re.compile(rb'\s*#\s*include\s*[<"](?:\.\.?/)*([^>"]+)')
_THROUGH_VALUE = re.compile(rb"(?:\.|(?<!\bthis)->)\s*$")
_CONTINUE, _RECURSE = 1, 2


class _Ranges(ctypes.Structure):
    _fields_ = [("count", ctypes.c_uint), ("ranges", ctypes.POINTER(cindex.SourceRange))]


class _Spot(NamedTuple):
    file: str
    line: int
    offset: int


class _Use(NamedTuple):
    name: str
    prototype_usr: str | None
    """The target's USR, if its body is not in the same translation unit."""
    target: _Spot
    file: str
    line: int
    is_through_value: bool


clang = cindex.conf.lib
clang.clang_getAllSkippedRanges.argtypes = [cindex.TranslationUnit]
clang.clang_getAllSkippedRanges.restype = ctypes.POINTER(_Ranges)
clang.clang_getFileLocation.argtypes = clang.clang_getInstantiationLocation.argtypes


@functools.cache
def _content(file):
    return Path(file).read_bytes()


@functools.cache
def _in_project(name):
    """A file's path from the working directory, or None if it lies outside."""
    path = os.path.relpath(os.path.realpath(name))
    return None if path.startswith("..") else path


def _spot_of(cursor):
    """Where a cursor is in the project. In a macro's argument, that is where the argument is written."""
    file, line, offset = cindex.c_object_p(), ctypes.c_uint(), ctypes.c_uint()
    clang.clang_getFileLocation(cursor.location, ctypes.byref(file), ctypes.byref(line), None, ctypes.byref(offset))
    path = _in_project(cindex.File(file).name) if file else None
    return _Spot(path, line.value, offset.value) if path else None


def _is_written(name, spot):
    """Whether the source spells a name at a spot, and no macro made it."""
    text = _content(spot.file)[spot.offset : spot.offset + len(name) + 1]
    return name.isidentifier() and re.match(name.encode() + rb"\b", text) is not None


def _walk(parent, action, then):
    """Visits a cursor's children, several times faster than the bindings' `get_children`."""

    def callback(cursor, *_):
        cursor._tu = parent._tu
        action(cursor)
        return then

    clang.clang_visitChildren(parent, cindex.callbacks["cursor_visit"](callback), None)


class _Reader:
    """Gathers what all translation units say."""

    def __init__(self):
        self.bodies = {}
        """The spots of each USR's bodies."""
        self.definitions = {}
        """By name and spot: the label, and the USR if it is only a prototype."""
        self.hidden_lines = {}
        """By file: the lines that every unit skips."""
        self.uses, self.unchecked, self.edges, self.calls_in_macros = set(), set(), set(), set()
        self._visited = set()

    def read(self, unit):
        skipped = {}
        ranges = clang.clang_getAllSkippedRanges(unit).contents
        for span in ranges.ranges[: ranges.count]:
            if span.start.file:
                lines = range(span.start.line, span.end.line + 1)
                skipped.setdefault(_in_project(span.start.file.name), set()).update(lines)
        names = [unit.spelling, *(include.include.name for include in unit.get_includes())]
        for file in set(filter(None, map(_in_project, names))):
            lines = skipped.get(file, set())
            self.hidden_lines[file] = self.hidden_lines.get(file, lines) & lines
        _walk(unit.cursor, self._read_top_level, _CONTINUE)

    def _read_top_level(self, cursor):
        spot = None if clang.clang_Location_isInSystemHeader(cursor.location) else _spot_of(cursor)
        if spot is None:
            return
        if cursor._kind_id == CursorKind.MACRO_INSTANTIATION.value:
            text = _content(spot.file)[spot.offset : cursor.extent.end.offset + 1]
            for call in re.finditer(rb"(\w+)\s*\(", text):
                line = spot.line + text.count(b"\n", 0, call.start())
                self.calls_in_macros.add((call[1].decode(), spot.file, line))
            return
        if cursor._kind_id == CursorKind.INCLUSION_DIRECTIVE.value:
            target = _in_project(cursor.get_included_file().name)
            if target:
                self.edges.add((spot.file, target))
            return
        key = spot, cursor._kind_id, cursor.spelling, cursor.is_definition()
        if key in self._visited:
            return
        self._visited.add(key)
        if cursor._kind_id == CursorKind.MACRO_DEFINITION.value:
            self.unchecked.update((spot.file, line) for line in range(spot.line, cursor.extent.end.line + 1))
        self._visit(cursor)
        _walk(cursor, self._visit, _RECURSE)

    def _visit(self, cursor):
        is_body = cursor._kind_id in _LABELS and cursor.is_definition()
        spot = _spot_of(cursor) if is_body or cursor._kind_id in _USES else None
        if spot and is_body:
            self.bodies.setdefault(cursor.get_usr(), set()).add(spot)
            self._define(cursor, spot, is_prototype=False)
        elif spot:
            self._use(cursor.referenced, spot)

    def _use(self, target, spot):
        if target is None or target._kind_id == CursorKind.OVERLOADED_DECL_REF.value:
            self.unchecked.add((spot.file, spot.line))  # It depends on a template's argument.
            return
        if target._kind_id not in _LABELS or not _is_written(target.spelling, spot):
            return
        target = clang.clang_getSpecializedCursorTemplate(target) or target
        body = target.get_definition()
        home = _spot_of(body or target.canonical)
        if home is None:
            return
        before = _content(spot.file)[max(0, spot.offset - 80) : spot.offset]
        usr = None if body else target.get_usr()
        self.uses.add(_Use(target.spelling, usr, home, spot.file, spot.line, bool(_THROUGH_VALUE.search(before))))
        self._define(body or target.canonical, home, is_prototype=not body)

    def _define(self, cursor, spot, is_prototype):
        label = _LABELS.get(cursor._kind_id)
        if label is None or not _is_written(cursor.spelling, spot):
            return
        if label == "function" and _LABELS.get(cursor.semantic_parent._kind_id) == "type":
            label = "method"
        self.definitions[cursor.spelling, spot] = label, cursor.get_usr() if is_prototype else None

    def records(self):
        unchecked = set(self.unchecked)
        yield from (("edge", *edge) for edge in self.edges)
        for (name, spot), (label, prototype_usr) in self.definitions.items():
            if prototype_usr not in self.bodies:
                yield "def", label, name, spot.file, spot.line
        for use in self.uses:
            first, *others = self.bodies.get(use.prototype_usr, [use.target])
            if others:  # The linker decides between them.
                unchecked.add((use.file, use.line))
            else:
                yield "use", use.name, first.file, first.line, use.file, use.line, int(use.is_through_value)
        defined = {name for name, _ in self.definitions}
        seen = {(use.name, use.file, use.line) for use in self.uses}
        for name, file, line in self.calls_in_macros - seen:
            if name in defined:  # A macro dropped or renamed the call.
                unchecked.add((file, line))
        for file, lines in self.hidden_lines.items():
            yield "file", file
            unchecked.update((file, line) for line in lines)
        for file, line in unchecked:
            yield "unchecked", file, line
            skipped_include = _INCLUDE.match(_content(file).split(b"\n")[line - 1])
            if skipped_include:
                yield from (("optional", file, target) for target in Path().rglob(skipped_include[1].decode()))


def _is_fatal(diagnostic):
    """An error in a system header is not the project's, and does not spoil its tree."""
    if diagnostic.severity == diagnostic.Error:
        return not diagnostic.location.file or _in_project(diagnostic.location.file.name) is not None
    return diagnostic.severity >= diagnostic.Fatal


def main(folder, *arguments):
    os.chdir(folder)
    skips = [argument.removeprefix("skip=") for argument in arguments if argument.startswith("skip=")]
    flags = [argument for argument in arguments if not argument.startswith("skip=")]
    flags += ["-w", "-isystem", subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip()]
    reader = _Reader()
    for source in sorted(str(path) for path in Path().rglob("*") if path.suffix in (".c", ".cc", ".cpp", ".cxx")):
        if any(re.search(skip, source) for skip in skips):
            continue
        options = cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        unit = cindex.Index.create().parse(source, flags, options=options)
        errors = list(filter(_is_fatal, unit.diagnostics))
        if errors:
            print(f"Left out {source}: {errors[0].spelling}", file=sys.stderr)
        else:
            reader.read(unit)
    for record in reader.records():
        print(*record, sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
