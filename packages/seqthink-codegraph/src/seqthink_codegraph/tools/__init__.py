"""The tools: their arguments, descriptions and handlers."""
