"""From downloaded bytes to a document that can be paged and searched."""
