"""TypeScript and JavaScript, with JSX and the scripts of Vue, Svelte and Astro components."""

import re

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.javascript.binding import ScriptBinder
from seqthink_codegraph.languages.javascript.outline import outline
from seqthink_codegraph.languages.javascript.reading import ScriptSyntax
from seqthink_codegraph.languages.javascript.resolver import JavaScriptResolver
from seqthink_codegraph.symbols.names import ModuleRules

_TEST_NAME = re.compile(r"(?:^|[/._-])(?:test|spec|test-d|cy|e2e)\.\w+$")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:__tests__|tests?)/")
_TEST_SUPPORT = re.compile(
    r"(?:^|/)_*(?:fixtures?|mocks?|helpers?|utils?|setup|support|samples?)_*[./]|\.d\.ts$|\.config\."
)


def _is_test(path: str) -> bool:
    folder = _TEST_FOLDER.search(path)
    return bool(_TEST_NAME.search(path) or (folder and not _TEST_SUPPORT.search(path, folder.end() - 1)))


LANGUAGE = Language(
    suffixes={
        **dict.fromkeys((".ts", ".tsx", ".mts", ".cts"), "TypeScript"),
        **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "JavaScript"),
        ".vue": "Vue",
        ".svelte": "Svelte",
        ".astro": "Astro",
    },
    manifests=("package.json", "tsconfig.json", "jsconfig.json", "pnpm-workspace.yaml"),
    syntax=ScriptSyntax(__file__, "tree_sitter_javascript"),
    binder=ScriptBinder,
    quick_outline=outline,
    imports_files=True,
    resolver=JavaScriptResolver,
    is_test=_is_test,
    modules=ModuleRules(has_private_names=True, erases_types=True, default_export="default"),
    keywords="""await break case catch class const continue debugger default delete do else enum export extends false
        finally for function if implements import in instanceof interface let new null package private protected
        public return static super switch this throw true try typeof var void while with yield""",
)
