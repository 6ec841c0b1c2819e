import asyncio

import pytest
from mcp import Client, StdioServerParameters

from tests.support import COMMAND, kill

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


def session(alaya, work, mode="auto"):
    async def run():
        server = StdioServerParameters(command=COMMAND, args=["mcp", "stdio"], env=alaya.env)
        async with Client(server, mode=mode) as client:
            await work(client)

    asyncio.run(run())


def test_it_lists_tools_before_starting_anything_and_starts_alaya_on_first_use(fresh):
    alaya = fresh(ALAYA_WORKSPACE_ID="w")
    alaya.run("up")  # Any download happens here, where it is not on a tool call's clock.
    alaya.run("down")

    async def work(client):
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert names >= SIXTEEN
        assert "review_accept" not in names
        assert not alaya.home.is_running("core")

        made = (await client.call_tool("remember", {"text": "Use uv"})).structured_content["output"]
        assert made["standing"] == "draft"  # It acts as an agent, not as the owner.
        refused = await client.call_tool("review_accept", {"id": made["object_id"]})
        assert (refused.is_error, refused.structured_content["error"]["code"]) == (
            True,
            "FORBIDDEN",
        )

        alaya.run("down")
        dotted = await client.call_tool("soul.recall", {"query": "uv"})
        assert dotted.structured_content["output"]["results"][0]["author"] == "local-agent"
        for name, code in (("soul_recall", "VALIDATION"), ("nothing", "UNKNOWN_TOOL")):
            assert (await client.call_tool(name, {})).structured_content["error"]["code"] == code

    session(alaya, work)


def test_a_restart_by_an_agent_keeps_the_policy_and_a_revoked_agent_is_told_the_way_back(fresh):
    alaya = fresh(ALAYA_WORKSPACE_ID="w")
    kill(alaya.run("up", ALAYA_POLICY="team", ALAYA_EMBEDDINGS="off")["processes"]["core"])

    async def work(client):
        async def recall():
            return (await client.call_tool("soul_recall", {"query": "x"})).structured_content

        assert "off" in (await recall())["output"]["warnings"][0]
        assert alaya.run("remember", "By a person")["standing"] == "draft"
        alaya.run("token", "revoke", "local-agent")
        assert "agent.token" in (await recall())["error"]["hint"]
        (alaya.home.path / "agent.token").unlink()
        assert (await recall())["ok"]
        for name in ("agent.token", "owner.token"):
            (alaya.home.path / name).unlink()
        assert "alaya up" in (await asyncio.wait_for(recall(), 60))["error"]["hint"]

    session(alaya, work)
    assert "changed from team to solo" in alaya.shell("up").stderr


def test_broken_settings_are_reported_in_band(fresh):
    alaya = fresh()
    alaya.home.create()
    (alaya.home.path / "config.toml").write_text("x = [")

    async def work(client):
        assert (
            "config.toml" in (await client.call_tool("soul_recall", {"query": "x"})).content[0].text
        )

    session(alaya, work)
    assert alaya.run("down") == {"stopped": []}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_trouble_is_reported_in_band(fresh, mode):
    alaya = fresh(ALAYA_NATS_SERVER="/no/such/program", ALAYA_EMBEDDINGS="off")

    async def work(client):
        result = await client.call_tool("soul_recall", {"query": "anything"})
        assert result.is_error
        assert "ALAYA_NATS_SERVER" in result.content[0].text
        assert (await client.list_tools()).tools

    session(alaya, work, mode)
