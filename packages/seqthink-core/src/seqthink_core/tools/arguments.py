"""The arguments of the tools that read a record back. Those of the thinking tool are in `thought`."""

from pydantic import Field

from seqthink_common.server.arguments import Arguments
from seqthink_common.server.replies import DEFAULT_LENGTH, MAX_LENGTH
from seqthink_core.thought import LARGEST_THOUGHT, BranchName, Count, SessionName


class GetHistory(Arguments):
    session_id: SessionName = None
    branch_id: BranchName = None
    limit: int = Field(50, ge=1, le=500, description="Default 50")
    offset: Count = Field(0, description="Latest steps to skip")
    include_archived: bool = False
    max_length: int = Field(DEFAULT_LENGTH, ge=1, le=MAX_LENGTH)


class Summarize(Arguments):
    start_index: int = Field(ge=1)
    end_index: int = Field(ge=1)
    summary: str = Field(pattern=r"\S", max_length=LARGEST_THOUGHT)
    session_id: SessionName = None


class Clear(Arguments):
    session_id: SessionName = None
    all_sessions: bool = Field(False, description="Every session of this project")


class Resume(Arguments):
    session_id: SessionName = None
    query: str | None = Field(None, max_length=10_000, description="Words from the task, to find its session")
    max_length: int = Field(4_000, ge=1, le=MAX_LENGTH)


class Search(Arguments):
    query: str = Field(max_length=10_000)
    all_projects: bool = False
