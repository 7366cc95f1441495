"""Finds the file that a page's script would show: docsify's Markdown, or an OpenAPI file. No I/O."""

import html
import re
from urllib.parse import parse_qs, urljoin, urlsplit

_QUOTED = r"""\s*["'`]([^"'`\s<>$]+)["'`]"""
_API_FILE = (
    re.compile(
        rf"<(?:redoc|rapi-doc|elements-api)\b[^<>]*?\b(?:spec-url|apiDescriptionUrl)\s*={_QUOTED}", re.IGNORECASE
    ),
    re.compile(rf"Redoc\.init\({_QUOTED}"),
    re.compile(rf"""SwaggerUI(?:Bundle)?\([^;]{{0,2000}}?\burl["']?\s*:{_QUOTED}\s*[,}}]"""),
)
_DOCSIFY = re.compile(r"<script[^<>]*>[^<]*?\$docsify\s*=")
_INITIALIZER = re.compile(r"""src=["']([^"'\s]*swagger-(?:initializer|ui-init)\.js)""")
_CONFIGURED_ELSEWHERE = re.compile(r"configUrl")


def is_route(fragment: str) -> bool:
    """Whether a fragment names a page of a script's site, as `#/guide` does, and not a place in one."""
    return fragment.startswith(("/", "!/"))


def section_in(route: str) -> str:
    return parse_qs(route.partition("?")[2]).get("id", [""])[0] or route.partition("#")[2]


def docsify_file(page: str, url: str, route: str) -> str | None:
    if not _DOCSIFY.search(page):
        return None

    def option(name: str, default: str) -> str:
        found = re.search(rf"""^(?!\s*//).*?\b{name}["']?\s*:{_QUOTED}""", page, re.MULTILINE)
        return found[1] if found else default

    has_own_paths = option("routerMode", "hash") == "history"
    path = urlsplit(url).path if has_own_paths else route.partition("?")[0].lstrip("!/")
    ending = option("ext", ".md")
    if path in ("", "/"):
        path += option("homepage", f"README{ending}")
    elif not path.endswith((ending, ".html")):
        path += f"README{ending}" if path.endswith("/") else ending
    base = option("basePath", ".").rstrip("/") + "/"
    return urljoin(urljoin(url, base), path if has_own_paths or "://" in path else f"./{path}")


def api_file(script: str, url: str) -> str | None:
    """`script` is the page at `url`, or its initializer."""
    if _CONFIGURED_ELSEWHERE.search(script):  # Then the address that is left in the script is only an example.
        return None
    found = next(filter(None, (pattern.search(script) for pattern in _API_FILE)), None)
    return found and urljoin(url, html.unescape(found[1]))


def swagger_initializer(page: str, url: str) -> str | None:
    found = _INITIALIZER.search(page)
    return found and urljoin(url, found[1])
