"""What Alaya assumes of the NATS and the Postgres that it is given."""

import asyncio

import pytest

from alaya.runtime.jetstream import leaders
from alaya.runtime.postgres import database
from alaya.runtime.postgres.database import Database
from alaya.runtime.texts import Texts, prepare
from alaya.settings import Settings
from alaya_maintenance.workers import Worker
from tests.support import refusal


@pytest.mark.parametrize("is_clustered", [False, True])
def test_no_more_texts_are_asked_for_than_nats_would_hold_unread(
    owner, stores, monkeypatch, is_clustered
):
    texts, open_at_each = [prepare({"text": f"Heron {number}"}) for number in range(60)], []

    async def read(nc):
        await Texts(nc).store(texts)
        publish, before = nc.publish, nc.stats["in_msgs"]

        async def counted(*args, **more):
            open_at_each.append(len(open_at_each) + 1 - (nc.stats["in_msgs"] - before))
            await publish(*args, **more)

        with monkeypatch.context() as patched:
            patched.setattr(nc, "publish", counted)
            patched.setattr(leaders, "is_clustered", lambda _: is_clustered)
            found = await Texts(nc).read([text.id for text in texts])
        await Texts(nc).erase(found)
        return found, nc.max_payload

    found, largest = stores.on_nats(read)

    assert found == {text.id: text.words for text in texts}
    assert 0 < max(open_at_each) * largest * 4 / 3 < 64 << 20


def test_a_pooler_that_drops_a_connections_options_is_refused(alaya, stores):
    pooled = Database(Settings(alaya.env), "recall")
    pooled.conninfo = stores.database_url

    assert "pooler" in refusal(asyncio.run, pooled.provision()).message


@pytest.mark.parametrize(
    ("version", "is_found", "fix"), [("0.7.4", True, "UPDATE"), ("0.10.0", False, "SET SCHEMA")]
)
def test_a_pgvector_that_cannot_serve_is_refused_with_its_fix(version, is_found, fix):
    assert fix in refusal(database._check_pgvector, version, is_found=is_found).hint


def test_a_job_that_is_sent_again_while_it_runs_is_not_begun_again(alaya):
    worker, begun = Worker(Settings(alaya.env), None), []

    async def erase(_, id):
        begun.append(id)
        await asyncio.sleep(0)

    async def send():
        await asyncio.gather(*(worker._work("erase", [id], None) for id in "aab"))
        await worker._work("erase", ["a"], None)

    worker._jobs["erase"] = erase
    asyncio.run(send())

    assert begun == ["a", "b", "a"]
