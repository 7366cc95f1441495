"""OpenAPI and Swagger files as Markdown.

`source` reads a file into values, `operations` writes the manual, and `schemas` the lists of fields in it.
"""
