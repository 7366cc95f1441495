"""A Jupyter notebook as its cells."""

import json
import re
from dataclasses import replace
from typing import Any

from seqthink_common.text import without_terminal_codes
from seqthink_web.documents.document import Document, top_title
from seqthink_web.markup.inline import fenced
from seqthink_web.markup.page import fragment_markdown
from seqthink_web.markup.writer import Writer

_REMARK = "This is a notebook, written out as its cells. Pictures are only named. fetch returns the file."
_TEXT_TYPES = ("text/markdown", "text/latex", "text/plain")
_EMBEDDED_DATA = re.compile(r"(data:[\w.+/-]+;base64,)[\w+/=%]{40,}")


def read_notebook(text: str) -> Document | None:
    """The cells and their output. None when the text is not a notebook of format 4, the only one since 2015."""
    if not text.lstrip().startswith("{") or '"nbformat"' not in text:
        return None
    out = Writer()
    try:
        notebook = json.loads(text, strict=False)
        language = _language_of(notebook.get("metadata", {}))
        for cell in notebook["cells"]:
            _write_cell(out, cell, language)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):  # It is then shown as it is.
        return None
    document = out.document()
    return replace(document, title=top_title(document.headings), remarks=[_REMARK])


def _language_of(metadata: dict[str, Any]) -> str:
    name = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language")
    return re.sub(r"[^\w+#-]", "", name or "").lower()


def _write_cell(out: Writer, cell: dict[str, Any], language: str) -> None:
    source = _as_shown(cell.get("source", ""))
    if cell["cell_type"] == "markdown":
        out.markdown(source)
    elif source:
        out.block(fenced(source, language if cell["cell_type"] == "code" else ""))
    outputs = [_output_text(output) for output in cell.get("outputs", ())]
    if any(outputs):
        out.block("Output:")
        out.block(fenced("\n".join(filter(None, outputs))))


def _output_text(output: dict[str, Any]) -> str:
    """The text of one output, and the type of its picture. One that has neither is named by its types."""
    if output.get("output_type") == "error":
        return _error_text(output)
    forms = output.get("data", {"text/plain": output.get("text", "")})
    texts = [_as_shown(forms[media_type]) for media_type in _TEXT_TYPES if media_type in forms]
    if "text/html" in forms and (not texts or texts[0].startswith("<IPython.")):  # That is only the object's name.
        texts = [fragment_markdown(_as_shown(forms["text/html"])).strip()]
    pictures = [f"[{media_type}]" for media_type in forms if media_type.startswith("image/")]
    if texts or pictures:
        return "\n".join(texts[:1] + pictures[:1])
    return "\n".join(f"[{media_type}]" for media_type in forms)


def _error_text(output: dict[str, Any]) -> str:
    traceback = _as_shown("\n".join(output.get("traceback", ())))
    error = f"{output.get('ename')}: {output.get('evalue')}"
    if error in traceback:
        return traceback
    return _as_shown(f"{traceback}\n{error}")


def _as_shown(lines: str | list[str]) -> str:
    r"""A cell's text as a terminal leaves it, without embedded files. A progress bar writes its line again and again.

    >>> _as_shown(["10%\r100%\n", "\x1b[32mdone\x1b[0m"])
    '100%\ndone'
    """
    text = without_terminal_codes(_EMBEDDED_DATA.sub(r"\1…", "".join(lines)))
    last_states = [line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")]
    return "\n".join(last_states).strip("\n")
