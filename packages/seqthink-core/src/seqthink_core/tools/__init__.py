"""The tools, prompts and resources.

`definitions`, `arguments` and `prompts` are what a client is shown. A call waits its turn in the `call_queue`, which
loads the `handlers` for the first one. Those answer through `thinking`, `history` and `recall`, with the help of
`callers` and `reply_limit`.
"""
