"""OpenAPI and Swagger files as Markdown."""
