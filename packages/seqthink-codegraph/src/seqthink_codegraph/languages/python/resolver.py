"""Finds the file that a Python import loads. `import_path` says which folders it is looked for in."""

import re
from collections.abc import Iterator
from posixpath import dirname

from seqthink_codegraph.disk.layout import Layout, joined
from seqthink_codegraph.languages.python.import_path import STANDARD_LIBRARY, ImportPath, is_init
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.model import EVERY_NAME, WHOLE_MODULE, Binding, Import, Link, Outline

_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests)\.py$")


def is_test(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


class PythonResolver(Resolver):
    """A stem is the absolute path of a module without its ending, such as `/shop/src/shop/money`."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._import_path = ImportPath(layout)

    def link(self, path: str, outline: Outline) -> Iterator[Link]:
        folder = dirname(self.layout.absolute(path))
        is_script = outline.is_script or is_test(path)  # Test runners put a test's folder on the path too.
        for found in outline.imports:
            if found.form == "computed":
                yield Link(found, "nowhere")
            elif found.module.startswith("."):
                yield from self._relative_links(found, folder)
            else:
                yield from self._absolute_links(found, path, folder, is_script)

    def implied_by(self, path: str) -> Iterator[str]:
        """The packages around a file, and its stub. For a test, also each `conftest.py` above it and the plugins."""
        layout = self.layout
        absolute = layout.absolute(path)
        names = ("__init__.py", "conftest.py") if is_test(path) else ("__init__.py",)
        for folder in layout.upwards(dirname(absolute)):
            yield from filter(None, (layout.file_at(f"{folder}/{name}") for name in names))
        stub = layout.file_at(absolute + "i")
        if stub:
            yield stub
        if is_test(path):
            for plugin in self._import_path.manifests.test_plugins:
                if absolute.startswith(plugin.folder + "/"):
                    yield from self._named_in_manifest(plugin.module, plugin.folder)

    def entry_points(self) -> Iterator[str]:
        for program in self._import_path.manifests.programs:
            yield from self._named_in_manifest(program.module, program.folder)

    def _named_in_manifest(self, module: str, folder: str) -> list[str]:
        """The file of a module that the manifest in a folder names, if the project has it."""
        roots = self._import_path.roots_of(module.partition(".")[0], folder, is_script=False)
        file = self._import_path.module_at(f"{roots[0]}/{module.replace('.', '/')}") if roots else None
        return [file] if file else []

    def _relative_links(self, found: Import, folder: str) -> list[Link]:
        """Where `from ..a import b` leads, from a file in `folder`."""
        name = found.module.lstrip(".")
        steps_up = len(found.module) - len(name) - 1
        stem = joined(folder, "../" * steps_up + name.replace(".", "/"))
        module = self._import_path.module_at(stem)
        if module and not name and not is_init(module):  # `from . import a` never means a file beside the folder.
            module = None
        return self._links(found, module, [stem])

    def _absolute_links(self, found: Import, path: str, folder: str, is_script: bool) -> list[Link]:
        """Where `import a.b` leads: to the project's files, the standard library or a package, in that order.

        A module that seems to be the project's own but is not found leads nowhere, so that it is reported.
        """
        import_path = self._import_path
        top_name, relative_stem = found.module.partition(".")[0], found.module.replace(".", "/")
        roots = []
        for root in import_path.roots_of(top_name, folder, is_script):
            top_module = import_path.module_at(f"{root}/{top_name}")
            # A plain module has no submodules, and a `celery.py` that imports `celery` means the installed one.
            is_package = top_module is None or is_init(top_module)
            is_other_plain_module = top_name == found.module and top_module != path
            if is_package or is_other_plain_module:
                roots.append(root)

        stems = [f"{root}/{relative_stem}" for root in roots]
        links = self._links(found, self._first_module(stems), stems)
        if all(link.leads_to == "file" for link in links):
            return links
        if self._first_module([f"{root}/{top_name}" for root in roots]):
            return links  # The package is the project's, so what it lacks is a broken import.
        if top_name in STANDARD_LIBRARY:
            return [Link(found, "builtin", top_name)]
        may_be_own = roots or import_path.has_elsewhere(relative_stem, path) or import_path.is_ignored(relative_stem)
        if may_be_own and not import_path.is_dependency(top_name):
            return links
        return [Link(found, "package", top_name)]

    def _links(self, found: Import, module: str | None, stems: list[str]) -> list[Link]:
        """A link to each submodule that an import takes, and one to `module` for its other names.

        `stems` are the places of the module. There are several for a namespace package, which has no file.
        """
        may_have_submodules = module is None or is_init(module)
        links: list[Link] = []
        other_names: list[Binding] = []
        for binding in found.bindings:
            submodule = None
            if may_have_submodules and binding.imported not in (WHOLE_MODULE, EVERY_NAME):
                submodule = self._first_module([f"{stem}/{binding.imported}" for stem in stems])
            if submodule:
                whole = found._replace(bindings=(Binding(WHOLE_MODULE, binding.local),))
                # What the package's `__init__.py` binds under the name comes before the submodule.
                unless = (module, binding.imported) if module else None
                links.append(Link(whole, "file", submodule, unless=unless))
            elif module or not self._is_namespace_package(stems, binding.imported):
                other_names.append(binding)
        if other_names:
            rest = found
            if len(other_names) < len(found.bindings):
                rest = found._replace(bindings=tuple(other_names))
            links.append(Link(rest, "file", module) if module else Link(rest, "nowhere"))
        return links

    def _is_namespace_package(self, stems: list[str], name: str) -> bool:
        """Whether a name in a package is a folder of modules without `__init__.py`, which has no file to lead to."""
        return any(joined(stem, name) in self._import_path.folders for stem in stems)

    def _first_module(self, stems: list[str]) -> str | None:
        return next(filter(None, map(self._import_path.module_at, stems)), None)
