"""Patches that change several files at once."""
