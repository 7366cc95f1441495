"""Routes in C#: `dialect.py` reads the language, and `aspnet.py` describes ASP.NET Core.

Its minimal APIs are there, and the routes that it finds by convention are in `controllers.py` and `pages.py`.
"""
