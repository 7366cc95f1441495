"""`doctor`: starts a server as its clients would, and reports what is wrong.

`report.py` runs the command. It starts the server through a `trial`, has it run its own `checks` from the inside, and
then looks at its `hooks`.
"""
