"""Receipts: a local record of what tools really returned, which core checks cited evidence against."""
