"""The MCP server: a few tools over one session."""
