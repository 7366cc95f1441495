"""The three tools: their arguments, descriptions and replies."""
