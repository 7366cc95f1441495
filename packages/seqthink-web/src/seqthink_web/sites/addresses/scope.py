"""Which addresses belong to one version and language of a site."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

EDITION_PARAMETERS = frozenset({"version", "v", "view", "hl", "lang", "locale"})
"""Where a site names its version or language in the query."""
MANUAL_FOLDERS = frozenset({"docs", "doc", "documentation", "manual"})

_LONGEST_ADDRESS = 500
_DEEPEST_PATH = 12
_MOST_REPEATS_OF_A_FOLDER = 3
_MOST_DATED = 12
_MOST_QUERIES = 200
_PAGE_PARAMETERS = frozenset({"id", "page", "p", "title", "topic", "doc", "name"})
"""What tells pages apart where one script serves them all."""

_VERSION_NUMBER = r"(?:v|r|version-?|release-?|latest-v)?\d{1,4}(?:[._]\d+|\.x)*"
_PRERELEASE = r"[-.]?(?:a|b|rc|alpha|beta|dev|lts)[.\d]*"
_VERSION_NAME = "latest|stable|current|next|dev|devel|nightly|beta|canary|master|main|unstable|legacy"
# Not every code of ISO 639: `io`, `os`, `ts` and `ml` are more often subjects than languages.
_LANGUAGE = "ar|bg|bn|cs|da|de|el|en|es|fa|fi|fr|he|hi|hu|id|it|ja|ko|nb|nl|pl|pt|ro|ru|sk|sv|th|tr|uk|vi|zh"
_REGION = "[-_](?:[a-z]{2}|han[st]|419)"
_EDITION = re.compile(
    f"{_VERSION_NUMBER}(?:{_PRERELEASE})?|{_VERSION_NAME}|(?:{_LANGUAGE})(?:{_REGION})?", re.IGNORECASE
)

_MEDIA = "png|jpe?g|gif|svg|ico|webp|avif|woff2?|ttf|mp[34]|webm|mov|pdf|epub"
_DATA = "css|m?js|map|json|xml|rss|atom|ya?ml|toml|wasm|inv|ipynb|csv|txt|py|ics"
_ARCHIVE = "zip|gz|tgz|bz2|xz|zst|7z|jar|whl|deb|rpm|exe|msi|dmg|pkg|iso"
_NOT_PAGES = (
    rf"\.(?:{_MEDIA}|{_DATA}|{_ARCHIVE})$",
    r"/(?:_static|_sources|_modules|_images|_downloads|_print|src-html|class-use|cdn-cgi)/",
    r"\.rs\.html$|_source\.html$",  # Generators' copies of the source.
    r"/(?:search|print|404)\.html$",  # A search form, and the whole site on one page.
)
_NOT_A_PAGE = re.compile("|".join(_NOT_PAGES), re.IGNORECASE)
_SCRIPT = re.compile(r"\.(?:php|aspx?|jsp|cgi)$")
_YEAR = r"(?<!\d)(?:19|20)\d\d"
_MONTH = r"[-/]\d\d?(?:(?![\w.])|\.html)"
_DATE = re.compile(rf"{_YEAR}(?:{_MONTH}|/?$)")
_INDEX_FILE = re.compile(r"/(?:index\.html?|index|README)$")


def is_edition(folder: str) -> bool:
    """Whether a folder's name is a version or a language.

    >>> [is_edition(name) for name in ("3.12", "v2.0-rc1", "stable", "pt-BR", "os")]
    [True, True, True, True, False]
    """
    return bool(_EDITION.fullmatch(folder))


def folders_of(path: str) -> list[str]:
    """The names between the slashes of a path."""
    return path.split("/")[1:-1]


def key_of(address: str) -> str:
    """What all the spellings of one page's address share.

    >>> {key_of(address) for address in ("/guide", "/guide/", "/guide/index.html", "/guide.md")}
    {'/guide'}
    """
    path, _, query = address.partition("?")
    path = _INDEX_FILE.sub("", path.removesuffix(".md")).rstrip("/")
    return _with_query(unquote(path), query)


class Family(NamedTuple):
    """Addresses that may go on for ever, as a calendar's do. Only so many of them are read."""

    name: str
    most_members: int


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
    def folder(self) -> str:
        """The address of the folder that holds the site."""
        return self.origin + self.prefix

    @property
    def root(self) -> str:
        """The address of the site's front page."""
        return _with_query(self.folder, self.edition_query)

    def inner_path(self, address: str) -> str:
        """The part of an address from the slash that ends the site's folder."""
        return address.removeprefix(self.folder.removesuffix("/"))

    def page_address(self, address: str) -> str | None:
        """The address by which to ask for a page of this site, or None when it is no such page.

        >>> site = Scope("https://example.org", "/docs/")
        >>> site.page_address("http://example.org/docs/a?ref=x"), site.page_address("https://example.org/docs/fr/a")
        ('https://example.org/docs/a', None)
        """
        parts = self.on_this_host(address)
        if parts is None or len(address) > _LONGEST_ADDRESS:
            return None
        path = quote(parts.path, safe="/%:@!$&'()*+,;=")
        if not f"{path}/".startswith(self.prefix) or self.other_edition(path):
            return None
        if _is_endless(path) or _NOT_A_PAGE.search(path):
            return None
        telling_names = set(self.page_parameters)
        if _SCRIPT.search(path):
            telling_names |= _PAGE_PARAMETERS
        page_query = urlencode(sorted((name, value) for name, value in parse_qsl(parts.query) if name in telling_names))
        query = "&".join(filter(None, (page_query, self.edition_query)))
        return _with_query(self.origin + (path or "/"), query)

    def on_this_host(self, address: str) -> SplitResult | None:
        """An address's parts, if it is on the site's host. Old links say http where the site has moved to https."""
        try:
            parts = urlsplit(address)
        except ValueError:
            return None
        default_port = {"http": ":80", "https": ":443"}.get(parts.scheme)
        if default_port and parts.netloc.lower().removesuffix(default_port) == self.origin.partition("//")[2]:
            return parts
        return None

    def paths_on_this_host(self, addresses: list[str]) -> list[str]:
        """The paths of those addresses that are on the site's host."""
        return [parts.path for parts in map(self.on_this_host, addresses) if parts]

    def other_edition(self, path: str) -> str | None:
        """The prefix of the version or language that a path is in, if that is another one within ours.

        >>> site = Scope("https://example.org", "/")
        >>> site.other_edition("/docs/next/intro"), site.other_edition("/docs/api/v2/users")
        ('/docs/next/', None)
        """
        *folders, name = path[len(self.prefix) :].split("/")
        if not folders or folders[-1] in MANUAL_FOLDERS:
            folders.append(name)  # `/fr` stands for `/fr/`.
        manuals = list(takewhile(MANUAL_FOLDERS.__contains__, folders))
        inner = folders[len(manuals) :]
        if inner and is_edition(inner[0]):
            return self.prefix + "/".join([*manuals, inner[0]]) + "/"
        return None

    def family_of(self, address: str) -> Family | None:
        """The family of an address with a date or a query, and None for any other."""
        inner = address.removeprefix(self.folder)
        path, _, query = inner.partition("?")
        if _DATE.search(unquote(inner)):
            return Family("dated " + re.sub(r"\d+", "0", path), _MOST_DATED)
        if query != self.edition_query:
            return Family(f"query {path}", _MOST_QUERIES)
        return None


def _with_query(address: str, query: str) -> str:
    return f"{address}?{query}" if query else address


def _is_endless(path: str) -> bool:
    """Whether a path is like `/a/b/a/b/a/b/`, which a relative link makes on a server that answers every path."""
    folders = folders_of(path)
    return len(folders) > _DEEPEST_PATH or any(folders.count(name) > _MOST_REPEATS_OF_A_FOLDER for name in folders)
