"""Score Markdown against the true text of articles.

    f1([(true_text, markdown), ...]) -> float

The measure is the article-extraction-benchmark's: overlap of four-word runs, with precision
and recall averaged over pages and then combined. Only the Markdown's visible text is scored,
so link addresses cost nothing.
"""

import re
from collections import Counter
from collections.abc import Iterable
from statistics import mean

import lxml.html
from markdown_it import MarkdownIt

RENDERER = MarkdownIt("commonmark", {"html": False}).enable("table")


def _runs(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[i : i + 4]) for i in range(max(1, len(words) - 3)) if words)


def f1(pages: Iterable[tuple[str, str]]) -> float:
    precisions, recalls = [], []
    for true_text, markdown in pages:
        visible = lxml.html.fromstring(f"<div>{RENDERER.render(markdown)}</div>").text_content()
        wanted, got = _runs(true_text), _runs(visible)
        shared = (wanted & got).total()
        if got:
            precisions.append(shared / got.total())
        if wanted:
            recalls.append(shared / wanted.total())
    precision, recall = mean(precisions or [0]), mean(recalls or [0])
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def word_overlap(true_text, markdown):
    """Recall and F1 of single words, in any case: WCXB's measure of one page."""
    visible = lxml.html.fromstring(f"<div>{RENDERER.render(markdown)}</div>").text_content()
    wanted, got = (Counter(re.findall(r"\w+", text.lower())) for text in (true_text, visible))
    shared, both = (wanted & got).total(), wanted.total() + got.total()
    return shared / wanted.total() if wanted else 1, 2 * shared / both if both else 1
