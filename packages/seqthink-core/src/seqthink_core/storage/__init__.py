"""The SQLite store of sessions."""
