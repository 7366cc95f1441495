"""How a server meets its clients. Only this folder imports the MCP SDK.

`server` presents a service through the SDK, and `stdio` and `http` carry its messages. Both prepare incoming bytes with
`requests`. `endpoint` decides whom HTTP answers, and `client_roots` asks a client for its open folders. `client` is the
other side: it starts a server and asks for its tools.
"""
