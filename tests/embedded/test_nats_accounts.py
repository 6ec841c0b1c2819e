"""What a real nats-server refuses each part, under the configuration that Alaya writes."""

import asyncio
import json
from urllib.parse import urlsplit

import nats as client
import pytest

from alaya.runtime.jetstream import bus
from alaya_cli.embedded import accounts, nats, processes
from tests.support import Alaya, Stores

STREAMS = (bus.LOG_STREAM, bus.TEXT_STREAM)
THEIRS = "alaya.log.w.governance.workspace.w"
DELETE = f"$JS.API.STREAM.DELETE.{bus.LOG_STREAM}"


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    """A store that was written before there were accounts, under one user."""
    alaya = Alaya(tmp_path_factory.mktemp("accounts"))

    async def fill(nc):
        await bus.ensure_streams(nc)
        for subject in (THEIRS, "alaya.text.words.a"):
            await nc.request(subject, b"{}")

    try:
        with pytest.MonkeyPatch.context() as patch:
            one_user = 'authorization {{ user: alaya, password: "{}" }}\n'.format
            patch.setattr(accounts, "configuration", one_user)
            alaya.only_nats().on_nats(fill)
        yield alaya.only_nats()
    finally:
        processes.stop(alaya.home, "nats")


def as_part(stores, part):
    return Stores(nats.urls_of_parts(stores.nats_url)[part], None)


def test_an_older_store_is_kept(stores):
    assert as_part(stores, "gateway").head() == 1


@pytest.mark.parametrize("part", accounts.PARTS)
def test_a_part_can_neither_change_a_stream_nor_write_for_another(stores, part):
    changes = ("UPDATE", "DELETE", "PURGE", "RESTORE", "SNAPSHOT")
    subjects = [f"$JS.API.STREAM.{verb}.{stream}" for verb in changes for stream in STREAMS]
    subjects += [f"$JS.API.STREAM.MSG.DELETE.{bus.LOG_STREAM}", "$JS.API.STREAM.CREATE.OTHER"]
    others = [one for one in accounts.PARTS if one != part or part == "gateway"]
    subjects += [f"alaya.log.w.{other}.workspace.w" for other in others]
    if part == "gateway":
        subjects += ["alaya.text.words.a", f"$JS.API.STREAM.MSG.GET.{bus.TEXT_STREAM}"]
    else:
        subjects.append("alaya.ask.governance")  # Whoever can ask can claim to be anybody.

    async def refusals():
        said = []

        async def note(error):
            said.append(str(error))

        nc = await client.connect(as_part(stores, part).nats_url, error_cb=note)
        for subject in subjects:
            await nc.publish(subject, b"", reply=nc.new_inbox())
        await nc.request(f"$JS.API.STREAM.INFO.{bus.LOG_STREAM}")
        await nc.close()
        return said

    before = [stores.head(stream) for stream in STREAMS]
    refused = [f'nats: permissions violation for publish to "{one.lower()}"' for one in subjects]
    assert asyncio.run(refusals()) == refused
    assert [stores.head(stream) for stream in STREAMS] == before


async def consumer(nc, **config):
    request = {"stream_name": bus.TEXT_STREAM, "config": {"ack_policy": "none", **config}}
    made = await nc.request(
        f"$JS.API.CONSUMER.CREATE.{bus.TEXT_STREAM}", json.dumps(request).encode()
    )
    return json.loads(made.data)["name"]


@pytest.mark.parametrize("target", [THEIRS, DELETE])
def test_a_part_cannot_have_the_server_publish_for_it(stores, target):
    """In one account, each of these replies would be stored in the log, or would delete it."""

    async def ask(nc):
        own = await nc.subscribe(target)
        pushed, pulled = await consumer(nc, deliver_subject=target), await consumer(nc)
        for subject, headers in (
            (f"$JS.API.DIRECT.GET.{bus.TEXT_STREAM}.alaya.text.words.a", None),
            (f"$JS.API.CONSUMER.MSG.NEXT.{bus.TEXT_STREAM}.{pulled}", None),
            ("alaya.text.words.b", {"Nats-Batch-Id": pulled, "Nats-Batch-Sequence": "1"}),
        ):
            await nc.publish(subject, b"", reply=target, headers=headers)
            await own.next_msg(timeout=30)  # It has come, and to the part's own account.
        info = await nc.jetstream().consumer_info(bus.TEXT_STREAM, pushed)
        assert (info.push_bound, info.delivered.consumer_seq) == (None, 0)

    before = stores.head()
    as_part(stores, "recall").on_nats(ask)
    assert stores.head() == before


def test_secrets_replaces_the_password_that_every_part_once_had(tmp_path):
    (tmp_path / "nats").mkdir()
    (tmp_path / "nats/password").write_text("shared-before\n")
    Alaya(tmp_path / "home").run("secrets", str(tmp_path), "--nats", "n:1", "--postgres", "p:1")
    urls = [urlsplit((tmp_path / part / "nats-url").read_text()) for part in accounts.PARTS]
    operator = urlsplit((tmp_path / "nats/nats-url").read_text())
    assert [url.username for url in urls] == list(accounts.PARTS)
    assert len({url.password for url in (*urls, operator)}) == len(urls) + 1
    assert "shared-before" not in (tmp_path / "nats/nats.conf").read_text()
