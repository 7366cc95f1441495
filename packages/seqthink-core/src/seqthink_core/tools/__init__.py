"""The tools, prompts and resources, as a client sees them."""
