"""Which of a Java project's source sets can see which."""

import re

from seqthink_codegraph.symbols.hooks.resolving import Resolver

_SOURCE_SET = re.compile(r"(?:^|.*/)src/(?P<name>\w+)/java/")
_SHARED_SETS = ("main", "testFixtures")


class JavaResolver(Resolver):
    def can_see(self, user: str, path: str) -> bool:
        """Maven and Gradle share one layout, in which a module keeps its tests from other modules."""
        source_set = _SOURCE_SET.match(path)
        if source_set is None or source_set["name"] in _SHARED_SETS:
            return True
        return user.startswith(source_set[0])
