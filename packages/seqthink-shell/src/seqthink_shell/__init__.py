"""An MCP server that reads, edits and runs, confined and undoable."""
