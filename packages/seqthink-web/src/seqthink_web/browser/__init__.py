"""Runs a page's scripts in a browser that is already installed, and that has no network of its own."""
