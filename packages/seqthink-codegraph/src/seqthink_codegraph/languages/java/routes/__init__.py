"""Routes in Java: `dialect.py` reads the language, and `spring.py` describes Spring MVC."""
