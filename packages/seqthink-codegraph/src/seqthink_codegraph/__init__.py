"""An MCP server that keeps an exact, current graph of a code base."""
