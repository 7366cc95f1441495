"""Web search through whichever providers are configured."""
