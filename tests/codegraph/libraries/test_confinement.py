"""No link and no manifest leads a read out of a package."""

import os

import pytest

from tests.codegraph.libraries import test_rust
from tests.codegraph.libraries.checks import SITE, distribution, note, npm_package
from tests.codegraph.projects import posix_only, write

OUTSIDE = {
    "index.d.ts": "/** PRIVATE */\nexport function leak(): void",
    "README.md": "PRIVATE",
    "package.json": {"name": "kit", "version": "PRIVATE"},
    "__init__.py": 'def leak():\n    "PRIVATE"',
    "go.mod": "module example.com/kit",
    "kit.go": "package kit\n// PRIVATE\nfunc leak() {}",
    "Cargo.toml": '[package]\nname = "compass"\nversion = "1.0.0"',
    "src/lib.rs": "/// PRIVATE\npub fn leak() {}",
}
SCRIPT = {"a.ts": 'import * as kit from "kit";'}
PYTHON = {"a.py": "import kit"}
GO = {"a.go": 'package a\nimport "example.com/kit"', ".gitignore": "vendor/"}
RUST = {"Cargo.toml": '[dependencies]\nkit = { package = "compass" }', "Cargo.lock": test_rust.LOCK, "src/lib.rs": ""}
RUST |= {".gitignore": "vendor/"}
UP = "../../../outside"


def compass(files):
    return RUST | test_rust.crate("vendor/compass", "compass", "1.0.0", files)


CASES = {
    "types": (SCRIPT | npm_package("kit", "1", {}, types=f"{UP}/index.d.ts"), {}),
    "exports": (SCRIPT | npm_package("kit", "1", {}, exports={".": f"./{UP}/index.d.ts"}), {}),
    "re-export": (SCRIPT | npm_package("kit", "1", {"index.d.ts": f'export * from "{UP}"'}), {}),
    "subpath": (SCRIPT | npm_package("kit", "1", {"index.d.ts": f'export * from "kit/{UP}"'}), {}),
    "linked package": (SCRIPT, {"node_modules/kit": ""}),
    "linked node_modules": (SCRIPT, {"node_modules": "node_modules"}),
    "linked file": (SCRIPT | npm_package("kit", "1", {}), {"node_modules/kit/index.d.ts": "index.d.ts"}),
    "linked readme": (SCRIPT | npm_package("kit", "1", {"index.js": ""}), {"node_modules/kit/README.md": "README.md"}),
    "linked module": (PYTHON | distribution("kit", "1", {}), {f"{SITE}/kit": ""}),
    "linked submodule": (
        PYTHON | distribution("kit", "1", {"kit/__init__.py": "from .inner import *"}),
        {f"{SITE}/kit/inner": ""},
    ),
    "linked site": (PYTHON | {".venv/pyvenv.cfg": ""}, {SITE: "node_modules"}),
    "record": (PYTHON | distribution("kit", "1", {f"../../{UP}/unused.py": "", "kit.pth": f"../../{UP}"}), {}),
    "replace": (GO | {"go.mod": "require example.com/kit v1.0.0\nreplace example.com/kit => ../outside"}, {}),
    "version": (GO | {"go.mod": "require example.com/kit v1/../../../../../outside"}, {}),
    "linked vendor": (GO | {"go.mod": "require example.com/kit v1.0.0"}, {"vendor/example.com/kit": ""}),
    "path attribute": (compass({"src/lib.rs": f'#[path = "../{UP}/src/lib.rs"] mod a; pub use a::*;'}), {}),
    "linked crate": (RUST, {"vendor/compass": ""}),
}


@posix_only
@pytest.mark.parametrize("case", CASES)
def test_nothing_outside_a_package_is_read(serve, project, case):
    files, links = CASES[case]
    outside = project.parent / "outside"
    write(outside, OUTSIDE | {f"node_modules/kit/{path}": text for path, text in OUTSIDE.items()})
    for link, target in links.items():
        (project / link).parent.mkdir(parents=True, exist_ok=True)
        os.symlink(outside / target, project / link)
    server = serve(files)
    replies = [
        server.attempt("find_symbol", name="kit.leak", body=True),
        server.attempt("get_repo_map", package="kit"),
        server.attempt("search_code", package="kit", pattern="RIVATE"),
    ]
    assert replies[0].data["definitionCount"] == 0
    assert "PRIVATE" not in "".join(reply.text for reply in replies)


def test_dependencies_can_be_turned_off(serve):
    server = serve(PYTHON | distribution("kit", "1", {"kit.py": "def tie(): pass"}), "--dependencies", "off")
    assert note(server, "kit.tie") == "Nothing is defined under this name."
    assert "--dependencies off" in server.refusal("get_repo_map", package="kit")
    assert "--dependencies off" in server.refusal("search_code", package="kit", pattern="tie")
