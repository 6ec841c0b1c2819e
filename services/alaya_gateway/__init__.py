"""HTTP and MCP in front of the services. It has no tables and no rules."""
