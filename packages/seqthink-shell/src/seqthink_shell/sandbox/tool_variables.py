"""The variables that point package managers and compilers at folders which the sandbox lets them write in."""

import contextlib
import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

_GLOBAL = "global"
_GLOBAL_PROGRAMS = "global/bin"
_PNPM_HOME = "pnpm-home"
_COREPACK_SHIMS = "corepack-shims"
PNPM_STORE = "pnpm"

_CACHE_FOLDERS = {
    "XDG_CACHE_HOME": "xdg",
    "UV_CACHE_DIR": "uv",
    "UV_TOOL_DIR": "uv-tools",
    "UV_TOOL_BIN_DIR": _GLOBAL_PROGRAMS,
    "PIP_CACHE_DIR": "pip",
    "POETRY_CACHE_DIR": "poetry",
    "npm_config_cache": "npm",
    "npm_config_prefix": _GLOBAL,
    "COREPACK_HOME": "corepack",
    "PNPM_HOME": _PNPM_HOME,
    "YARN_CACHE_FOLDER": "yarn",
    "YARN_GLOBAL_FOLDER": "yarn-global",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "BUN_INSTALL_GLOBAL_DIR": "bun-global",
    "BUN_INSTALL_BIN": _GLOBAL_PROGRAMS,
    "DENO_DIR": "deno",
    "CARGO_HOME": "cargo",
    "CARGO_INSTALL_ROOT": _GLOBAL,
    "GOCACHE": "go-build",
    "GOPATH": "go",
    "GOBIN": _GLOBAL_PROGRAMS,
    "GOMODCACHE": "go-modules",
    "GRADLE_USER_HOME": "gradle",
    "NUGET_PACKAGES": "nuget",
}
_NPM_CREDENTIAL = re.compile(rb"_auth|_password|^\s*key\b|://[^/\s]+@", re.IGNORECASE)


def cache_variables(cache: Path, inherited: Mapping[str, str]) -> dict[str, str]:
    """Caches and global installs go under `cache`. What was installed there comes first on PATH."""
    variables = {name: str(cache / folder) for name, folder in _CACHE_FOLDERS.items()}
    programs = [str(cache / folder) for folder in (_GLOBAL_PROGRAMS, _PNPM_HOME, _COREPACK_SHIMS)]
    variables["PATH"] = os.pathsep.join([*programs, *os.get_exec_path(inherited)])
    # Browsers are installed into the user's cache, and only read from there.
    browsers = Path(inherited.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ms-playwright"
    if "PLAYWRIGHT_BROWSERS_PATH" not in inherited and os.path.isdir(browsers):
        variables["PLAYWRIGHT_BROWSERS_PATH"] = str(browsers)
    return variables


def temporary_variables(temporary: Path, inherited: Mapping[str, str], *, network: bool) -> dict[str, str]:
    variables = dict.fromkeys(("TMPDIR", "TMP", "TEMP", "XDG_RUNTIME_DIR"), str(temporary))
    java_options = [f'-Djava.io.tmpdir="{temporary}"', inherited.get("JAVA_TOOL_OPTIONS", "")]  # Java ignores TMPDIR.
    if sys.platform == "darwin" and not network:  # Seatbelt's "localhost" misses Java's mapped IPv6.
        java_options.append("-Djava.net.preferIPv4Stack=true")
    variables["JAVA_TOOL_OPTIONS"] = " ".join(filter(None, java_options))
    return variables


def pnpm_variables(store: Path, command: str, folder: Path) -> dict[str, str]:
    """Where pnpm keeps packages, for a command that starts in `folder`."""
    variables = {"pnpm_config_store_dir": str(store)}
    # Up to version 10, pnpm reads npm's variables. npm warns of each that it does not know, so others are spared it.
    has_lock_file = any(os.path.exists(place / "pnpm-lock.yaml") for place in (folder, *folder.parents))
    if "pnpm" in command or "pnpx" in command or has_lock_file:
        variables["npm_config_store_dir"] = str(store)
    return variables


def copy_npm_settings(copy: Path) -> None:
    """Copy the user's `.npmrc`, if any, without its tokens. It is hidden, but also names their registry and proxy."""
    with contextlib.suppress(OSError):
        lines = (Path.home() / ".npmrc").read_bytes().splitlines(keepends=True)
        copy.write_bytes(b"".join(line for line in lines if not _NPM_CREDENTIAL.search(line)))


def users_pnpm_store() -> Path | None:
    """The store that pnpm uses outside the sandbox on Linux, if it is in its usual place."""
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    store = Path(os.environ.get("PNPM_HOME") or Path(data, "pnpm"), "store")
    return store if store.is_absolute() and os.path.isdir(store) else None


def link_corepack(cache: Path, inherited: Mapping[str, str]) -> None:
    """`corepack enable` puts its shims beside the first `corepack` on PATH, so one must lie in a writable folder."""
    program = shutil.which("corepack", path=inherited.get("PATH"))
    shims = cache / _COREPACK_SHIMS
    if program is None or shims.is_symlink():  # A command could have made it lead out of the sandbox.
        return
    with contextlib.suppress(OSError):
        shims.mkdir(exist_ok=True)
        (shims / "corepack").unlink(missing_ok=True)
        (shims / "corepack").symlink_to(os.path.realpath(program))
