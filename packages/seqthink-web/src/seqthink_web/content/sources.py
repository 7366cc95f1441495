"""Finds the file that a page's script would show: docsify's Markdown, or an OpenAPI file. No I/O."""

import html
import re
from urllib.parse import parse_qs, urljoin, urlsplit

_QUOTED = r"""\s*["'`]([^"'`\s<>$]+)["'`]"""
_VIEWER_TAG = r"<(?:redoc|rapi-doc|elements-api)\b[^<>]*?"
_WAYS_TO_NAME_AN_API_FILE = (
    re.compile(rf"{_VIEWER_TAG}\b(?:spec-url|apiDescriptionUrl)\s*={_QUOTED}", re.IGNORECASE),
    re.compile(rf"Redoc\.init\({_QUOTED}"),
    re.compile(rf"""SwaggerUI(?:Bundle)?\([^;]{{0,2000}}?\burl["']?\s*:{_QUOTED}\s*[,}}]"""),
)
_DOCSIFY = re.compile(r"<script[^<>]*>[^<]*?\$docsify\s*=")
_INITIALIZER = re.compile(r"""src=["']([^"'\s]*swagger-(?:initializer|ui-init)\.js)""")


def is_route(fragment: str) -> bool:
    """Whether a fragment names a page of a script's site, as `#/guide` does, and not a place in one."""
    return fragment.startswith(("/", "!/"))


def section_in(route: str) -> str:
    """The place in the page that a route names, if it names one.

    >>> section_in("/guide?id=install"), section_in("/guide#install"), section_in("/guide")
    ('install', 'install', '')
    """
    parameters = parse_qs(route.partition("?")[2])
    if "id" in parameters:
        return parameters["id"][0]
    return route.partition("#")[2]


def docsify_file(page: str, url: str, route: str) -> str | None:
    """The address of the Markdown that a docsify page shows for a route. None for any other page.

    >>> docsify_file("<script>window.$docsify = {}</script>", "https://example.org/docs/", "/guide")
    'https://example.org/docs/guide.md'
    """
    if not _DOCSIFY.search(page):
        return None
    has_own_paths = _option(page, "routerMode", "hash") == "history"
    path = urlsplit(url).path if has_own_paths else route.partition("?")[0].lstrip("!/")
    ending = _option(page, "ext", ".md")
    if path in ("", "/"):
        path += _option(page, "homepage", f"README{ending}")
    elif path.endswith("/"):
        path += f"README{ending}"
    elif not path.endswith((ending, ".html")):
        path += ending
    if not has_own_paths and "://" not in path:
        path = f"./{path}"
    base = urljoin(url, _option(page, "basePath", ".").rstrip("/") + "/")
    return urljoin(base, path)


def api_file(script: str, url: str) -> str | None:
    """The address of the OpenAPI file that the page at `url` shows. `script` is that page, or its initializer.

    >>> api_file('<redoc spec-url="v2.json"></redoc>', "https://example.org/api/")
    'https://example.org/api/v2.json'
    """
    if "configUrl" in script:  # The file is named elsewhere, and an address in the script is only an example.
        return None
    for way in _WAYS_TO_NAME_AN_API_FILE:
        found = way.search(script)
        if found:
            return urljoin(url, html.unescape(found[1]))
    return None


def swagger_initializer(page: str, url: str) -> str | None:
    """The address of the script in which Swagger UI keeps its settings, if the page loads one."""
    found = _INITIALIZER.search(page)
    if not found:
        return None
    return urljoin(url, found[1])


def _option(page: str, name: str, default: str) -> str:
    """The text of one of docsify's options, outside comments."""
    found = re.search(rf"""^(?!\s*//).*?\b{name}["']?\s*:{_QUOTED}""", page, re.MULTILINE)
    return found[1] if found else default
