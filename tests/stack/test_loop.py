"""The main job, on each of the three surfaces."""

import asyncio
import json

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from alaya.errors import AlayaError
from tests.support import refusal


def over_http(alaya, caller, operation, body):
    return caller.call(operation, body)


def over_the_command_line(alaya, caller, operation, body):
    args = ("tools", "call", operation, json.dumps(body), "--workspace", caller.workspace)
    reply = json.loads(alaya.shell(*args, "--json", ALAYA_TOKEN=caller.token).stdout)
    if "error" in reply:
        raise AlayaError(**reply["error"])
    return reply


def over_mcp(alaya, caller, operation, body):
    headers = {
        "Authorization": f"Bearer {caller.token}",
        "Alaya-Workspace": caller.workspace,
    }

    async def call():
        async with (
            httpx2.AsyncClient(headers=headers, timeout=30) as http,
            Client(streamable_http_client(f"{caller.url}/mcp", http_client=http)) as client,
        ):
            return await client.call_tool(operation.replace(".", "_"), body)

    result = asyncio.run(call())
    if result.is_error:
        raise AlayaError(**result.structured_content["error"])
    output = json.loads(result.content[0].text)
    assert result.structured_content == {"ok": True, "tool_name": operation, "output": output}
    return output


@pytest.mark.parametrize("surface", [over_http, over_mcp, over_the_command_line])
def test_a_rule_is_proposed_accepted_recalled_used_and_taken_back(alaya, owner, surface):
    planner, builder = owner.invite("agent"), owner.invite("agent")

    def call(caller, operation, **body):
        return surface(alaya, caller, operation, body)

    proposed = call(planner, "remember", text="Run migrations before deploying")
    id = proposed["object_id"]
    assert proposed["standing"] == "draft"
    assert refusal(call, planner, "review.accept", id=id).code == "FORBIDDEN"
    (item,) = call(owner, "review.pending")["items"]
    assert (item["kind"], item["object_id"], item["author"]) == ("draft", id, planner.name)
    assert call(owner, "review.accept", id=item["id"][:8])["standing"] == "active"

    recalled = call(builder, "soul.recall", query="when do migrations run?")
    (result,) = recalled["results"]
    assert (result["object_id"], result["standing"]) == (id, "active")
    assert result["author"] == planner.name
    assert '"migrations"' in result["selection_reason"]
    assert result["staged_warnings"] == []
    receipt = {"delivery_id": recalled["delivery_id"], "usage_state": "used"}
    assert call(builder, "soul.report_context_usage", used_object_ids=[id], **receipt)

    assert call(owner, "retract", object_id=id, reason="Automated now")["standing"] == "retired"
    assert call(builder, "soul.recall", query="migrations")["results"] == []
    shown = call(owner, "show", object_id=id[:6])
    assert (shown["uses"], shown["approved_by"], shown["reason"]) == (1, "owner", "Automated now")


def test_the_demo_shows_each_step(alaya):
    steps = alaya.run("demo")["steps"]
    asked, asked_again = (step["reply"] for step in steps if step["operation"] == "soul.recall")
    assert [one["standing"] for one in asked["results"]] == ["active"]
    assert asked_again["results"] == []
    assert (steps[-1]["reply"]["uses"], steps[-1]["reply"]["retired_as"]) == (1, "retracted")
