"""Which addresses belong to one version and language of a site. No I/O."""

import re
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

EDITION_PARAMETERS = frozenset({"version", "v", "view", "hl", "lang", "locale"})
"""Where a site names its version or language in the query."""
MANUAL_FOLDERS = frozenset({"docs", "doc", "documentation", "manual"})

_LONGEST_ADDRESS = 500
_DEEPEST_PATH = 12
_VERSION = re.compile(
    r"(?:v|r|version-?|release-?|latest-v)?\d{1,4}(?:[._]\d+|\.x)*(?:[-.]?(?:a|b|rc|alpha|beta|dev|lts)[.\d]*)?"
    r"|latest|stable|current|next|dev|devel|nightly|beta|canary|master|main|unstable|legacy",
    re.IGNORECASE,
)
# Not every code of ISO 639: `io`, `os`, `ts` and `ml` are more often subjects than languages.
_LANGUAGE = re.compile(
    "(?:ar|bg|bn|cs|da|de|el|en|es|fa|fi|fr|he|hi|hu|id|it|ja|ko|nb|nl|pl|pt|ro|ru|sk|sv|th|tr|uk|vi|zh)"
    "(?:[-_](?:[a-z]{2}|han[st]|419))?",
    re.IGNORECASE,
)
_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svg|ico|webp|avif|css|m?js|map|json|xml|rss|atom|ya?ml|toml|woff2?|ttf|pdf|epub|zip|gz|tgz|bz2"
    r"|xz|zst|7z|jar|whl|deb|rpm|exe|msi|dmg|pkg|iso|mp[34]|webm|mov|wasm|inv|ipynb|csv|txt|py|ics)$"
    # Generators' copies of the source, their search forms, and the whole site on one page for printing.
    r"|/(?:_static|_sources|_modules|_images|_downloads|_print|src-html|class-use|cdn-cgi)/"
    r"|/(?:search|print|404)\.html$|\.rs\.html$|_source\.html$",
    re.IGNORECASE,
)
_SCRIPT = re.compile(r"\.(?:php|aspx?|jsp|cgi)$")
_PAGE_PARAMETERS = frozenset({"id", "page", "p", "title", "topic", "doc", "name"})
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[-/]\d\d?(?![\w.])|[-/]\d\d?\.html|/?$)")


def is_version(folder: str) -> bool:
    return bool(_VERSION.fullmatch(folder))


def is_edition(folder: str) -> bool:
    """Whether a folder's name is a version or a language."""
    return is_version(folder) or bool(_LANGUAGE.fullmatch(folder))


def folders_of(path: str) -> list[str]:
    return path.split("/")[1:-1]


@dataclass(frozen=True)
class Scope:
    origin: str
    prefix: str
    """A path that starts and ends with a slash."""
    edition_query: str = ""
    """Sent with every page's address."""
    page_parameters: tuple[str, ...] = ()
    """The parameters that tell pages apart, on a site that has no path for each."""
    language: str = ""
    page_ending: str = ".html"
    """What Sphinx adds to a document's name: `.html` or a slash."""

    @property
    def root(self) -> str:
        return self.origin + self.prefix + (f"?{self.edition_query}" if self.edition_query else "")

    def page_address(self, address: str) -> str | None:
        """The address by which to ask for a page of this site, or None when it is no such page."""
        parts = self.on_this_host(address)
        if parts is None or len(address) > _LONGEST_ADDRESS:
            return None
        path = quote(parts.path, safe="/%:@!$&'()*+,;=")
        if not f"{path}/".startswith(self.prefix) or _is_endless(path) or _NOT_A_PAGE.search(path):
            return None
        if self.other_edition(path):
            return None
        names = _PAGE_PARAMETERS.union(self.page_parameters) if _SCRIPT.search(path) else self.page_parameters
        own = urlencode(sorted(pair for pair in parse_qsl(parts.query) if pair[0] in names))
        query = "&".join(filter(None, (own, self.edition_query)))
        return self.origin + (path or "/") + (f"?{query}" if query else "")

    def on_this_host(self, address: str) -> SplitResult | None:
        """Old links say http where the site has moved to https, so the scheme may differ."""
        try:
            parts = urlsplit(address)
        except ValueError:
            return None
        host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
        return parts if parts.scheme in ("http", "https") and host == self.origin.partition("//")[2] else None

    def other_edition(self, path: str) -> str | None:
        """The prefix of the version or language that a path is in, if that is another one within ours.

        `/docs/next/intro` is one, and `/docs/api/v2/users` is not.
        """
        *folders, name = path[len(self.prefix) :].split("/")
        if not folders or folders[-1] in MANUAL_FOLDERS:
            folders.append(name)  # `/fr` stands for `/fr/`.
        manuals = list(takewhile(MANUAL_FOLDERS.__contains__, folders))
        if len(folders) > len(manuals) and is_edition(folders[len(manuals)]):
            return self.prefix + "/".join(folders[: len(manuals) + 1]) + "/"
        return None

    def family_of(self, address: str) -> str | None:
        """What an address shares with others that may go on for ever: those with a query, and those with a date."""
        path, _, query = address.removeprefix(self.origin + self.prefix).partition("?")
        if _DATE.search(unquote(f"{path}?{query}" if query else path)):
            return "dated " + re.sub(r"\d+", "0", path)
        return f"query {path}" if query != self.edition_query else None


def key_of(address: str) -> str:
    """The same for `/guide`, `/guide/`, `/guide/index.html` and `/guide.md`."""
    path, _, query = address.partition("?")
    path = re.sub(r"/(?:index\.html?|index|README)$", "", path.removesuffix(".md")).rstrip("/")
    return unquote(path) + (f"?{query}" if query else "")


def _is_endless(path: str) -> bool:
    """A relative link on a server that answers every path makes `/a/b/a/b/a/b/`."""
    folders = folders_of(path)
    return len(folders) > _DEEPEST_PATH or any(folders.count(folder) > 3 for folder in folders)
