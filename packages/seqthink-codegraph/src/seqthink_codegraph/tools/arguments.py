"""What the tools take."""

from typing import Annotated, ClassVar

from pydantic import Field, StringConstraints

from seqthink_codegraph.queries.paging import DEFAULT_BYTES, Page
from seqthink_common.server.arguments import Arguments
from seqthink_common.server.replies import MAX_LENGTH

_Path = Annotated[str, StringConstraints(min_length=1, max_length=4096)]
_Text = Annotated[str, StringConstraints(min_length=1, max_length=100_000)]


class InProject(Arguments):
    path: _Path | None = Field(None, description="Another project's folder")


class Paged(InProject):
    offset: int = Field(0, ge=0, description="A reply's nextOffset")
    max_length: int = Field(DEFAULT_BYTES, ge=1000, le=MAX_LENGTH)

    @property
    def page(self) -> Page:
        return Page(self.offset, self.max_length)


class Build(Arguments):
    path: _Path = Field(".", description="The project's folder; default: the first root")


class Summary(Paged):
    max_length: int = Field(DEFAULT_BYTES // 2, ge=1000, le=MAX_LENGTH)


class Relationships(Paged):
    other_names: ClassVar = {"file": "file_path"}

    file_path: _Path = Field(description="A path, or the end of one")


class SearchCode(Paged):
    other_names: ClassVar = {"query": "pattern"}

    pattern: str = Field(min_length=1, max_length=2000)
    path: _Path | None = Field(None, description="A folder or file; default: the current project")
    regex: bool = Field(False, description="Read pattern as a Python regular expression")
    ignore_case: bool = False
    glob: str | None = Field(None, max_length=500, description="Such as *.py, src/**/*.{ts,tsx} or !*.md")
    context: int = Field(0, ge=0, le=10, description="Lines around each match")
    files_only: bool = False


class FindSymbol(Paged):
    other_names: ClassVar = {"symbol": "name", "file": "file_path"}

    name: str = Field(min_length=1, max_length=500, description="Such as parse or Parser.parse")
    file_path: _Path | None = Field(None, description="Only what this file defines or imports under the name")
    references: bool = Field(False, description="Also list its uses")
    body: bool = Field(False, description="Also give its source")
    line: int | None = Field(None, ge=1, description="Picks among overloads")


class Impact(Paged):
    other_names: ClassVar = {"filePath": "files", "file": "files", "symbol": "symbols"}

    files: list[_Path] = Field([], max_length=1000, description="Files or folders; default: git's uncommitted changes")
    symbols: list[_Path] = Field([], max_length=100, description="Only these definitions changed")
    depth: int | None = Field(None, ge=1, description="Most import steps; default: all")


class Rename(Paged):
    other_names: ClassVar = {"symbol": "name", "file": "file_path"}

    name: str = Field(min_length=1, max_length=500, description="Such as parse or Parser.parse")
    new_name: str = Field(min_length=1, max_length=200)
    file_path: _Path | None = Field(None, description="A file that defines or imports it")
    line: int | None = Field(None, ge=1, description="Picks among overloads")
    max_length: int = Field(2 * DEFAULT_BYTES, ge=1000, le=MAX_LENGTH)


class RepoMap(InProject):
    focus: list[_Text] = Field([], max_length=50, description="Files, folders, symbols, words or a whole bug report")
    max_length: int = Field(DEFAULT_BYTES - 600, ge=100, le=MAX_LENGTH, description="Characters; default 7400")
