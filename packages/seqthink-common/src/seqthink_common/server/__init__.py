"""A running server without the MCP SDK: its tools, their arguments and replies, and its lifetime."""
