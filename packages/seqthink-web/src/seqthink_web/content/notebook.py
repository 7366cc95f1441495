"""A Jupyter notebook as its cells."""

import json
import re
from typing import Any

from seqthink_common.text import one_line
from seqthink_web.documents.document import Document
from seqthink_web.markup.inline import fenced
from seqthink_web.markup.writer import Writer

_EMBEDDED = re.compile(r"(data:[\w.+/-]+;base64,)[\w+/=%]{40,}")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_REMARK = "This is a notebook, written out as its cells. Pictures are only named. fetch returns the file."


def read_notebook(text: str) -> Document | None:
    """None when the text is not a notebook of format 4, the only one since 2015."""
    if not text.lstrip().startswith("{") or '"nbformat"' not in text:
        return None
    out = Writer()
    try:
        notebook = json.loads(text, strict=False)
        metadata = notebook.get("metadata", {})
        language = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language")
        for cell in notebook["cells"]:
            _write_cell(out, cell, re.sub(r"[^\w+#-]", "", language or "").lower())
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):  # It is then shown as it is.
        return None
    title = next((heading.title for heading in out.headings if heading.level == 1), "")
    return Document(out.text, one_line(title, 200) or None, None, out.headings, out.anchors, remarks=[_REMARK])


def _write_cell(out: Writer, cell: dict[str, Any], language: str) -> None:
    source = _joined(cell.get("source", ""))
    if cell["cell_type"] == "markdown":
        out.markdown(source)
    elif source:
        out.block(fenced(source, language if cell["cell_type"] == "code" else ""))
    if shown := "\n".join(filter(None, map(_output_text, cell.get("outputs", ())))):
        out.block("Output:")
        out.block(fenced(shown))


def _output_text(output: dict[str, Any]) -> str:
    if output.get("output_type") == "error":
        traceback = "\n".join(output.get("traceback", ()))
        error = f"{output.get('ename')}: {output.get('evalue')}"
        return _joined(traceback if error in _joined(traceback) else f"{traceback}\n{error}")
    forms = output.get("data", {"text/plain": output.get("text", "")})
    pictures = [f"[{kind}]" for kind in forms if kind.startswith("image/")][:1]
    texts = [_joined(forms[kind]) for kind in ("text/markdown", "text/latex", "text/plain") if kind in forms][:1]
    if "text/html" in forms and (not texts or texts[0].startswith("<IPython.")):
        from seqthink_web.markup.page import fragment_markdown

        texts = [fragment_markdown(_joined(forms["text/html"])).strip()]
    return "\n".join([*texts, *pictures] or [f"[{kind}]" for kind in forms])


def _joined(lines: str | list[str]) -> str:
    """A progress bar writes its line again and again, and only the last state is seen."""
    text = _COLOUR.sub("", _EMBEDDED.sub(r"\1…", "".join(lines)))
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")).strip("\n")
