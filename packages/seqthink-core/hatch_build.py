"""Points the dependency on the shared library at its folder, so that pip never asks an index for our names.

Every server holds the same copy of this file, because a build cannot reach a hook outside its package.
"""

import os
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class LibraryDependency(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        library = self.config["library"]
        sibling = Path(self.root).resolve().parent / "seqthink-common"
        if os.environ.get("SEQTHINK_RELEASE"):
            requirement = f"{library}=={metadata['version']}"
        elif sibling.is_dir():
            requirement = f"{library} @ {sibling.as_uri()}"
        else:
            raise RuntimeError(f"{sibling} is missing. Build from a whole clone, or set SEQTHINK_RELEASE=1.")
        metadata["dependencies"] = [requirement, *self.config["dependencies"]]
