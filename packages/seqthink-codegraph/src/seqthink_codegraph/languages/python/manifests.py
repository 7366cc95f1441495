"""What a Python project's manifests say about its source folders, dependencies and programs."""

import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from seqthink_codegraph.disk.layout import Layout, joined, strings, table

MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_REQUIREMENTS = ("requirements.txt", "requirements.in", "requirements-dev.txt", "dev-requirements.txt")
_PACKAGE_DIR = re.compile(r"""package_dir\s*=\s*\{\s*(?:""|'')\s*:\s*["']([^"']+)""")
# The line `= src`, whose empty key stands for every package.
_PACKAGE_DIR_IN_INI = re.compile(r"^\s*=\s*(\S+)", re.MULTILINE)
_PLUGIN_OPTION = re.compile(r"(?<!\S)-p\s*([\w.]+)(?!\S)")
_REQUIREMENT_NAME = re.compile(r"\s*(\w[\w.-]*)")


class NamedModule(NamedTuple):
    folder: str
    """The folder of the manifest that names it."""
    module: str


class Manifests:
    """Reads all of a project's manifests when it is made."""

    def __init__(self, layout: Layout) -> None:
        self.roots = {layout.top: None, joined(layout.top, "src"): None}
        """The folders that are on the import path once the project is installed, in order."""
        self.dependencies: set[str] = set()
        """The names of the required packages, spelt as modules, which is how most of them are imported."""
        self.programs: list[NamedModule] = []
        self.test_plugins: list[NamedModule] = []
        """The modules that pytest loads for every test below their manifest."""
        for path in layout.named(*MANIFESTS):
            self._add_roots(posixpath.dirname(path), ("src", "."))
        for path in layout.named("pyproject.toml"):
            self._read_pyproject(posixpath.dirname(path), layout.read(path, tomllib.loads))
        for path in layout.named("setup.py"):
            folders = layout.read(path, lambda text: dict.fromkeys(_PACKAGE_DIR.findall(text)))
            self._add_roots(posixpath.dirname(path), folders)
        for path in layout.named("setup.cfg", "pytest.ini", "tox.ini"):
            self._read_ini(posixpath.dirname(path), layout.read(path, _parse_ini))
        for path in layout.named(*_REQUIREMENTS):
            self._add_dependencies(layout.read(path, lambda text: dict.fromkeys(text.splitlines())))

    def _add_roots(self, folder: str, paths: Iterable[str]) -> None:
        self.roots |= dict.fromkeys(joined(folder, path) for path in paths)

    def _add_dependencies(self, requirements: Iterable[str]) -> None:
        names = filter(None, map(_REQUIREMENT_NAME.match, requirements))
        self.dependencies.update(name[1].lower().replace("-", "_") for name in names)

    def _read_pyproject(self, folder: str, pyproject: dict[str, Any]) -> None:
        project, tools = table(pyproject, "project"), table(pyproject, "tool")
        self._add_roots(folder, _declared_roots(tools))
        groups = (*table(project, "optional-dependencies").values(), *table(pyproject, "dependency-groups").values())
        for group in (project.get("dependencies"), *groups):
            self._add_dependencies(strings(group))
        self._add_dependencies(table(tools, "poetry", "dependencies"))
        for scripts in (table(project, "scripts"), table(project, "gui-scripts"), table(tools, "poetry", "scripts")):
            self.programs += _modules_of(folder, scripts)
        self.test_plugins += _modules_of(folder, table(project, "entry-points", "pytest11"))
        for settings in (table(tools, "pytest"), table(tools, "pytest", "ini_options")):
            self._add_plugins(folder, " ".join(strings(settings.get("addopts"))))

    def _add_plugins(self, folder: str, options: str) -> None:
        self.test_plugins += [NamedModule(folder, module) for module in _PLUGIN_OPTION.findall(options)]

    def _read_ini(self, folder: str, ini: dict[str, Any]) -> None:
        options = table(ini, "options")
        self._add_roots(folder, _PACKAGE_DIR_IN_INI.findall(options.get("package_dir", "")))
        self._add_dependencies(options.get("install_requires", "").splitlines())
        for section in ("pytest", "tool:pytest"):
            self._add_roots(folder, table(ini, section).get("pythonpath", "").split())
            self._add_plugins(folder, table(ini, section).get("addopts", ""))


def _modules_of(folder: str, entry_points: dict[str, Any]) -> Iterator[NamedModule]:
    """The modules in a table of entry points, whose values look like `shop.cli:main`."""
    for target in strings(list(entry_points.values())):
        yield NamedModule(folder, target.partition(":")[0].strip())


def _declared_roots(tools: dict[str, Any]) -> Iterator[str]:
    """The source folders that a `pyproject.toml` sets in its `tool` table."""
    for keys, setting in (
        (("setuptools", "packages", "find"), "where"),
        (("setuptools", "package-dir"), ""),
        (("pdm", "build"), "package-dir"),
        (("uv", "build-backend"), "module-root"),
        (("maturin",), "python-source"),
        (("pytest",), "pythonpath"),
        (("pytest", "ini_options"), "pythonpath"),
    ):
        yield from strings(table(tools, *keys).get(setting))
    yield from map(posixpath.dirname, strings(table(tools, "hatch", "build", "targets", "wheel").get("packages")))
    packages = table(tools, "poetry").get("packages")
    if isinstance(packages, list):
        yield from strings([table(package).get("from") for package in packages])


def _parse_ini(text: str) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error.message) from error
    return {name: dict(section) for name, section in parser.items()}
