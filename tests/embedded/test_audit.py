"""The audit of a real store, and of copies of it that have been tampered with."""

import io
import json
import shutil
from dataclasses import dataclass

import pytest

from alaya.runtime.jetstream import bus
from alaya.runtime.texts import PREFIX
from alaya_cli.bench import longlog
from alaya_cli.embedded import nats, processes
from alaya_maintenance import app
from alaya_maintenance.audit import exports, sealing
from alaya_maintenance.rules.entries import SEALS
from tests.support import Alaya, kill, refusal, turn, until


@dataclass
class Original:
    alaya: Alaya
    head: str
    seq: int  # Of the entry that stated the retry limit.
    text: str  # Its text's subject.


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """It has lived through a signature, an erasure and a scan, and its store has been copied."""
    folder = tmp_path_factory.mktemp("audit")
    alaya = Alaya(folder / "home", ALAYA_EMBEDDINGS="off", ALAYA_SEAL_SECONDS="0.2")
    try:
        alaya.run("up")
        owner, stores = alaya.owner("w"), alaya.stores()
        owner("import", turns=[turn(1, "Good morning"), turn(2, "Write to ops@example.org")])
        id = owner.remember("The retry limit is 3")
        owner.remember("Deploys are on Mondays")
        owner.recall("retry limit")
        alaya.run("key", "create")
        until(lambda: stores.entries()[-1].kind == "seal")  # Nobody asked for that.
        gone = alaya.run("remember", "The door code is tulip", "--workspace", "w")["object_id"]
        owner("forget", object_id=gone)
        owner("privacy.set", preset="regulated")
        assert owner("privacy.scan")["changed"] == 1
        owner.settle()
        head = owner("audit.verify")["head"]
        shutil.copytree(alaya.home.path / "nats", folder / "store")
        entry = next(one for one in stores.entries() if id in str(one.texts))
        yield Original(alaya, head, entry.seq, PREFIX + entry.texts[0].id)
    finally:
        alaya.shell("down")


@pytest.fixture
def copy(original, tmp_path):
    """A home with that store, and only its NATS running."""
    alaya = Alaya(tmp_path)
    shutil.copytree(original.alaya.home.path.parent / "store", tmp_path / "nats")
    try:
        alaya.behind = alaya.only_nats()
        yield alaya
    finally:
        processes.stop(alaya.home, "nats")


def rewrite(stores, name, change):
    """As whoever holds the disk could, leaving NATS nothing to notice."""
    messages = [[one.subject, one.data] for one in stores.stream(name)]
    change(messages)

    async def write(nc):
        await nc.jetstream().delete_stream(name)
        await bus.ensure_streams(nc)
        await bus.publish(nc, [bus.Message(*one) for one in messages])

    stores.on_nats(write)


def verify(stores, against=None):
    return app.verify_store(nats.urls_of_parts(stores.nats_url)["maintenance"], against)


def first(stores, against=None):
    verdict = verify(stores, against)
    assert not verdict.ok
    return verdict.findings[0].seq, verdict.findings[0].kind


def test_an_honest_log_passes_with_its_erasure_and_keeps_its_head(original):
    alaya, stores = original.alaya, original.alaya.stores()
    last = stores.head()
    verdict = alaya.run("audit", "verify")
    assert (verdict["ok"], verdict["head"], stores.head()) == (True, original.head, last)
    assert (verdict["unsealed"], verdict["signatures"], verdict["erased"]) == (0, 1, 1)

    alaya.owner("w").remember("Later")
    later = alaya.run("audit", "verify", "--against", original.head.upper())
    assert later["against_seq"] == verdict["head_seq"] < later["head_seq"]
    assert alaya.owner()("audit.verify")["unsealed"] == 0
    assert refusal(alaya.owner(), "audit.verify", against="abc").status == 400


def alter(log, at):
    log[at][1] = log[at][1].replace(b'"scope":"project"', b'"scope":"personal"')


def remove(log, at):
    del log[at]


def reorder(log, at):
    other = next(place for place in range(at + 1, len(log)) if log[place][0] != SEALS)
    log[at], log[other] = log[other], log[at]


def insert(log, at):
    log.insert(at, [log[at][0], log[at][1].replace(b'"id":"', b'"id":"0', 1)])


def garble(log, at):
    log[at][1] = b"\xff\x00"


def empty(log, at):
    log[at][1] = b""


@pytest.mark.parametrize(
    ("change", "kinds"),
    [
        (alter, "altered"),
        # What these two look like depends on where the clock put a seal. Their place does not.
        (remove, "removed altered"),
        (reorder, "reordered altered inserted"),
        (insert, "inserted"),
        (garble, "altered"),
        (empty, "altered"),
    ],
)
def test_the_first_bad_entry_is_named(original, copy, change, kinds):
    rewrite(copy.behind, bus.LOG_STREAM, lambda log: change(log, original.seq - 1))
    seq, kind = first(copy.behind)
    assert seq == original.seq
    assert kind in kinds.split()


