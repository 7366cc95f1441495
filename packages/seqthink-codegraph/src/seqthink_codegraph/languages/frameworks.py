"""The web frameworks whose routes are found. One is imported only when a project uses it."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from seqthink_codegraph.routes.sources import Sources

if TYPE_CHECKING:
    from seqthink_codegraph.routes.framework import Dialect, Framework


class _Signs(NamedTuple):
    """What shows that a project uses a framework."""

    imports: tuple[str, ...]
    """The starts of its modules' names."""
    files: re.Pattern[str] | None = None
    """For a framework that needs no import."""


KNOWN_FRAMEWORKS = (
    "Django, FastAPI, Flask, Express, NestJS, Next.js, Spring, ASP.NET Core, net/http, chi, gin and gorilla"
)
_SIGNS = {
    "python.routes.django": _Signs(("django.urls", "django.conf.urls", "rest_framework")),
    "python.routes.fastapi": _Signs(("fastapi",)),
    "python.routes.flask": _Signs(("flask", "quart")),
    "javascript.routes.express": _Signs(("express",)),
    "javascript.routes.nest": _Signs(("@nestjs/common",)),
    "javascript.routes.next": _Signs(("next/",), re.compile(r"next\.config\.|app/(?:.*/)?route\.[jt]s|pages/api/")),
    "java.routes.spring": _Signs(("org.springframework.web",)),
    "csharp.routes.aspnet": _Signs(("Microsoft.AspNetCore",), re.compile(r"(?m)Program\.cs$|appsettings\.json$")),
    "go.routes.net_http": _Signs(("net/http",)),
    "go.routes.chi": _Signs(("github.com/go-chi/chi",)),
    "go.routes.gin": _Signs(("github.com/gin-gonic/gin",)),
    "go.routes.gorilla": _Signs(("github.com/gorilla/mux",)),
}


def frameworks_of(sources: Sources) -> "list[Framework]":
    """Those that a project uses. A framework's own repository imports its own files, and so does not count."""
    modules = _imported_from_frameworks(sources)
    listing = "\n".join(sources.files)
    used = []
    for name, signs in _SIGNS.items():
        is_imported = any(module.startswith(signs.imports) for module in modules)
        if is_imported or (signs.files and signs.files.search(listing)):
            used.append(import_module(f"{__package__}.{name}").FRAMEWORK)
    return used


def _imported_from_frameworks(sources: Sources) -> set[str]:
    starts = tuple(start for signs in _SIGNS.values() for start in signs.imports)
    modules = set()
    for path, outline in sources.outlines.items():
        for found in outline.imports:
            if found.module.startswith(starts) and found.module not in modules and not sources.is_test(path):
                links = sources.links_of(path, found.module)
                if all(link.leads_to not in ("file", "namespace") for link in links):
                    modules.add(found.module)
    return modules


def all_dialects() -> "list[Dialect]":
    """One for each language that has a framework."""
    folders = dict.fromkeys(name.rpartition(".")[0] for name in _SIGNS)
    return [import_module(f"{__package__}.{folder}.dialect").DIALECT for folder in folders]
