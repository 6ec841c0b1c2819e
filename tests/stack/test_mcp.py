import asyncio

import httpx2
import mcp_types as types
import pytest

from alaya_cli import workspaces
from tests.mcp_support import HELLO, SIXTEEN, answer, names, over_http, over_stdio


def connect(transport, alaya, caller, **options):
    if transport == "http":
        return over_http(caller, **options)
    return over_stdio(alaya.env | {"ALAYA_TOKEN": caller.token}, **options)


@pytest.mark.parametrize("transport", ["http", "stdio"])
@pytest.mark.parametrize("role", ["agent", "reviewer"])
def test_tools_are_listed_by_the_tokens_role_as_the_command_line_says(
    alaya, owner, transport, role
):
    caller = owner.invite(role)

    async def work():
        async with connect(transport, alaya, caller) as client:
            return (await client.list_tools()).tools

    listed = {tool.name: tool.input_schema for tool in asyncio.run(work())}
    assert set(listed) >= SIXTEEN
    assert ("review_accept" in listed) == (role == "reviewer")
    printed = alaya.run("tools", "list", ALAYA_TOKEN=caller.token)["tools"]
    assert {one["name"]: one["inputSchema"] for one in printed if not one["group"]} == listed
    assert ("trust" in {one["name"] for one in printed}) == (role == "reviewer")


@pytest.mark.parametrize("transport", ["http", "stdio"])
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_loading_a_group_lists_it_and_tells_the_host(alaya, agent, transport, mode):
    async def work():
        told = asyncio.Event()

        async def hear(message):
            if isinstance(message, types.ToolListChangedNotification):
                told.set()

        async with connect(transport, alaya, agent, mode=mode, message_handler=hear) as client:
            assert client.server_capabilities.tools.list_changed
            before = await names(client)
            if mode == "legacy":
                loaded = await answer(client, "load_tools", group="health")
                await told.wait()
            else:
                async with client.listen(tools_list_changed=True) as changes:
                    loaded = await answer(client, "load_tools", group="health")
                    await anext(aiter(changes))
            assert [tool["name"] for tool in loaded["tools"]] == ["status"]
            assert loaded["tools"][0]["inputSchema"]["type"] == "object"
            assert await names(client) - before == {"status"}

    asyncio.run(asyncio.wait_for(work(), 60))


def test_a_group_is_loaded_for_one_session_of_one_token(owner, agent):
    async def has_status(caller, session, load=False, **options):
        async with over_http(caller, session, **options) as client:
            if load:
                await answer(client, "load_tools", group="health")
            return "status" in await names(client)

    async def work():
        assert await has_status(agent, "monday", load=True)
        assert await has_status(agent, "monday")
        assert not await has_status(agent, "tuesday")
        assert not await has_status(owner, "monday")
        assert await has_status(agent, None, load=True, mode="legacy")
        assert not await has_status(agent, None, mode="legacy")

    asyncio.run(work())


def test_the_loader_calls_a_tool_with_the_callers_own_rights(owner, agent):
    async def call(caller, **arguments):
        async with over_http(caller) as client:
            return await answer(client, "load_tools", **arguments)

    agent.remember("Use uv")
    agent.settle()
    assert asyncio.run(call(agent, tool="status"))["counts"]["draft"] == 1
    assert asyncio.run(call(agent, tool="trust"))["code"] == "FORBIDDEN"
    assert asyncio.run(call(owner, tool="trust", arguments={"limit": 1}))["delivered"] == 0
    assert "`limit`" in asyncio.run(call(owner, tool="trust", arguments={"limit": -1}))["message"]


def test_what_a_listed_schema_leaves_out_is_still_accepted(agent):
    async def work():
        async with over_http(agent) as client:
            await client.list_tools()
            return await answer(client, "soul_recall", query="x", dimension=None, graph_weight=0)

    assert asyncio.run(work())["results"] == []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_there_are_no_resources_or_prompts(agent, mode):
    async def work():
        async with over_http(agent, mode=mode) as client:
            assert (await client.list_resources()).resources == []
            assert (await client.list_resource_templates()).resource_templates == []
            assert (await client.list_prompts()).prompts == []

    asyncio.run(work())


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:7411", "Origin": "http://localhost:3000"}, 200),
        ({"Host": "elsewhere.example"}, 421),
        ({"Host": "localhost.elsewhere.example:7411"}, 421),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Authorization": "Bearer wrong"}, 401),
    ],
)
def test_only_a_loopback_host_and_origin_with_a_token_are_served(agent, headers, status):
    usual = {
        "Authorization": f"Bearer {agent.token}",
        "Accept": "application/json, text/event-stream",
    }
    reply = httpx2.post(f"{agent.url}/mcp", json=HELLO, headers=usual | headers, trust_env=False)
    assert reply.status_code == status


def test_whoami_needs_a_token(agent):
    assert agent.request("GET", "/whoami")[0] == 401
    _, who = agent.request("GET", "/whoami", headers={"Authorization": f"Bearer {agent.token}"})
    assert (who["name"], who["role"]) == (agent.name, "agent")


def test_what_one_host_writes_another_recalls_with_its_origin(alaya, tmp_path):
    project = tmp_path / "project"
    project.mkdir()

    async def work():
        elsewhere = ("--host", "cursor", "--folder", str(project))
        async with over_stdio(alaya.env, *elsewhere, cwd=tmp_path) as client:
            await answer(client, "remember", text="Staging is reset on Mondays")
        unexpanded = ("--host", "codex", "--folder", "${workspaceFolder}")
        async with over_stdio(alaya.env, *unexpanded, cwd=project) as client:
            return await answer(client, "soul_recall", query="when is staging reset?")

    (found,) = asyncio.run(work())["results"]
    assert (found["content_preview"], found["author"]) == ("Staging is reset on Mondays", "cursor")


@pytest.mark.filterwarnings("ignore:The roots capability")
@pytest.mark.parametrize("start", ["nowhere", "repository"])
def test_the_hosts_root_is_the_project_unless_it_started_in_one(alaya, tmp_path, start):
    for folder in ("nowhere", "repository/.git", "my project"):
        (tmp_path / folder).mkdir(parents=True)

    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=(tmp_path / "my project").as_uri())])

    async def work():
        options = {"cwd": tmp_path / start, "mode": "legacy", "list_roots_callback": roots}
        async with over_stdio(alaya.env, **options) as client:
            return await answer(client, "remember", text="Use uv")

    made = asyncio.run(work())
    project = tmp_path / ("my project" if start == "nowhere" else start)
    owner = alaya.owner(workspaces.of_folder(project.resolve(), alaya.home))
    assert owner.standing(made["object_id"]) == "draft"
