"""Articles, where the task is to tell prose from what surrounds it. trafilatura does that best."""

from lxml.html import HtmlElement


def article_markdown(page: HtmlElement, url: str) -> str:
    """Empty when no article is found. The page is left as it is."""
    import trafilatura

    markdown = trafilatura.extract(
        page, url=url, output_format="markdown", include_links=True, include_comments=False, favor_precision=True
    )
    return f"{markdown.strip()}\n" if markdown else ""
