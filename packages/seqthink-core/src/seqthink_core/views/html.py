"""A session as one page that needs no network. Without a session in it, the same page is the MCP App."""

import base64
import hashlib
from pathlib import Path
from string import Template

from seqthink_common.text import compact_json
from seqthink_core.views.digest import Digest
from seqthink_core.views.page_data import page_data

_PARTS = Path(__file__).with_name("page")
_SCRIPTS = ("dom.js", "graph.js", "rows.js", "details.js", "findings.js", "review.js", "view.js", "main.js", "host.js")


def as_html(digest: Digest | None) -> str:
    script = "\n".join(_part(name) for name in _SCRIPTS)
    data = compact_json(page_data(digest) if digest else None)
    return Template(_part("page.html")).substitute(
        style=_part("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=data.replace("<", "\\u003c"),  # So that no text can close its element.
    )


def _part(name: str) -> str:
    return (_PARTS / name).read_text(encoding="utf-8")
