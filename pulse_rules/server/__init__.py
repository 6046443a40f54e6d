"""The MCP server. Workers import this package, so it must not import the SDK itself."""
