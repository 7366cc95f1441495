"""Checks cited evidence against receipts and files."""
