"""Published code bases to measure on, fetched once. None of their code is run."""

import io
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path
from urllib.parse import urljoin

import httpx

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


def from_sdist(name, version):
    """The source tree, with its tests and docs. It is found on the index's own page, so no build script is run."""
    folder = _CORPORA / f"{name}-{version}-source"
    if not folder.exists():
        _CORPORA.mkdir(parents=True, exist_ok=True)
        page = f"{os.environ.get('PIP_INDEX_URL', 'https://pypi.org/simple').rstrip('/')}/{name}/"
        link = re.search(rf'href="([^"#]*{name}-{re.escape(version)}\.tar\.gz)', httpx.get(page).text, re.IGNORECASE)
        data = httpx.get(urljoin(page, link[1]), follow_redirects=True, timeout=120).content
        with tempfile.TemporaryDirectory(dir=_CORPORA) as download, tarfile.open(fileobj=io.BytesIO(data)) as archive:
            archive.extractall(download, filter="data")
            next(Path(download).iterdir()).rename(folder)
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


def django_source():
    return from_sdist("django", "5.2.7")


def home_assistant():
    return from_pypi("homeassistant", "2024.3.3")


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
