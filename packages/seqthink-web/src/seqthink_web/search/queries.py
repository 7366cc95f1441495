"""A search and its hits, in the one shape that every provider is brought to."""

import email.utils
import html
import re
from dataclasses import dataclass
from typing import Literal, Self

from seqthink_common.errors import ToolError
from seqthink_common.text import fold_space, one_line, valid_unicode

Freshness = Literal["day", "week", "month", "year"]

MOST_HITS = 20
LONGEST_SNIPPET = 500

_LONGEST_TITLE = 200
_LONGEST_URL = 2000
_LONGEST_SITE = 300

_SITE_PREFIXES = r"(?:site:)?(?:https?://)?(?:\*\.)?"
_DOMAIN = r"(?P<domain>[\w-]+(?:\.[\w-]+)*)"
_PATH = r"(?P<path>/[^\s\"?#]*)?"
_SITE = re.compile(_SITE_PREFIXES + _DOMAIN + _PATH, re.IGNORECASE)
_HIGHLIGHT = re.compile(r"</?(?:strong|b|em|mark)>")


@dataclass(frozen=True)
class Query:
    text: str
    count: int
    freshness: Freshness | None = None
    site: str | None = None
    """A domain, perhaps with a path."""

    @classmethod
    def of(cls, text: str, count: int, freshness: Freshness | None, site: str | None) -> Self:
        """The query for a tool's arguments. Raises ToolError."""
        if not text.strip():
            raise ToolError("The query is empty. Give the words to search for.")
        return cls(valid_unicode(fold_space(text)), count, freshness, _plain_site(site or ""))

    @property
    def with_site_operator(self) -> str:
        return f"{self.text} site:{self.site}" if self.site else self.text


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    snippet: str
    date: str | None


def hit_from(title: object, url: object, snippet: object, date: object) -> Hit | None:
    """A hit from a provider's fields, of which only the address is promised. None when even that is unusable."""
    if not isinstance(url, str) or len(url) > _LONGEST_URL or not url.startswith(("http://", "https://")):
        return None
    return Hit(
        title=one_line(_text(title), _LONGEST_TITLE),
        url=url,
        snippet=one_line(_text(snippet), LONGEST_SNIPPET),
        date=_day(_text(date)),
    )


def without_markup(value: object) -> str:
    """Text without HTML's highlights and entities. Other tags stay, since a snippet about `Vec<T>` has none."""
    return html.unescape(_HIGHLIGHT.sub("", _text(value)))


def _plain_site(site: str) -> str | None:
    """A domain and perhaps a path, however the caller spelt them. Raises ToolError.

    >>> _plain_site("site:https://Docs.Python.org/3/")
    'docs.python.org/3'
    """
    site = site.strip()
    if not site:
        return None
    match = _SITE.fullmatch(site) if len(site) <= _LONGEST_SITE else None
    if match is None:
        raise ToolError("site should be one domain, such as docs.python.org.")
    return match["domain"].lower() + (match["path"] or "").rstrip("/")


def _text(value: object) -> str:
    """A field that may be text, a list of texts, or anything else."""
    if isinstance(value, list):
        return " … ".join(part for part in value if isinstance(part, str))
    return value if isinstance(value, str) else ""


def _day(text: str) -> str | None:
    """The day of a date in the form of ISO 8601 or of an e-mail, as YYYY-MM-DD."""
    iso_day = re.match(r"\d{4}-\d\d-\d\d", text)
    if iso_day:
        return iso_day[0]
    try:
        return email.utils.parsedate_to_datetime(text).date().isoformat()
    except (ValueError, OverflowError):
        return None
