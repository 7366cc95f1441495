"""Puts what was fetched into a site's index."""

import hashlib
import re
import sqlite3
from collections.abc import Mapping, Sequence

from seqthink_common.text import valid_unicode
from seqthink_web.net.messages import Response
from seqthink_web.sites import frontier
from seqthink_web.sites.frontier import Target
from seqthink_web.sites.priority import priority_of
from seqthink_web.sites.records import Content, Kind, Preview, Section
from seqthink_web.sites.schema import State
from seqthink_web.sites.scope import Scope, key_of
from seqthink_web.sites.words import parts_in, with_parts

MOST_KNOWN = 20_000
_MOST_SITEMAPS = 20
_MOST_DATED = 12
_MOST_QUERIES = 200
_MOST_LOOKALIKES = 12
_MOST_LABELS = 1_500


class Writer:
    """Lasts for one transaction."""

    def __init__(self, connection: sqlite3.Connection, scope: Scope, start: str, now: float) -> None:
        self._connection = connection
        self._scope = scope
        self._start = start
        self._now = now

    def add(self, address: str, depth: int, kind: Kind = Kind.PAGE) -> int | None:
        """The id of a page, new or known; None when there is no room for it."""
        key = key_of(address)
        if known := self._value("SELECT id FROM pages WHERE key = ?", key):
            return known
        family = "sitemap" if kind == Kind.SITEMAP else self._scope.family_of(address)
        if depth and (self._value("SELECT max(id) FROM pages") >= MOST_KNOWN or self._is_full(family)):
            return None
        return self._connection.execute(
            "INSERT INTO pages (key, address, kind, family, depth, priority) VALUES (?, ?, ?, ?, ?, ?)",
            (key, address, kind, family, depth, priority_of(address, depth, self._scope, self._start)),
        ).lastrowid

    def store(self, target: Target, response: Response, content: Content) -> bool:
        """Returns whether this changed a page that had been read before."""
        text = "\n".join(f"{section.heading} {section.text}" for section in content.sections)
        digest = _digest(repr((content.title, text, sorted(content.links), content.previews, content.sitemaps)))
        # Pages that differ only in their numbers, such as a calendar's, may lead on to more of the same for ever.
        likeness = _digest(re.sub(r"\d+", "", text))
        before = self._value("SELECT digest FROM pages WHERE id = ?", target.id)
        twins = "SELECT count(*) FROM pages WHERE likeness = ? AND id != ? AND state = 'read'"
        is_copy = self._value(f"{twins} AND digest = ?", likeness, target.id, digest)
        is_lookalike = self._value(twins, likeness, target.id) >= _MOST_LOOKALIKES
        if is_copy or content == Content():
            self.remove(target, State.ABSENT, len(response.body))
            return bool(before)
        validators = map(response.head.headers.get, ("etag", "last-modified"))
        self._connection.execute(
            """UPDATE pages SET state = 'read', due = 0, checked = ?, title = ?, etag = ?, modified = ?, digest = ?,
            likeness = ?, size = ? WHERE id = ?""",
            (self._now, content.title, *validators, digest, likeness, len(response.body), target.id),
        )
        if digest != before:
            self._replace_sections(target.id, content.title, content.sections)
            self._add_links(target, _unlike(target.address, content.links) if is_lookalike else content.links)
            for preview in content.previews:
                self._add_preview(preview)
            for sitemap in content.sitemaps:
                self.add(sitemap, 1, Kind.SITEMAP)
        return bool(before) and digest != before

    def remove(self, target: Target, state: State, size: int = 0) -> None:
        self._replace_sections(target.id, "", ())
        self._connection.execute(
            "UPDATE pages SET etag = NULL, modified = NULL, digest = NULL, likeness = NULL, size = ? WHERE id = ?",
            (size, target.id),
        )
        frontier.settle(self._connection, target.id, self._now, state)

    def move(self, target: Target, address: str) -> None:
        """The words of the links to the old address count for the new one, and so does a search's wait."""
        page = self._scope.page_address(address)
        if page and (moved := self.add(page, target.depth + 1)):
            labels = self._connection.execute("SELECT label FROM labels WHERE page = ?", (target.id,)).fetchall()
            self._add_labels(moved, [label for (label,) in labels])
        self.remove(target, State.ABSENT)

    def _is_full(self, family: str | None) -> bool:
        if family is None:
            return False
        most = _MOST_SITEMAPS if family == "sitemap" else _MOST_DATED if family.startswith("dated") else _MOST_QUERIES
        return self._value("SELECT count(*) FROM pages WHERE family = ?", family) >= most

    def _add_links(self, source: Target, links: Mapping[str, Sequence[str]]) -> None:
        # A sitemap says nothing of a page's place, and a link from a page can still bring it forward.
        depth = 3 if source.kind in (Kind.SITEMAP, Kind.SPHINX) else source.depth + 1
        for address, labels in links.items():
            page = self.add(address, depth)
            if page and page != source.id:
                self._connection.execute(
                    """UPDATE pages SET mentions = mentions + 1, priority = priority + max(depth - :depth, 0),
                    depth = min(depth, :depth) WHERE id = :page AND state = 'unread'""",
                    {"depth": depth, "page": page},
                )
                self._add_labels(page, labels)

    def _add_labels(self, page: int, labels: Sequence[str]) -> None:
        insert = "INSERT OR IGNORE INTO labels VALUES (?, ?)"
        labels = [valid_unicode(label) for label in labels[:_MOST_LABELS]]
        new = [label for label in labels if self._connection.execute(insert, (page, label)).rowcount]
        if not new:
            return
        row = self._connection.execute("SELECT words FROM label_words WHERE rowid = ?", (page,)).fetchone()
        lines = [*(row[0].split("\n") if row else ()), *map(with_parts, new)][:_MOST_LABELS]
        self._connection.execute("REPLACE INTO label_words (rowid, words) VALUES (?, ?)", (page, "\n".join(lines)))
        self._connection.execute("UPDATE pages SET title = ? WHERE id = ? AND title = ''", (new[0], page))

    def _add_preview(self, preview: Preview) -> None:
        if not (page := self.add(preview.address, 3)):
            return
        if preview.words:
            words = valid_unicode(preview.words)
            self._connection.execute("REPLACE INTO listed_words (rowid, words) VALUES (?, ?)", (page, words))
        update = "UPDATE pages SET title = ? WHERE id = ? AND state IN ('unread', 'failed')"
        if self._connection.execute(update, (valid_unicode(preview.title), page)).rowcount and preview.sections:
            self._replace_sections(page, preview.title, preview.sections)

    def _replace_sections(self, page: int, title: str, sections: Sequence[Section]) -> None:
        execute = self._connection.execute
        execute("DELETE FROM section_words WHERE rowid IN (SELECT id FROM sections WHERE page = ?)", (page,))
        execute("DELETE FROM sections WHERE page = ?", (page,))
        for section in sections:
            place = map(valid_unicode, (section.fragment, section.heading))
            number = execute("INSERT INTO sections VALUES (NULL, ?, ?, ?)", (page, *place)).lastrowid
            columns = (*map(with_parts, (title, section.above, section.heading)), section.text, parts_in(section.text))
            execute(
                "INSERT INTO section_words (rowid, title, above, heading, body, parts) VALUES (?, ?, ?, ?, ?, ?)",
                (number, *map(valid_unicode, columns)),
            )

    def _value(self, query: str, *values: object) -> int:
        row = self._connection.execute(query, values).fetchone()
        return (row and row[0]) or 0


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:7])


def _unlike(address: str, links: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """Without the links that differ from this address only in their numbers."""
    shape = re.sub(r"\d+", "", address)
    return {link: labels for link, labels in links.items() if re.sub(r"\d+", "", link) != shape}
