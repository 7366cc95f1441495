"""Routes in Python: `dialect.py` reads the language, and each other file describes one framework."""
