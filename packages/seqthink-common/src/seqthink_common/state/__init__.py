"""Our own files: the state folders and the SQLite stores in them."""
