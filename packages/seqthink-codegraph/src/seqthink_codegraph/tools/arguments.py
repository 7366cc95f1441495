"""The arguments that several tools take."""

from typing import Annotated

from pydantic import Field, StringConstraints

from seqthink_codegraph.queries.paging import DEFAULT_BYTES, Page
from seqthink_common.server.arguments import Arguments
from seqthink_common.server.replies import MAX_LENGTH

PathText = Annotated[str, StringConstraints(min_length=1, max_length=4096)]
SHORTEST_REPLY = 1000


class InProject(Arguments):
    path: PathText | None = Field(None, description="Another project's folder")


class Paged(InProject):
    offset: int = Field(0, ge=0, description="A reply's nextOffset")
    max_length: int = Field(DEFAULT_BYTES, ge=SHORTEST_REPLY, le=MAX_LENGTH)

    @property
    def page(self) -> Page:
        return Page(self.offset, self.max_length)
