"""What a question needs in order to read libraries. The rest of this folder is imported on first use."""

from typing import NamedTuple

from seqthink_codegraph.dependencies.parser import Parser
from seqthink_common.files.roots import Roots


class Access(NamedTuple):
    roots: Roots
    parser: Parser
