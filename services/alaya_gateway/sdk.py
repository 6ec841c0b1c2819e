"""The MCP SDK takes a quarter of a start to import. The command line, hooks and `alaya mcp stdio`
all call `/v1`, so most gateways never need it, and it is loaded for the first request that does."""

import asyncio
from importlib import import_module

_is_loaded = False


async def loaded() -> None:
    """In a thread, so that other calls are answered meanwhile."""
    global _is_loaded
    if not _is_loaded:
        await asyncio.to_thread(import_module, "mcp")
        _is_loaded = True
