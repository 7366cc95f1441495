"""A running server, without the MCP SDK.

A server is a `program`, which builds a `service` of tools. Each tool has a model of its `arguments`, which `schema`
advertises, and returns one of the `replies`. `dispatch` runs a call, `lifetime` runs the event loop around all calls,
and `logs` carries their messages to stderr. `workers` are processes for work that may stall or crash.
"""
