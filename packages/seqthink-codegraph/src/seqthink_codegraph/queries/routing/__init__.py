"""A graph's routes (`table.py`), the tests that spell them (`requests.py`), and all that use HTTP (`tests.py`)."""
