"""The `alaya` command and the embedded stack. Each verb imports only what it needs."""
