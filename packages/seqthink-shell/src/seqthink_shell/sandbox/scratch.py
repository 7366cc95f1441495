"""The folders besides the roots that commands may write in: temporary ones, and package caches."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from seqthink_common.state.home import make_private_folder
from seqthink_common.text import shorten
from seqthink_shell.files.access import Target
from seqthink_shell.sandbox import tool_variables
from seqthink_shell.sandbox.caches import PackageCache
from seqthink_shell.sandbox.layout import Layout
from seqthink_shell.sandbox.private_folder import PrivateFolder
from seqthink_shell.sandbox.private_tmp import TMP, PrivateTmp

_TMPDIR_VARIABLE = re.compile(r"^\$(?:TMPDIR|\{TMPDIR\})(?=/|$)")


class Scratch:
    def __init__(self, caches: Path, roots: Sequence[Path]) -> None:
        """Raises OSError."""
        self._package_cache = PackageCache(caches, roots)
        self._private_folder = PrivateFolder()
        self.cache = self._package_cache.folder
        self.private = self._private_folder.path
        """Holds `temporary`, and files that commands may only read."""
        self.temporary = self.private / "tmp"
        """What commands get as $TMPDIR."""
        self.private_tmp: PrivateTmp | None = None
        self._pnpm_store = self.cache / tool_variables.PNPM_STORE
        """As commands see it."""
        self._has_linked_corepack = False
        self.renew()
        self._npmrc = self.private / "npmrc"
        tool_variables.copy_npm_settings(self._npmrc)

    def make_stand_ins(self, layout: Layout) -> dict[Path, Path]:
        """For a sandbox that can mount: our folders, by the read-only ones whose place they are to take."""
        stand_ins = {}
        if os.path.isdir(TMP) and not os.path.islink(TMP) and not layout.is_writable(TMP):
            self.private_tmp = PrivateTmp(self.private / "slash-tmp")
            stand_ins[TMP] = self.private_tmp.folder
        # pnpm writes its store's path into node_modules, and refuses to work there with a store at any other.
        store = tool_variables.users_pnpm_store()
        if store and not layout.is_writable(store.resolve()):
            stand_ins[store.resolve()] = self._pnpm_store
            self._pnpm_store = store
        return stand_ins

    def renew(self) -> None:
        """Make the folders again if they were cleaned away, as they may be at any time. Raises OSError."""
        make_private_folder(self.temporary)
        self._package_cache.renew()
        store = self.cache / tool_variables.PNPM_STORE
        if store != self._pnpm_store:
            if store.is_symlink():  # A command made it, and mounting it would open whatever it leads to.
                store.unlink()
            store.mkdir(exist_ok=True)
        if self.private_tmp:
            self.private_tmp.renew()

    def variables(self, inherited: Mapping[str, str], command: str, folder: Path, *, network: bool) -> dict[str, str]:
        """The variables for a command that starts in `folder`: those inherited, and ours in place of some."""
        if not self._has_linked_corepack:
            tool_variables.link_corepack(self.cache, inherited)
            self._has_linked_corepack = True
        ours = tool_variables.cache_variables(self.cache, inherited)
        ours |= tool_variables.temporary_variables(self.temporary, inherited, network=network)
        ours |= tool_variables.pnpm_variables(self._pnpm_store, command, folder)
        if self._npmrc.exists():
            ours["npm_config_userconfig"] = str(self._npmrc)
        replaced = {name.upper() for name in ours}  # npm reads its variables in any case.
        return {name: value for name, value in inherited.items() if name.upper() not in replaced} | ours

    def temporary_file(self, path: str) -> Target | None:
        """What a command would mean by `path`, if that lies in $TMPDIR or in the private /tmp."""
        spelt_out = _TMPDIR_VARIABLE.sub(lambda _: str(self.temporary), path)
        if "\0" in path or not os.path.isabs(spelt_out):
            return None
        place, folder = Path(spelt_out), self.temporary
        if self.private_tmp:
            own = self.private_tmp.own_path(Path(os.path.normpath(place)))
            if own:
                place, folder = own, self.private_tmp.folder
        real = Path(os.path.realpath(place))
        if not real.is_relative_to(folder):
            return None
        return Target(real, folder, shorten(spelt_out, 300))

    def close(self) -> None:
        self._package_cache.close()
        self._private_folder.close()
