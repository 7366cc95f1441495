"""TypeScript and JavaScript, with JSX and the scripts of Vue and Svelte components."""

import re

from seqthink_codegraph.languages.base import Language
from seqthink_codegraph.languages.javascript.outline import outline
from seqthink_codegraph.languages.javascript.resolver import JavaScriptResolver
from seqthink_codegraph.languages.javascript.uses import uses

_TEST_FILE = re.compile(
    r"[.\-_](?:test|spec|test-d|cy|e2e)\.\w+$|(?:^|/)(?:__tests__/(?:.*/)?|tests?/|test-|test(?=\.))[^/]*$"
)
_TEST_SUPPORT = re.compile(r"(?:^|/)_*(?:fixtures?|mocks?|helpers?|utils?|setup)_*[./](?!.*(?:test|spec)\.\w+$)")


def _is_test(path: str) -> bool:
    match = _TEST_FILE.search(path)
    return bool(match and not _TEST_SUPPORT.search(path, match.start()) and not path.endswith(".d.ts"))


LANGUAGE = Language(
    suffixes={
        **dict.fromkeys((".ts", ".tsx", ".mts", ".cts"), "TypeScript"),
        **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "JavaScript"),
        ".vue": "Vue",
        ".svelte": "Svelte",
    },
    manifests=("package.json", "tsconfig.json", "jsconfig.json", "pnpm-workspace.yaml"),
    outline=outline,
    resolver=JavaScriptResolver,
    uses=uses,
    is_test=_is_test,
    has_private_names=True,
    erases_types=True,
)
