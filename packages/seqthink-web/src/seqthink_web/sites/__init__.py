"""Searches one documentation site: its scope, a polite crawler, and a full-text index."""
