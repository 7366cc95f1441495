"""From HTML to Markdown. Only worker processes import this package."""
