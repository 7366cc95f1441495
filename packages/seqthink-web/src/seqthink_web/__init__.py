"""An MCP server that searches, fetches and reads pages with their code intact."""
