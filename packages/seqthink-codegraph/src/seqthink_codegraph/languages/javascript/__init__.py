"""TypeScript and JavaScript, with JSX and the scripts of Vue, Svelte and Astro components.

A file has two readers, which must agree on its top-level names. Both start from `parsing` and `components`.
- `outline`, with `imports` and `programs`, reads every file of a project quickly.
- `reading` and the query files give a file's facts, once a query needs them. `binding` looks those names up.
`commonjs` has what both need to read `require` and `exports`.

`resolver` follows an import to one of the `files`, by the `configs` and `packages`. `routes/` finds the routes of web
frameworks, and `dependencies/` reads installed packages.
"""

import re

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.javascript.binding import ScriptBinder
from seqthink_codegraph.languages.javascript.commonjs import DEFAULT_EXPORT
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
    """Whether a file is named like a test, or lies in a test folder and is not there to support the tests."""
    if _TEST_NAME.search(path):
        return True
    folder = _TEST_FOLDER.search(path)
    return folder is not None and not _TEST_SUPPORT.search(path, folder.end() - 1)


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
    modules=ModuleRules(
        has_private_names=True, erases_types=True, default_export=DEFAULT_EXPORT, folder_module="index"
    ),
    install_folder="node_modules",
    keywords="""await break case catch class const continue debugger default delete do else enum export extends false
        finally for function if implements import in instanceof interface let new null package private protected
        public return static super switch this throw true try typeof var void while with yield""",
)
