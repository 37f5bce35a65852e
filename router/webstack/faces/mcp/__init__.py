"""The MCP tools, served at /mcp and on stdio."""

import os

# FastMCP takes its settings as it is imported, and would read the `.env` of whatever folder we run in.
os.environ.update(FASTMCP_ENV_FILE=os.devnull, FASTMCP_TELEMETRY_MODE="off", FASTMCP_CHECK_FOR_UPDATES="off")
