"""Code as its author typed it, out of the markup that highlighters wrap it in.

`blocks` finds the elements that are code blocks and makes each a plain `<pre>`, with its `text` and its `language`.
"""
