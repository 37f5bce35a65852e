"""The MCP tools, served at /mcp and on stdio."""
