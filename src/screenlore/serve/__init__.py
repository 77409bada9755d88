"""Servers: the gateway, the MCP server and the labelling page. They need the `serve` extra."""
