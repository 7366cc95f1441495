"""An MCP server that keeps a record of reasoning and notices when it stops being true."""
