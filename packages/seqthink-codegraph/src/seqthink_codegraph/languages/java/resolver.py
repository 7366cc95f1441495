"""Which of a Java project's source sets can see which."""

import re

from seqthink_codegraph.symbols.hooks.resolving import Resolver

_SOURCE_SET = re.compile(r"(?:^|.*/)src/(\w+)/java/")


class JavaResolver(Resolver):
    def can_see(self, user: str, path: str) -> bool:
        """Maven and Gradle share one layout, in which a module offers others its main set alone."""
        theirs = _SOURCE_SET.match(path)
        return not theirs or theirs[1] in ("main", "testFixtures") or user.startswith(theirs[0])
