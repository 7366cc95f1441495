"""The one HTTP layer under every tool.

`client` sends a request of `messages`, follows `redirects` and makes `retries`. Each attempt passes the address
`guard`, which knows `hosts`, and is then one `exchange`, direct or through one of the `proxies`. `bodies` reads the
answer under a cap, and `faults` words what went wrong.

A `session` paces a run of requests to one site. `urls` reads and shows addresses, and `cache` keeps answers in memory.
"""
