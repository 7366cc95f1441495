"""The tools: their arguments and descriptions."""
