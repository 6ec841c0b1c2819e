"""Backup and restore as docs/guides/backup.md has them for compose, on one node and on three."""

import json
import subprocess

import pytest

from alaya.runtime.jetstream import bus, leaders
from chaos import composing
from tests import story
from tests.files import BACKUP, EXPORT
from tests.support import Stores, until

pytestmark = pytest.mark.long


@pytest.mark.parametrize("files", [composing.SINGLE, composing.CLUSTER], ids=["single", "cluster"])
def test_a_deployment_is_restored_imported_into_and_backed_up(deploy, tmp_path, files):
    with deploy(tmp_path, files, ALAYA_EMBEDDINGS="off") as running:

        def restore():
            command = [*running.services["restore"]["entrypoint"], "-", "--json"]
            done = subprocess.run(
                command, env=running.env("restore"), input=BACKUP.read_bytes(), capture_output=True
            )
            return json.loads(done.stdout)

        def as_owner(*words):
            return json.loads(running.run("gateway", "alaya", *map(str, words), "--json"))

        assert restore()["error"]["code"] == "STILL_RUNNING"
        parts = [name for name in running.names if name not in (*running.nodes, "postgres")]
        running.stop(*parts)
        head = restore()["head"]
        running.up(parts)

        owner = running.owner("shop")
        until(owner.settle)
        assert story.APPROVED in owner.texts("refunds approvals")
        node = Stores(running.stores.nats_url.split(",")[0], None)
        for stream in (bus.LOG_STREAM, bus.TEXT_STREAM):
            info = node.on_nats(lambda nc, stream=stream: leaders.info(nc, stream))
            assert info["config"]["num_replicas"] == len(running.nodes)
        assert as_owner("import", EXPORT, "--workspace", "copy", "--same-people")["memories"]
        assert story.APPROVED in running.owner("copy").texts("refunds approvals")
        assert owner("audit.verify", against=head)["ok"]
        assert as_owner("backup", tmp_path / "again")["texts"] > 400
