"""The folders besides the roots that commands may write in: a temporary one, and package caches."""

import contextlib
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from seqthink_common.state.home import make_private_folder
from seqthink_shell.sandbox.caches import PackageCache, remove_tree

_CACHES = {
    "XDG_CACHE_HOME": "xdg",
    "UV_CACHE_DIR": "uv",
    "UV_TOOL_DIR": "uv-tools",
    "PIP_CACHE_DIR": "pip",
    "POETRY_CACHE_DIR": "poetry",
    "npm_config_cache": "npm",
    "pnpm_config_store_dir": "pnpm",
    "YARN_CACHE_FOLDER": "yarn",
    "YARN_GLOBAL_FOLDER": "yarn-global",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "DENO_DIR": "deno",
    "CARGO_HOME": "cargo",
    "GOCACHE": "go-build",
    "GOPATH": "go",
    "GOMODCACHE": "go-modules",
    "GRADLE_USER_HOME": "gradle",
    "NUGET_PACKAGES": "nuget",
}
_NPM_CREDENTIAL = re.compile(rb"_auth|_password|^\s*key\b|://[^/\s]+@", re.IGNORECASE)


class Scratch:
    def __init__(self, caches: Path, roots: Sequence[Path]) -> None:
        """Raises OSError."""
        self._package_cache = PackageCache(caches, roots)
        self.cache = self._package_cache.folder
        self.private = Path(os.path.realpath(tempfile.mkdtemp(prefix="seqthink-")))
        """Holds `temporary`, and files that commands may only read."""
        self.temporary = self.private / "tmp"
        self.renew()
        with contextlib.suppress(OSError):
            # The user's own is hidden for its tokens, but it also names their registry and proxy.
            lines = (Path.home() / ".npmrc").read_bytes().splitlines(keepends=True)
            (self.private / "npmrc").write_bytes(b"".join(line for line in lines if not _NPM_CREDENTIAL.search(line)))

    def renew(self) -> None:
        """Both are disposable, so either may have been cleaned away. Raises OSError."""
        make_private_folder(self.temporary)
        self._package_cache.renew()

    def added_to(self, variables: Mapping[str, str]) -> dict[str, str]:
        ours = {name: str(self.cache / folder) for name, folder in _CACHES.items()}
        ours |= dict.fromkeys(("TMPDIR", "TMP", "TEMP", "XDG_RUNTIME_DIR"), str(self.temporary))
        java_options = variables.get("JAVA_TOOL_OPTIONS", "")  # Java ignores TMPDIR.
        ours["JAVA_TOOL_OPTIONS"] = f'-Djava.io.tmpdir="{self.temporary}" {java_options}'.rstrip()
        if (self.private / "npmrc").exists():
            ours["npm_config_userconfig"] = str(self.private / "npmrc")
        # Browsers are installed into the user's cache, and only read from there.
        browsers = Path(variables.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ms-playwright"
        kept = {"PLAYWRIGHT_BROWSERS_PATH": str(browsers)} if os.path.isdir(browsers) else {}
        replaced = {name.upper() for name in ours}  # npm reads its variables in any case.
        return kept | {name: value for name, value in variables.items() if name.upper() not in replaced} | ours

    def close(self) -> None:
        self._package_cache.close()
        remove_tree(self.private)
