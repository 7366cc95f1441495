"""How the imports of a language find their files."""

from collections.abc import Iterable

from seqthink_codegraph.disk.layout import Layout
from seqthink_codegraph.symbols.model import Link, Outline


class Resolver:
    """Finds modules. It lives as long as its layout holds, so it may remember anything that it learns from that."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def link(self, path: str, outline: Outline) -> Iterable[Link]:
        """Where each import of a file leads."""
        return ()

    def implied_by(self, path: str) -> Iterable[str]:
        """The files that take effect along with this one, though no import names them."""
        return ()

    def can_see(self, user: str, path: str) -> bool:
        """Whether the build lets the file `user` see the file at `path`. It decides between namesakes."""
        return True

    def entry_points(self) -> Iterable[str]:
        """The files that the project's manifests name as its programs or public modules."""
        return ()
