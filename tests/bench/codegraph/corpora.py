"""Published code bases to measure on, fetched once. None of their code is run."""

import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from tests.bench.measure import DOWNLOADS, npm_install

_CORPORA = DOWNLOADS / "corpora"


def from_pypi(name, version):
    """The folder that the package is installed into, without its dependencies."""
    folder = _CORPORA / f"{name}-{version}"
    if not folder.exists():
        uv = shutil.which("uv") or DOWNLOADS.parent / ".tools" / "bin" / "uv"
        options = ["--quiet", "--no-deps", "--link-mode=copy", "--target", folder]
        subprocess.run([uv, "pip", "install", *options, f"{name}=={version}"], check=True)
    return folder


def from_npm(name, version):
    """The unpacked package, with nothing installed."""
    folder = _CORPORA / f"{name.lstrip('@').replace('/', '-')}-{version}"
    if not folder.exists():
        _CORPORA.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_CORPORA) as download:
            command = ["npm", "pack", "--silent", "--ignore-scripts", f"{name}@{version}"]
            subprocess.run(command, cwd=download, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(next(Path(download).glob("*.tgz"))) as archive:
                archive.extractall(download, filter="data")
            Path(download, "package").rename(folder)
    return folder


def django():
    return from_pypi("django", "5.2.7")


def rich():
    return from_pypi("rich", "14.2.0")


def rxjs():
    return from_npm("rxjs", "7.8.2") / "src"


def effect():
    return from_npm("effect", "3.18.4") / "src"


def lobe_chat():
    return from_npm("@lobehub/chat", "1.143.3")


def node_modules():
    return npm_install("typescript@5.9.3", "dependency-cruiser@17.4.3")
