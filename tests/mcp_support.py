"""Being an MCP host, over either transport."""

from contextlib import asynccontextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support import COMMAND

SIXTEEN = {
    *(
        f"soul_{name}"
        for name in (
            "recall",
            "open_pointer",
            "explore_graph",
            "emit_candidate_signal",
            "propose_memory_update",
            "review_memory_proposal",
            "list_pending_proposals",
            "propose_edge",
            "list_pending_edge_proposals",
            "batch_review_edge_proposals",
            "resolve",
            "apply_override",
            "report_context_usage",
        )
    ),
    *(f"garden_{name}" for name in ("list_pending_tasks", "claim_task", "complete_task")),
}
HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}


def over_stdio(env, *args, cwd=None, **options):
    server = StdioServerParameters(command=COMMAND, args=["mcp", "stdio", *args], env=env, cwd=cwd)
    return Client(server, **options)


@asynccontextmanager
async def over_http(caller, session=None, **options):
    headers = {"Authorization": f"Bearer {caller.token}", "Alaya-Workspace": caller.workspace}
    if session:
        headers["Alaya-Session"] = session
    async with (
        httpx2.AsyncClient(headers=headers, timeout=30) as http,
        Client(streamable_http_client(f"{caller.url}/mcp", http_client=http), **options) as client,
    ):
        yield client


async def names(client):
    return {tool.name for tool in (await client.list_tools()).tools}


async def answer(client, name, /, **arguments):
    """The tool's output, or its error."""
    result = await client.call_tool(name, arguments)
    return result.structured_content["error" if result.is_error else "output"]
