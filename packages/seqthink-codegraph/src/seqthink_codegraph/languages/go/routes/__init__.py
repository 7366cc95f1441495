"""Routes in Go: `dialect.py` reads the language, and each other file describes one router."""
