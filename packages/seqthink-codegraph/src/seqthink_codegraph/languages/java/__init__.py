"""Java."""

import re

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.java.binding import JavaBinder
from seqthink_codegraph.languages.java.reading import JavaSyntax
from seqthink_codegraph.languages.java.resolver import JavaResolver

_TEST = re.compile(r"^(?!(?:.*/)?src/main/).*(?:(?:Tests?|TestCase|IT)\.java$|(?:^|/)Test[A-Z]\w*\.java$)")

LANGUAGE = Language(
    suffixes={".java": "Java"},
    manifests=("pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
    syntax=JavaSyntax(__file__, "tree_sitter_java"),
    binder=JavaBinder,
    resolver=JavaResolver,
    is_test=lambda path: bool(_TEST.search(path)),
    keywords="""abstract assert boolean break byte case catch char class const continue default do double else enum
        extends false final finally float for goto if implements import instanceof int interface long native new null
        package private protected public return short static strictfp super switch synchronized this throw throws
        transient true try void volatile while""",
)
