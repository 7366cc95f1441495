"""The tools, prompts and resources, as a client sees them.

`thinking` has the thinking tool, whose replies `reply_limit` bounds. `history` and `recall` have the tools that read it
back, and `prompts` the texts that teach it. Every tool does its work through the `call_queue`.
"""
