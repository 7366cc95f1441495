"""Java.

`reading` turns a file into facts, `resolver` knows which source sets see which, and `binding` looks names up. `routes/`
finds the routes of Spring.
"""

import re

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.java.binding import JavaBinder
from seqthink_codegraph.languages.java.reading import JavaSyntax
from seqthink_codegraph.languages.java.resolver import JavaResolver

_TEST_NAME = re.compile(r"(?:Tests?|TestCase|IT|/Test[A-Z]\w*)\.java$")


def _is_test(path: str) -> bool:
    return "/src/main/" not in f"/{path}" and _TEST_NAME.search(f"/{path}") is not None


LANGUAGE = Language(
    suffixes={".java": "Java"},
    manifests=("pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
    syntax=JavaSyntax(__file__, "tree_sitter_java"),
    binder=JavaBinder,
    resolver=JavaResolver,
    is_test=_is_test,
    keywords="""abstract assert boolean break byte case catch char class const continue default do double else enum
        extends false final finally float for goto if implements import instanceof int interface long native new null
        package private protected public return short static strictfp super switch synchronized this throw throws
        transient true try void volatile while""",
)
