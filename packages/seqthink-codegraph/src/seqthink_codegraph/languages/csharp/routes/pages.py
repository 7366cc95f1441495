"""Razor Pages: a page's place below `Pages/` is its path, and its model's `OnGet` and `OnPost` are the handlers."""

import re

from seqthink_codegraph.routes import objects
from seqthink_codegraph.routes.annotations import types_in
from seqthink_codegraph.routes.framework import Framework
from seqthink_codegraph.routes.handlers import handler_of
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import Place
from seqthink_codegraph.routes.values import Entry

_PAGE = re.compile(r"(?:.*?/)??(?:Areas/(?P<area>[^/]+)/)?Pages/(?P<path>.+)\.cshtml")
_DIRECTIVE = re.compile(rb'^\s*@page\b[ \t]*(?:"(?P<template>[^"]*)")?', re.MULTILINE)
_HANDLER = re.compile(r"On(?P<method>Get|Post|Put|Delete|Patch|Head)(?P<name>\w*?)(?:Async)?")
_HANDLER_SEGMENT = re.compile(r"\{handler\??\}")


def add_routes(run: Interpreter, framework: Framework) -> None:
    """Adds a router for each page that has a `@page` directive."""
    for file in run.sources.ending_in(".cshtml"):
        page = _PAGE.fullmatch(file)
        directive = page and _DIRECTIVE.search(run.sources.text(file))
        if not (page and directive):
            continue
        router = run.new_router(framework, Place(file, 1), is_application=True)
        template = (directive["template"] or b"").decode(errors="replace")
        methods = [method for model in types_in(run, f"{file}.cs") for method in objects.methods_of(run, model)]
        # A named handler shares its page's path, and is picked by `?handler=`. So the plain one comes first.
        for method in sorted(methods, key=lambda method: len(method.function.name.removesuffix("Async"))):
            handler = _HANDLER.fullmatch(method.function.name)
            if handler and method.function.is_public:
                for path in _paths(f"{page['area'] or ''}/{page['path']}", template, handler["name"]):
                    entry = Entry(path, handler_of(method), Place(file, 1), [handler["method"].upper()])
                    entry.view = handler_of(method.owner) if method.owner else None
                    run.add(router, entry)


def _paths(page: str, template: str, handler: str) -> list[str]:
    """
    >>> _paths("/Basket/Index", "{handler?}", "Update")
    ['/Basket/Update', '/Basket/Index/Update']
    """
    template = _HANDLER_SEGMENT.sub(handler, template)
    if template.startswith(("/", "~/")):
        return [template.removeprefix("~")]
    places = [page.removesuffix("/Index"), page] if page.endswith("/Index") else [page]
    return [f"{place}/{template}" for place in places]
