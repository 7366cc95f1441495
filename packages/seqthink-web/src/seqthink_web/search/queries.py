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

_SITE = re.compile(r"(?:site:)?(?:https?://)?(?:\*\.)?([\w-]+(?:\.[\w-]+)*)(/[^\s\"?#]*)?", re.IGNORECASE)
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
        """Raises ToolError."""
        if not text.strip():
            raise ToolError("The query is empty. Give the words to search for.")
        if site := (site or "").strip():
            if len(site) > 300 or not (match := _SITE.fullmatch(site)):
                raise ToolError("site should be one domain, such as docs.python.org.")
            site = match[1].lower() + (match[2] or "").rstrip("/")
        return cls(valid_unicode(fold_space(text)), count, freshness, site or None)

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
    """Providers promise nothing but the address. None when even that is unusable."""
    if not (isinstance(url, str) and url.startswith(("http://", "https://")) and len(url) <= 2000):
        return None
    return Hit(one_line(_text(title), 200), url, one_line(_text(snippet), LONGEST_SNIPPET), _day(_text(date)))


def without_markup(value: object) -> str:
    """For providers that send HTML. Other tags stay, since a snippet about `Vec<T>` has none."""
    return html.unescape(_HIGHLIGHT.sub("", _text(value)))


def _text(value: object) -> str:
    if isinstance(value, list):
        return " … ".join(part for part in value if isinstance(part, str))
    return value if isinstance(value, str) else ""


def _day(text: str) -> str | None:
    if match := re.match(r"\d{4}-\d\d-\d\d", text):
        return match[0]
    try:
        return email.utils.parsedate_to_datetime(text).date().isoformat()
    except (ValueError, OverflowError):
        return None
