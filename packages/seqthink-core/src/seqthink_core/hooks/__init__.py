"""`seqthink-core hook CLIENT`: writes down what happens in a chat, and answers at its start and at each stop.

`entry` gets every event. `noting` leaves a note of it in the inbox, which is all that happens around a tool and at a
request. Only `start`, `stop` and `forks` open the stores, through `opening`, so they are imported only when needed.
"""
