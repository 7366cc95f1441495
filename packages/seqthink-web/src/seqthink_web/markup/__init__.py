"""Turns HTML into Markdown. `page.read_html` is the way in, and goes through these steps.

1. `parsing` gives a tree, and `metadata` what the page says about itself.
2. `code/`, `formulas` and `widgets` rewrite highlighted code, formulas, tabs and diagrams as plain elements.
3. The content is chosen. A thread is reduced to its posts by `threads/`. If `genre` does not call the page technical,
   `article` keeps what `picking` gets from trafilatura. Any other page is its `region`, without what `chrome`
   recognises as the site's furniture. `omissions` says when that has left much out.
4. `render` writes the result, with `inline`, `phrases` and `tables`, into a `writer` that knows every offset.

`elements` and `lines` are the two ways in which all of these look at a tree.

A rule about what is content has to help on pages that it was not written for, or mend a known fault and do no harm
there. Rules that were fitted to the pages at hand have made the others worse: see tests/bench/web.
"""