@pytest.mark.parametrize("how", ["altered", "revised", "deleted"])
def test_a_text_that_is_not_as_written_is_named_by_its_entry(original, copy, how, monkeypatch):
    monkeypatch.setattr(app.checking, "_QUIET", 0)

    def change(texts):
        (text,) = (one for one in texts if one[0] == original.text)
        texts += [[text[0], text[1].replace(b"is 3", b"is 9")]] * (how != "deleted")
        if how != "revised":
            texts.remove(text)

    rewrite(copy.behind, bus.TEXT_STREAM, change)
    (finding,) = verify(copy.behind).findings
    assert (finding.seq, PREFIX + finding.text_id) == (original.seq, original.text)
    assert finding.kind == ("text_missing" if how == "deleted" else "text_altered")


def test_bytes_that_were_changed_on_the_disk_are_found_with_nothing_running(original, copy):
    entry = copy.behind.entries()[original.seq - 1]
    processes.stop(copy.home, "nats")
    (block,) = (copy.home.path / "nats").glob(f"**/{bus.LOG_STREAM}/msgs/*.blk")
    block.write_bytes(block.read_bytes().replace(entry.id.encode(), b"0" * 32, 1))

    done = copy.shell("audit", "verify", "--direct", "--json")

    reply = json.loads(done.stdout)
    assert (done.returncode, reply["ok"], reply["error"]["code"]) == (1, False, "NOT_VERIFIED")
    assert (reply["findings"][0]["seq"], len(reply["head"])) == (original.seq, 64)
    assert not processes.running(copy.home)


def test_a_log_that_was_rewritten_and_sealed_again_fails_against_its_old_head(original, copy):
    def change(log):
        alter(log, original.seq - 1)
        log[:] = [one for one in log if one[0] != SEALS]

    assert verify(copy.behind, original.head).ok
    rewrite(copy.behind, bus.LOG_STREAM, change)
    copy.behind.on_nats(sealing.seal)
    assert (verify(copy.behind).ok, verify(copy.behind).unsealed) == (True, 0)
    assert first(copy.behind, original.head) == (None, "unknown_head")


def test_the_auditor_does_not_seal_over_damage(copy):
    stores = copy.behind
    stores.on_nats(lambda nc: nc.request("alaya.log.w.recall.workspace.w", b"{}"))
    last = stores.head()
    assert refusal(stores.on_nats, sealing.seal).code == "LOG_DAMAGED"
    assert stores.head() == last


def test_an_export_holds_no_words_and_is_checked_with_no_server(original, tmp_path):
    alaya, file, elsewhere = original.alaya, tmp_path / "audit.jsonl", Alaya(tmp_path / "none")
    alaya.run("audit", "export", str(file))
    assert "retry limit" not in file.read_text()
    assert "exists" in alaya.fails("audit", "export", str(file))["message"]

    verdict = elsewhere.run("audit", "verify", "--file", str(file), "--against", original.head)
    assert (verdict["head"], verdict["texts"]) == (alaya.owner()("audit.verify")["head"], None)
    assert not elsewhere.home.path.exists()


def test_a_long_log_is_sealed_and_exported_in_pieces(copy):
    stores, made = copy.behind, longlog.fill(copy.behind.nats_url, 5000)
    stores.on_nats(sealing.seal)
    last = stores.head()
    stores.on_nats(sealing.seal)
    assert stores.head() == last

    pieces = [stores.on_nats(lambda nc: exports.piece(nc, None))]
    while pieces[-1].next:
        pieces.append(stores.on_nats(lambda nc: exports.piece(nc, pieces[-1].next)))
    file = io.BufferedReader(io.BytesIO("".join(one.text for one in pieces).encode()))
    online, offline = verify(stores), app.verify_export(file, "It", None)
    assert (online.ok, offline.ok, offline.head, offline.unsealed) == (True, True, online.head, 0)
    assert len(pieces) > 1
    assert online.texts > made.texts


def test_the_finding_reaches_the_command_line_when_nothing_else_works(original):
    """This leaves the original damaged, so it comes last."""
    alaya, stores = original.alaya, original.alaya.stores()
    kill(processes.pid_of(alaya.home, "postgres"))
    rewrite(stores, bus.LOG_STREAM, lambda log: garble(log, original.seq - 1))
    assert alaya.owner()("audit.verify")["findings"][0]["seq"] == original.seq

    rewrite(stores, bus.LOG_STREAM, lambda log: garble(log, 0))  # The owner's token.
    assert "at entry 1." in alaya.fails("audit", "verify")["message"]
