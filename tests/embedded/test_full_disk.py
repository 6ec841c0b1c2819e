import asyncio
import os
import subprocess

import nats
import pytest

from alaya.errors import Unavailable
from alaya.runtime import texts
from alaya.runtime.jetstream import bus
from alaya.settings import Settings
from alaya_cli.embedded.stack import Stack
from chaos.disks import Disk
from tests.support import Alaya, files_holding

MARKER = "zqwalrusk"


def on_texts(alaya, work):
    async def run():
        nc = await nats.connect(url, connect_timeout=1, reconnect_time_wait=0.1)
        try:
            await bus.ensure_streams(nc)
            await work(texts.Texts(nc))
        finally:
            await nc.close()

    url = Stack(Settings(alaya.env)).ensure_nats()
    asyncio.run(run())


@pytest.mark.long
@pytest.mark.skipif(os.geteuid() != 0, reason="It mounts a disk of its own.")
def test_an_erasure_that_meets_a_full_disk_leaves_no_bytes_behind(tmp_path):
    alaya, text = Alaya(tmp_path / "home"), texts.prepare({"text": MARKER})
    alaya.home.create()
    disk = Disk(tmp_path / "nats.img", store := alaya.home.path / "nats")

    async def erase(store):
        await store.check_can_erase()
        await store.erase([text.id])

    try:
        others = [texts.prepare({"text": "It stays"}) for _ in range(40)]
        on_texts(alaya, lambda store: store.store([*others, text]))
        alaya.run("down")
        Stack(Settings(alaya.env)).ensure_nats()  # Only after a restart was the mark kept.
        disk.fill()
        with pytest.raises(Unavailable):
            on_texts(alaya, erase)
        disk.free()
        alaya.run("down")

        on_texts(alaya, erase)

        assert (files_holding(store, MARKER), len(files_holding(store, "It stays"))) == ([], 1)
    finally:
        alaya.shell("down")
        subprocess.run(["umount", "--lazy", store], check=True)
