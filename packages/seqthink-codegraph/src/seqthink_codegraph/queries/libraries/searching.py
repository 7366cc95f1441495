"""The files of one package, for `search_code`."""

import os
from pathlib import Path

from seqthink_codegraph.dependencies.packages import Package
from seqthink_common.files.trees import Stamp, stamp_at

_GENERATED = (".map", ".min.js", ".tsbuildinfo")


def files_of(package: Package) -> tuple[Path, dict[str, Stamp]]:
    """A folder, and the package's files below it: its code, and its types where another package has those."""
    parts = [package, package.code] if package.code else [package]
    folder = Path(os.path.commonpath([part.folder for part in parts]))
    stamps = {}
    for file in (file for part in parts for file in part.files()):
        stamp = stamp_at(str(file))
        if stamp and not file.name.endswith(_GENERATED):
            stamps[file.relative_to(folder).as_posix()] = stamp
    return folder, stamps
