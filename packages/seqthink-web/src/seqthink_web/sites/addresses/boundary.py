"""Works out a site's scope from one of its pages."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from seqthink_web.sites.addresses.scope import EDITION_PARAMETERS, MANUAL_FOLDERS, Scope, folders_of, is_edition, key_of

# How Sphinx, MkDocs, mdBook, Javadoc and rustdoc tell their own scripts where the site starts.
_ROOT_SETTING = r"data-(?:content_root|url_root|root-path)=|\b(?:base_url|path_to_root|pathtoroot) = "
_MATERIAL_SCOPE = r"__md_scope ?= ?new URL\("
_STATIC_FILE = r"""(?:src|href)=["']([./]*)_static/"""
_STATED_ROOT = re.compile(rf"""(?:{_ROOT_SETTING}|{_MATERIAL_SCOPE})["']([./]*)["']|{_STATIC_FILE}""")

_SHARE_OF_LINKS = 0.9
_TRACKING_PARAMETER = re.compile(r"utm_\w+|ref|source|highlight|q|h|tab|tabs|from|[a-z]+clid")


class _Preference(NamedTuple):
    """Of two editions, the one with the greater preference is searched."""

    is_released: bool
    is_latest: bool
    is_english: bool
    version: list[int]


def scope_of(address: str, html: str, links: list[str], assets: list[str], language: str) -> Scope:
    """The scope of the page at `address`. Its `links` and `assets`, which are style sheets and scripts, are absolute.

    >>> scope_of("https://example.org/3.12/library/os.html", "", [], [], "en").root
    'https://example.org/3.12/'
    """
    parts = urlsplit(address)
    host = Scope(f"{parts.scheme}://{parts.netloc}", "/")
    linked = sorted(set(host.paths_on_this_host(links)) - {parts.path})
    path = parts.path or "/"
    if _is_a_folder(path, linked):
        path += "/"
    prefix = (
        _stated_root(html, address, path)
        or _named_root(path, linked)
        or _common_root(path, linked, host.paths_on_this_host(assets))
    )
    scope = Scope(host.origin, prefix, language=language, page_ending=_page_ending(prefix, [path, *linked]))
    while inner := scope.other_edition(path) or _main_edition(scope, path, linked):
        scope = replace(scope, prefix=inner)
    return _with_parameters(scope, parts.query, links)


def _is_a_folder(path: str, linked: list[str]) -> bool:
    """Whether a path without a slash at its end, such as `/docs/v2.1`, links to others below itself."""
    has_file_ending = "." in path.rpartition("/")[2].strip("v.0123456789")
    return not has_file_ending and any(other.startswith(f"{path}/") for other in linked)


def _stated_root(html: str, address: str, path: str) -> str | None:
    stated = _STATED_ROOT.search(html)
    if not stated:
        return None
    relative = stated[1] or stated[2] or "."
    root = urlsplit(urljoin(address, relative.rstrip("/") + "/")).path
    return root if path.startswith(root) else None


def _named_root(path: str, linked: list[str]) -> str | None:
    """The path down to its last version or language, or to the first folder after that with a name like `docs`."""
    root = None
    has_manual = False
    for name, folder in zip(folders_of(path), _ancestors(path)[1:], strict=True):
        # `/releases/1.2/` is one page about a version, unless it links to others below itself.
        is_one_page = key_of(path) == key_of(folder) and not any(link.startswith(folder) for link in linked)
        if is_edition(name) and not (is_one_page and root):
            root = folder
            has_manual = False
        elif name in MANUAL_FOLDERS and not has_manual:
            root = folder
            has_manual = True
    return root


def _common_root(path: str, linked: list[str], assets: list[str]) -> str:
    """The deepest folder that holds the page, some of its assets, and nearly all that it links to."""
    for folder in reversed(_ancestors(path)):
        links_inside = sum(f"{link}/".startswith(folder) for link in linked)
        has_assets = not assets or any(asset.startswith(folder) for asset in assets)
        if links_inside and links_inside >= _SHARE_OF_LINKS * len(linked) and has_assets:
            return folder
    return "/"


def _ancestors(path: str) -> list[str]:
    """The folders above a path, from `/` down."""
    return [path[: slash.end()] for slash in re.finditer("/", path)]


def _main_edition(scope: Scope, path: str, linked: list[str]) -> str | None:
    """On a front page that only offers versions or languages: the released one, else English, else the newest."""
    if key_of(path) != key_of(scope.prefix):
        return None
    editions = [scope.other_edition(link) for link in linked if link.startswith(scope.prefix)]
    links_to = Counter(edition for edition in editions if edition)
    if not links_to:
        return None
    best = max(links_to, key=_preference)
    if links_to[best] > editions.count(None) or _preference(best).is_released:
        return best
    return None


def _preference(edition: str) -> _Preference:
    name = folders_of(edition)[-1].lower()
    return _Preference(
        is_released=name in ("stable", "current"),
        is_latest=name == "latest",
        is_english=name.startswith("en"),
        version=[int(number) for number in re.findall(r"\d+", name)],
    )


def _page_ending(prefix: str, paths: list[str]) -> str:
    """Whether most of the site's addresses end in `.html`, or in a slash."""
    inside = [path for path in paths if path.startswith(prefix) and path != prefix]
    files = sum(path.endswith(".html") for path in inside)
    return ".html" if files >= len(inside) / 2 else "/"


def _with_parameters(scope: Scope, query: str, links: list[str]) -> Scope:
    """Add what the page's query says. A parameter tells pages apart when the page's links give it other values."""
    given = parse_qsl(query)
    varied: set[str] = set()
    for link in filter(None, map(scope.on_this_host, links)):
        varied.update(name for name, value in parse_qsl(link.query) if (name, value) not in given)
    page_parameters = set()
    edition = []
    for name, value in given:
        if name in EDITION_PARAMETERS:
            edition.append((name, value))
        elif name in varied and not _TRACKING_PARAMETER.fullmatch(name):
            page_parameters.add(name)
    return replace(scope, edition_query=urlencode(sorted(edition)), page_parameters=tuple(sorted(page_parameters)))
