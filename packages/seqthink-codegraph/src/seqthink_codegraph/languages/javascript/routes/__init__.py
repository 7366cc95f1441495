"""Routes in TypeScript and JavaScript: `dialect.py` reads the language, and each other file describes a framework."""
