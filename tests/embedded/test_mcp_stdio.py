import asyncio
import json
import socket
import subprocess

import psutil
import pytest

from tests.mcp_support import HELLO, SIXTEEN, names, over_stdio
from tests.support import COMMAND, kill


def session(alaya, work, mode="auto"):
    async def run():
        async with over_stdio(alaya.env, mode=mode) as client:
            await work(client)

    asyncio.run(run())


def test_it_lists_tools_before_starting_anything_and_starts_alaya_on_first_use(fresh):
    alaya = fresh(ALAYA_WORKSPACE_ID="w")
    alaya.run("up")  # Any download happens here, where it is not on a tool call's clock.
    alaya.run("down")

    async def work(client):
        assert await names(client) >= SIXTEEN
        assert "review_accept" not in await names(client)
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
    assert "stays `team`" in alaya.shell("up").stderr
    assert "changed from team to solo" in alaya.shell("up", ALAYA_POLICY="solo").stderr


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


@pytest.mark.parametrize(
    ("flag", "value"), [("--host", "../x"), ("--host", ""), ("--folder", "~nobody-at-all/x")]
)
def test_a_bad_host_or_folder_is_refused_at_once(fresh, flag, value):
    assert flag in fresh().fails("mcp", "stdio", flag, value)["hint"]


@pytest.fixture
def silent():
    """A gateway that takes a request, and never answers it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        yield listener


def pointed_at(listener, fresh):
    return fresh(ALAYA_URL=f"http://127.0.0.1:{listener.getsockname()[1]}", ALAYA_TOKEN="t").env


def test_a_token_whose_gateway_is_silent_is_listed_an_agents_tools(fresh, silent):
    async def work():
        async with over_stdio(pointed_at(silent, fresh)) as client:
            return await names(client)

    listed = asyncio.run(asyncio.wait_for(work(), 30))
    assert listed >= SIXTEEN
    assert "review_accept" not in listed


def test_no_process_is_left_when_the_host_leaves_in_the_middle_of_a_call(fresh, silent):
    call = {"name": "soul_recall", "arguments": {"query": "x"}}
    messages = (
        HELLO,
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call},
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [COMMAND, "mcp", "stdio"]
    with subprocess.Popen(command, env=pointed_at(silent, fresh), text=True, **pipes) as server:
        try:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            with silent.accept()[0]:
                assert not psutil.Process(server.pid).children()
                server.stdout.close()
                server.stdin.close()
                assert server.wait(30) == 0  # The call itself would wait for 60 s.
        finally:
            server.kill()
        assert "Traceback" not in server.stderr.read()
