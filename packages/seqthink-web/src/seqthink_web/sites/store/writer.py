"""Puts what was fetched into a site's index."""

import hashlib
import re
import sqlite3
from collections.abc import Mapping, Sequence

from seqthink_common.text import valid_unicode
from seqthink_web.net.messages import Response
from seqthink_web.sites.addresses.priority import priority_of
from seqthink_web.sites.addresses.scope import Family, Scope, key_of
from seqthink_web.sites.parsing.records import Content, Kind, Preview, Section
from seqthink_web.sites.store.frontier import Target
from seqthink_web.sites.store.schema import State
from seqthink_web.sites.store.words import parts_in, with_parts

MOST_KNOWN = 20_000

_SITEMAPS = Family("sitemap", most_members=20)
_MOST_LOOKALIKES = 12
_MOST_LABELS = 1_500
_DEPTH_OF_A_LISTED_PAGE = 3
"""A listing says nothing of a page's place. A link from a page can still bring it forward."""

_Links = Mapping[str, Sequence[str]]


class Writer:
    """Lasts for one transaction. Pages near the address `start` get a higher priority."""

    def __init__(self, connection: sqlite3.Connection, scope: Scope, start: str, now: float) -> None:
        self._execute = connection.execute
        self._scope = scope
        self._start = start
        self._now = now

    def add(self, address: str, depth: int, kind: Kind = Kind.PAGE) -> int | None:
        """The id of a page, new or known. None when there is no room for it, which there always is at depth 0."""
        key = key_of(address)
        known = self._number("SELECT id FROM pages WHERE key = ?", key)
        if known:
            return known
        family = _SITEMAPS if kind == Kind.SITEMAP else self._scope.family_of(address)
        if depth and not self._has_room(family):
            return None
        priority = priority_of(address, depth, self._scope, self._start)
        return self._execute(
            "INSERT INTO pages (key, address, kind, family, depth, priority) VALUES (?, ?, ?, ?, ?, ?)",
            (key, address, kind, family.name if family else None, depth, priority),
        ).lastrowid

    def store(self, target: Target, response: Response, content: Content) -> bool:
        """Store what a page or a listing gave. Returns whether this changed one that had been read before."""
        text = "\n".join(f"{section.heading} {section.text}" for section in content.sections)
        digest = _digest(repr((content.title, text, sorted(content.links), content.previews, content.sitemaps)))
        likeness = _digest(_without_numbers(text))
        earlier_digest = self._number("SELECT digest FROM pages WHERE id = ?", target.id)
        lookalikes = self._digests_of_lookalikes(target, likeness)
        if digest in lookalikes or content == Content():  # It is a copy of another page, or is no page.
            self.remove(target, State.ABSENT, len(response.body))
        else:
            self._note_read(target, response, content.title, digest, likeness)
            if digest == earlier_digest:
                return False
            self._replace_sections(target.id, content.title, content.sections)
            self._add_what_it_names(target, content, is_one_of_many=len(lookalikes) >= _MOST_LOOKALIKES)
        self._execute("UPDATE pages SET needs_scripts = ? WHERE id = ?", (content.needs_scripts, target.id))
        return bool(earlier_digest)

    def remove(self, target: Target, state: State, size: int = 0) -> None:
        """Take a page's text out of the index, and remember why. `size` is what its download cost."""
        self._replace_sections(target.id, "", ())
        self._execute(
            """UPDATE pages SET state = ?, due = 0, checked = ?, size = ?, problem = NULL, needs_scripts = 0,
            etag = NULL, modified = NULL, digest = NULL, likeness = NULL WHERE id = ?""",
            (state, self._now, size, target.id),
        )

    def move(self, target: Target, address: str) -> None:
        """Replace a page with the one that it leads to, for which the words of the links to it then count."""
        new_address = self._scope.page_address(address)
        new_page = new_address and self.add(new_address, target.depth + 1)
        if new_page:
            labels = self._execute("SELECT label FROM labels WHERE page = ?", (target.id,)).fetchall()
            self._add_labels(new_page, [label for (label,) in labels])
        self.remove(target, State.ABSENT)

    def _has_room(self, family: Family | None) -> bool:
        if self._number("SELECT max(id) FROM pages") >= MOST_KNOWN:
            return False
        if family is None:
            return True
        return self._number("SELECT count(*) FROM pages WHERE family = ?", family.name) < family.most_members

    def _digests_of_lookalikes(self, target: Target, likeness: int) -> list[int]:
        """Those of the other pages whose text is the same but for its numbers."""
        query = "SELECT digest FROM pages WHERE likeness = ? AND id != ? AND state = 'read'"
        return [digest for (digest,) in self._execute(query, (likeness, target.id))]

    def _note_read(self, target: Target, response: Response, title: str, digest: int, likeness: int) -> None:
        etag = response.head.headers.get("etag")
        modified = response.head.headers.get("last-modified")
        self._execute(
            """UPDATE pages SET state = 'read', due = 0, problem = NULL, checked = ?, title = ?, etag = ?, modified = ?,
            digest = ?, likeness = ?, size = ? WHERE id = ?""",
            (self._now, title, etag, modified, digest, likeness, len(response.body), target.id),
        )

    def _add_what_it_names(self, source: Target, content: Content, *, is_one_of_many: bool) -> None:
        links = content.links
        if is_one_of_many:  # Like a calendar's pages, it may lead on to more of the same for ever.
            shape = _without_numbers(source.address)
            links = {link: labels for link, labels in links.items() if _without_numbers(link) != shape}
        self._add_links(source, links)
        for preview in content.previews:
            self._add_preview(preview)
        for sitemap in content.sitemaps:
            self.add(sitemap, depth=1, kind=Kind.SITEMAP)

    def _add_links(self, source: Target, links: _Links) -> None:
        depth = _DEPTH_OF_A_LISTED_PAGE if source.kind in (Kind.SITEMAP, Kind.SPHINX) else source.depth + 1
        for address, labels in links.items():
            page = self.add(address, depth)
            if page and page != source.id:
                self._execute(
                    """UPDATE pages SET mentions = mentions + 1, priority = priority + max(depth - :depth, 0),
                    depth = min(depth, :depth) WHERE id = :page AND state = 'unread'""",
                    {"depth": depth, "page": page},
                )
                self._add_labels(page, labels)

    def _add_labels(self, page: int, labels: Sequence[str]) -> None:
        """Index the words of links to a page. The first also serves as its title until it is read."""
        new_labels = []
        for label in map(valid_unicode, labels[:_MOST_LABELS]):
            if self._execute("INSERT OR IGNORE INTO labels VALUES (?, ?)", (page, label)).rowcount:
                new_labels.append(label)
        if not new_labels:
            return
        row = self._execute("SELECT words FROM label_words WHERE rowid = ?", (page,)).fetchone()
        lines = row[0].split("\n") if row else []
        lines.extend(map(with_parts, new_labels))
        self._execute("REPLACE INTO label_words (rowid, words) VALUES (?, ?)", (page, "\n".join(lines[:_MOST_LABELS])))
        self._execute("UPDATE pages SET title = ? WHERE id = ? AND title = ''", (new_labels[0], page))

    def _add_preview(self, preview: Preview) -> None:
        page = self.add(preview.address, _DEPTH_OF_A_LISTED_PAGE)
        if not page:
            return
        if preview.words:
            self._execute(
                "REPLACE INTO listed_words (rowid, words) VALUES (?, ?)", (page, valid_unicode(preview.words))
            )
        lacks_own_text = self._execute(
            "UPDATE pages SET title = ? WHERE id = ? AND state IN ('unread', 'failed')",
            (valid_unicode(preview.title), page),
        ).rowcount
        if lacks_own_text and preview.sections:
            self._replace_sections(page, preview.title, preview.sections)

    def _replace_sections(self, page: int, title: str, sections: Sequence[Section]) -> None:
        self._execute("DELETE FROM section_words WHERE rowid IN (SELECT id FROM sections WHERE page = ?)", (page,))
        self._execute("DELETE FROM sections WHERE page = ?", (page,))
        title_words = with_parts(title)
        for section in sections:
            section_id = self._execute(
                "INSERT INTO sections (page, fragment, heading) VALUES (?, ?, ?)",
                (page, valid_unicode(section.fragment), valid_unicode(section.heading)),
            ).lastrowid
            headings = (title_words, with_parts(section.above), with_parts(section.heading))
            self._execute(
                "INSERT INTO section_words (rowid, title, above, heading, body, parts) VALUES (?, ?, ?, ?, ?, ?)",
                (section_id, *map(valid_unicode, (*headings, section.text, parts_in(section.text)))),
            )

    def _number(self, query: str, *values: object) -> int:
        """The one number that a query gives, or 0."""
        row = self._execute(query, values).fetchone()
        if row is None:
            return 0
        return row[0] or 0


def _digest(text: str) -> int:
    """A hash that fits SQLite's integers."""
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:7])


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "", text)
