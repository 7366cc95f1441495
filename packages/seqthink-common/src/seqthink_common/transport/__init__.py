"""How a server meets its clients. Only this package imports the MCP SDK."""
