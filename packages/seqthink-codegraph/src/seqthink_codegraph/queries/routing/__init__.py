"""A graph's routes (`table.py`), and the tests that request them (`tests.py`). Both are found on first use."""
