"""Where seqthink keeps its own files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Home:
    """The folders are only named here; whoever writes first calls `make_private_folder`."""

    data: Path
    cache: Path
    config: Path

    @classmethod
    def locate(cls, override: Path | None) -> Self:
        if override:
            return cls(override / "data", override / "cache", override / "config")
        import platformdirs

        folders = platformdirs.PlatformDirs("seqthink", appauthor=False)
        return cls(folders.user_data_path, folders.user_cache_path, folders.user_config_path)

    def metrics(self, server: str) -> Path:
        return self.data / f"metrics-{server}.db"


def make_private_folder(folder: Path) -> Path:
    """Create a folder and its missing parents, each readable by the user alone."""
    for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        missing.mkdir(mode=0o700, exist_ok=True)
    return folder
