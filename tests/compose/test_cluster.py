"""`compose.cluster.yaml`, as plain processes. It takes Traefik from PATH, or from conda-forge."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from alaya import ids
from chaos import composing
from chaos.networks import Loopback
from chaos.observing import on_nats
from tests.mcp_support import over_http
from tests.support import files_holding, unique, until

pytestmark = pytest.mark.long
PARTS = ("gateway", "perception", "governance", "recall", "maintenance", "garden")


@pytest.fixture(scope="module")
def cluster(deploy, tmp_path_factory):
    """It begins as a lone server with one memory, and is grown as docs/guides/cluster.md says."""
    folder, network = tmp_path_factory.mktemp("cluster"), Loopback()
    with deploy(folder, network=network, ALAYA_EMBEDDINGS="off") as single:
        owner = single.owner("grown")
        owner.remember("Written on one node", scope="personal")
        owner("forget", object_id=owner.remember("Forgotten on one node", scope="personal"))
        owner.settle()
        head = owner("audit.verify")["head"]
    servers = ["nats", "nats1", "nats2", "nats3"]
    with deploy(folder, composing.CLUSTER, servers, network, ALAYA_EMBEDDINGS="off") as grown:
        assert grown.run("replicate") == grown.run("replicate")
        grown.stop("nats")
        grown.up(name for name in grown.names if name not in servers)
        grown.head_before = head
        yield grown


def test_a_lone_servers_streams_grow_to_three_replicas_and_keep_their_seals(cluster):
    owner = cluster.owner("grown")
    assert until(lambda: owner.texts("node")) == ["Written on one node"]
    assert owner("audit.verify", against=cluster.head_before)["ok"]
    for node in cluster.nodes:
        assert files_holding(cluster.folder / node, "Written on one node")
        assert not files_holding(cluster.folder / node, "Forgotten on one node")


def test_an_erasure_waits_for_a_node_that_is_down_and_then_leaves_every_replica(cluster):
    owner, marker = cluster.owner("erasing"), unique("marker")
    id = until(lambda: owner.call("remember", {"text": marker, "scope": "personal"}, key=marker))
    cluster.stop("nats2")

    until(lambda: owner("forget", object_id=id["object_id"]))
    until(lambda: files_holding(cluster.folder, "An erasure waits for a node"))
    assert owner("erasure.receipt", id=id["object_id"])["stores"][0]["state"] == "waiting"
    cluster.up(["nats2"])
    owner.settle()

    for node in cluster.nodes:
        until(lambda n=node: not files_holding(cluster.folder / n / "jetstream/ALAYA", marker))


def test_a_write_that_a_deposed_leader_refuses_and_the_present_one_takes_keeps_its_text(cluster):
    owner = cluster.owner("deposed")
    until(lambda: owner("policy.set", preset="solo"))

    async def write_while_refused(nc):
        async def refuse(message):
            await message.respond(b'{"error": {"code": 400, "err_code": 10071}}')

        await nc.subscribe(f"alaya.log.{ids.of_workspace('deposed')}.>", cb=refuse)
        await nc.flush()
        return [await asyncio.to_thread(owner.remember, text) for text in texts]

    texts = [unique("Kept ") for _ in range(5)]
    written = on_nats(cluster, write_while_refused)

    assert [owner("show", object_id=id)["text"] for id in written] == texts
    assert owner("audit.verify")["ok"]


def test_a_rolling_restart_under_load_gives_no_error(cluster):
    owner, stop = cluster.owner("rolling"), threading.Event()
    owner.patience = 0
    until(lambda: owner("policy.set", preset="solo"))

    def write():
        for number in count():
            if stop.wait(0.05):
                return number
            assert owner.standing(owner.remember(unique("Fact "))) == "active"
            owner("import", turns=[{"id": unique(""), "session": "s", "speaker": "A", "text": "x"}])
        raise AssertionError

    async def recall():
        async with over_http(owner, mode="legacy") as host:  # One session, through it all.
            for number in count():
                if stop.is_set():
                    return number
                assert not (await host.call_tool("soul_recall", {"query": "fact"})).is_error
                await asyncio.sleep(0.05)
        raise AssertionError

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(write), pool.submit(write), pool.submit(asyncio.run, recall())]
        try:
            for suffix in ("", "2"):
                for name in (part + suffix for part in PARTS):
                    assert cluster.stop(name) == [0]
                    cluster.up([name])
        finally:
            stop.set()
        rounds = [client.result() for client in clients]
    print("Rounds of each client:", rounds)
    assert all(rounds)
