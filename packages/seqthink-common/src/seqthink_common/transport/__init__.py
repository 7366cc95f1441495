"""The only code that imports the MCP SDK."""
