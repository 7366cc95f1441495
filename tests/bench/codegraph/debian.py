"""Code bases from Debian 12's archive, as `corpora.json` in the data folder pins them. None of their code is run."""

import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path

from tests.bench.measure import DOWNLOADS

_CORPORA = DOWNLOADS / "corpora"
_APT = DOWNLOADS / "apt"


def unpacked(corpus):
    """The folder of one entry of the manifest, fetched once."""
    folder, source = _CORPORA / corpus["folder"], corpus["source"]
    if not folder.exists():
        _CORPORA.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_CORPORA) as download:
            root = _fetch(source, Path(download)) / source.get("root", ".")
            for dropped in source.get("drop", []):
                shutil.rmtree(root / dropped, ignore_errors=True)
            root.rename(folder)
    return folder


def _fetch(source, download):
    pinned, tree = f"{source['package']}={source['version']}", download / "tree"
    if source["kind"] == "apt-source":
        _apt("source", "--download-only", "--tar-only", "--only-source", pinned, cwd=download)
        with tarfile.open(next(path for path in download.glob("*.orig.tar.*") if path.suffix != ".asc")) as archive:
            archive.extractall(tree, filter="data")
        return next(tree.iterdir())
    _apt("download", pinned, cwd=download)
    subprocess.run(["dpkg-deb", "-x", next(download.glob("*.deb")), tree], check=True)
    if source["kind"] == "apt-src-zip":
        with zipfile.ZipFile(next(path for path in tree.rglob("src.zip") if not path.is_symlink())) as archive:
            archive.extractall(tree, [name for name in archive.namelist() if name.startswith(source["root"] + "/")])
    return tree


def _apt(*words, cwd):
    """apt with lists of its own, so that the machine's need no entries for sources."""
    sources = _APT / "sources.list"
    options = {
        "Dir::Etc::sourcelist": sources,
        "Dir::Etc::sourceparts": "-",
        "Dir::State::lists": _APT / "lists",
        "Dir::Cache": _APT / "cache",
        "APT::Sandbox::User": "root",
    }
    command = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in options.items())]
    if not any(_APT.glob("lists/*Sources*")):
        for folder in ("lists/partial", "cache/archives/partial"):
            (_APT / folder).mkdir(parents=True, exist_ok=True)
        ask = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", "Release: bookworm"]
        mirror = subprocess.run(ask, check=True, capture_output=True, text=True).stdout.split()[0]
        key = "[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
        sources.write_text(f"deb {key} {mirror} bookworm main\ndeb-src {key} {mirror} bookworm main\n", "utf-8")
        subprocess.run([*command, "update"], check=True)
    subprocess.run([*command, *words], cwd=cwd, check=True, stdout=subprocess.DEVNULL)
