"""OAuth 2.1 for MCP clients, on the SDK's handlers. The consents are governance's."""
