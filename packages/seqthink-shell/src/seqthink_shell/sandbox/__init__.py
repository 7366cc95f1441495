"""The operating systems' sandboxes."""
