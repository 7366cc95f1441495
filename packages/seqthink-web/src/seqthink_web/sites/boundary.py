"""Works out a site's scope from one of its pages. No I/O."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from seqthink_web.sites.scope import EDITION_PARAMETERS, MANUAL_FOLDERS, Scope, folders_of, is_edition, key_of

# How Sphinx, MkDocs, mdBook, Javadoc and rustdoc tell their own scripts where the site starts.
_STATED_ROOT = re.compile(
    r"(?:data-(?:content_root|url_root|root-path)=|\b(?:base_url|path_to_root|pathtoroot) = |__md_scope ?= ?new URL\()"
    r"""["']([./]*)["']|(?:src|href)=["']([./]*)_static/"""
)
_SHARE_OF_LINKS = 0.9
_RELEASED = ("stable", "current")
_TRACKING = re.compile(r"utm_\w+|ref|source|highlight|q|h|tab|tabs|from|[a-z]+clid")


def scope_of(address: str, html: str, links: Sequence[str], assets: Sequence[str], language: str) -> Scope:
    """`links` and `assets`, which are style sheets and scripts, are absolute."""
    parts = urlsplit(address)
    whole = Scope(f"{parts.scheme}://{parts.netloc}", "/")
    paths = sorted({link.path for link in map(whole.on_this_host, links) if link} - {parts.path})
    path = parts.path or "/"
    if any(other.startswith(f"{path}/") for other in paths) and "." not in path.rpartition("/")[2].strip(
        "v.0123456789"
    ):
        path += "/"  # As in `/docs/v2`.
    files = [asset.path for asset in map(whole.on_this_host, assets) if asset]
    prefix = _stated_root(html, address, path) or _named_root(path, paths) or _common_root(path, paths, files)
    scope = Scope(whole.origin, prefix, language=language, page_ending=_page_ending(prefix, [path, *paths]))
    while inner := scope.other_edition(path) or _main_edition(scope, path, paths):
        scope = replace(scope, prefix=inner)
    return _with_parameters(scope, parts.query, links)


def _stated_root(html: str, address: str, path: str) -> str | None:
    if not (match := _STATED_ROOT.search(html)):
        return None
    root = urlsplit(urljoin(address, (match[1] or match[2] or ".").rstrip("/") + "/")).path
    return root if path.startswith(root) else None


def _named_root(path: str, links: Sequence[str]) -> str | None:
    """Down to the last version or language, or to the first folder after it that is named like `docs`."""
    root, has_manual = None, False
    for name, folder in zip(folders_of(path), _ancestors(path)[1:], strict=True):
        # `/releases/1.2/` is one page about a version, unless it links to others below itself.
        is_one_page = key_of(path) == key_of(folder) and not any(link.startswith(folder) for link in links)
        if is_edition(name) and not (is_one_page and root):
            root, has_manual = folder, False
        elif name in MANUAL_FOLDERS and not has_manual:
            root, has_manual = folder, True
    return root


def _common_root(path: str, links: Sequence[str], assets: Sequence[str]) -> str:
    """The deepest folder that holds the page, some of its assets, and nearly all that it links to."""
    for folder in reversed(_ancestors(path)):
        inside = sum(f"{link}/".startswith(folder) for link in links)
        has_assets = not assets or any(asset.startswith(folder) for asset in assets)
        if inside and inside >= _SHARE_OF_LINKS * len(links) and has_assets:
            return folder
    return "/"


def _ancestors(path: str) -> list[str]:
    return [path[: slash.end()] for slash in re.finditer("/", path)]


def _main_edition(scope: Scope, path: str, links: Sequence[str]) -> str | None:
    """On a front page that only offers versions or languages: the released one, else English, else the newest."""
    if key_of(path) != key_of(scope.prefix):
        return None
    editions = Counter(scope.other_edition(link) for link in links if link.startswith(scope.prefix))
    plain = editions.pop(None, 0)

    def preference(prefix: str | None) -> tuple[bool, bool, bool, list[int]]:
        name = folders_of(prefix or "")[-1].lower()
        numbers = [int(number) for number in re.findall(r"\d+", name)]
        return name in _RELEASED, name == "latest", name.startswith("en"), numbers

    best = max(editions, key=preference, default=None)
    return best if best and (editions[best] > plain or preference(best)[0]) else None


def _page_ending(prefix: str, paths: Sequence[str]) -> str:
    inside = [path for path in paths if path.startswith(prefix) and path != prefix]
    return ".html" if 2 * sum(path.endswith(".html") for path in inside) >= len(inside) else "/"


def _with_parameters(scope: Scope, query: str, links: Sequence[str]) -> Scope:
    """A parameter of the address tells pages apart when the page's links give it other values."""
    given = parse_qsl(query)
    linked = {pair for link in map(scope.on_this_host, links) if link for pair in parse_qsl(link.query)}
    varied = {name for name, _ in linked.difference(given)}.intersection(name for name, _ in given)
    names = sorted(name for name in varied - EDITION_PARAMETERS if not _TRACKING.fullmatch(name))
    edition = urlencode(sorted(pair for pair in given if pair[0] in EDITION_PARAMETERS))
    return replace(scope, edition_query=edition, page_parameters=tuple(names))
