"""Restoring into real homes. The fixtures are a store of an earlier day, and are never remade."""

import gzip
import stat
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

import pytest

from alaya.runtime.jetstream import bus
from alaya_cli.bench import longlog
from alaya_cli.embedded import processes
from alaya_maintenance import app
from tests import story
from tests.files import BACKUP, EXPORT, newer_audit
from tests.support import Alaya, Caller, InProcess, files_holding, kill, until

LEXICAL = {"ALAYA_EMBEDDINGS": "off"}


@pytest.fixture(scope="module")
def restored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("restore")
    alaya = InProcess(Alaya(folder / "home", **LEXICAL))
    try:
        alaya.reply = alaya.run("restore", BACKUP, "--audit", newer_audit(folder))
        yield alaya
    finally:
        alaya.shell("down")


def check_story(owner):
    found = {one["content_preview"]: one for one in owner.recall("refunds approvals")["results"]}
    why = owner("why", object_id=found[story.APPROVED]["object_id"])
    assert [(one["type"], one["actor"], one["reason"]) for one in why["history"]] == [
        ("memory.drafted", "claude-code", None),
        ("memory.activated", "owner", "Finance asked for it"),
    ]
    assert ("claude-code", "used") in [(one["agent"], one["usage"]) for one in why["deliveries"]]
    assert story.LOCK in [one["text"] for one in owner("hook.locks")["locks"]]
    timeouts = owner.texts("request timeout")
    assert (story.NEW in timeouts, story.OLD in timeouts) == (True, False)
    assert story.CHINESE in owner.texts(story.CHINESE)


def test_a_stored_backup_opens_with_its_memories_history_and_head(restored):
    owner = restored.owner("shop")
    check_story(owner)
    verdict = owner("audit.verify", against=restored.reply["head"])
    assert (verdict["findings"], verdict["orphans"]) == ([], 0)
    assert any(one["removed"] for one in owner("people.list")["people"])


def test_what_was_erased_or_revoked_since_the_backup_stays_so(restored):
    owner, held = restored.owner("shop"), gzip.decompress(BACKUP.read_bytes()).decode()
    gone = ("wombat", "quokka", story.ADDRESS + " about outages")
    assert all(one in held for one in gone)
    assert [files_holding(restored.home.path, one) for one in (*gone, "zanzibar")] == [[]] * 4
    assert owner.texts("write about outages")[0].startswith("Write to [")
    assert all(one["text"] for one in owner("review.pending")["items"])
    assert "claude-code" not in [one["name"] for one in owner("token.list")["tokens"]]
    assert owner("feed")["events"]


def test_a_home_that_holds_something_is_refused_and_goes_on(restored):
    before = processes.running(restored.home)
    assert restored.fails("restore", BACKUP)["code"] == "NOT_EMPTY"
    assert processes.running(restored.home) == before


def test_a_stored_export_opens_beside_its_origin_without_what_was_forgotten_there(restored):
    bring = ("import", EXPORT, "--same-people", "--workspace")
    assert restored.run(*bring, "copy")["new_ids"]
    check_story(restored.owner("copy"))
    assert files_holding(restored.home.path / "nats", "wombat") == []
    assert restored.run(*bring, "shop")["imported"] == 0


def test_a_backup_is_private_on_record_and_never_in_anothers_place(restored, tmp_path):
    made = restored.run("backup", file := tmp_path / "new")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert restored.run("restore", file, "--dry-run")["head"] == made["head"]
    copied = [one for one in restored.stores().entries(made["entries"]) if one.kind == "copy"]
    assert [one.actor.name for one in copied] == ["owner"]
    assert "exists already" in restored.fails("backup", file)["message"]
    reviewer = restored.owner().invite("reviewer").token
    assert restored.fails("backup", tmp_path / "no", ALAYA_TOKEN=reviewer)["code"] == "FORBIDDEN"
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.long
def test_a_text_that_goes_or_changes_during_a_backup_brings_the_entries_that_say_so(
    restored, tmp_path
):
    owner, steps = restored.owner(), []
    doomed = owner.remember("The okapi must go")
    owner.remember("Mail goes to desk@example.org")

    def ask(operation, body):
        if operation == "backup.texts" and not steps:
            steps.append(owner("forget", object_id=doomed))
            owner("privacy.set", email="mask")
            owner("privacy.scan")
            owner.remember("Stated meanwhile")
            owner.settle()
        return owner.call(operation, body)

    (file := tmp_path / "backup").write_bytes(b"".join(app.back_up(ask, lambda *_: None, {})))

    assert restored.run("restore", file, "--dry-run")["entries"]
    words = ("okapi", "desk@", "Mail goes", "Stated meanwhile")
    assert [one for one in words if one in file.read_text()] == ["Mail goes", "Stated meanwhile"]


@pytest.mark.long
def test_a_backup_made_during_writes_and_erasures_restores_to_the_same_rows(fresh, tmp_path):
    old, new = fresh("old", **LEXICAL), fresh("new", **LEXICAL)
    old.run("up")
    owner, stop = old.owner("w"), Event()
    agent = owner.invite("agent")
    told = story.tell(owner, agent)
    longlog.fill(old.stores().nats_url, 2000)
    owner.settle()
    doomed = [
        owner.remember(f"Door {number} opens with tulip{number}", distinct=True)
        for number in range(20)
    ]

    def churn():
        for number in count():
            owner.remember(f"Shelf {number} holds box {number}", distinct=True)
            if doomed:
                owner("forget", object_id=doomed.pop())
            if stop.is_set():
                return

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(churn)
        try:
            for number in range(3):
                old.run("backup", file := str(tmp_path / f"busy-{number}"))
                assert old.run("restore", file, "--dry-run")["entries"]
        finally:
            stop.set()
        writing.result()
    owner.settle()
    head = old.run("audit", "verify")["head"]
    rows = old.stores().rows()
    old.run("backup", file := str(tmp_path / "quiet"), "--passphrase", "env:WORD", WORD="w")

    new.run("up")
    (new.home.path / "owner.token").write_text(old.home.owner_token())  # Then nothing is appended.
    assert new.run("restore", file, "--passphrase", "env:WORD", WORD="w")["head"] == head
    new.owner().settle()

    assert new.run("audit", "verify")["head"] == head
    assert new.stores().rows() == rows
    assert Caller(new.home.gateway_url(), agent.token, "w").standing(told.lock) == "locked"


@pytest.mark.long
def test_a_restore_that_is_killed_serves_nothing_and_can_be_run_again(fresh, tmp_path):
    old, new = fresh("old", **LEXICAL), fresh("new", **LEXICAL)
    old.run("up")
    longlog.fill(old.stores().nats_url, 10_000)
    made = old.run("backup", file := str(tmp_path / "backup"))
    old.run("down")
    new.run("up")
    new.run("recall", "anything")
    stores = new.stores()

    restore = new.start("restore", file)
    until(lambda: stores.head() > 1000)
    kill(restore.pid)
    assert stores.head() < made["entries"]
    assert "restore" in new.fails("up")["message"]

    new.run("restore", file)
    assert new.run("audit", "verify", "--against", made["head"])["texts"] == made["texts"]


@pytest.mark.long
def test_rows_that_outlived_their_log_are_not_dropped(fresh):
    alaya = fresh(**LEXICAL)
    alaya.run("up")
    alaya.run("remember", "Only Postgres will know this")
    alaya.run("status", "--wait")
    alaya.run("down")
    (alaya.home.path / "nats").rename(alaya.home.path.with_name("lost"))

    assert "Postgres holds" in alaya.fails("restore", str(BACKUP))["message"]
    assert processes.running(alaya.home) == {}

    (alaya.home.path / "postgres").rename(alaya.home.path.with_name("kept"))
    alaya.run("restore", str(BACKUP))
    check_story(alaya.owner("shop"))


@pytest.mark.long
def test_a_backup_of_a_store_that_has_lost_a_text_fails_and_says_so(fresh, tmp_path):
    alaya = fresh(**LEXICAL)
    alaya.run("up")
    id = alaya.run("remember", "Soon to be lost")["object_id"]
    stores = alaya.stores()
    (text,) = (one for one in stores.stream(bus.TEXT_STREAM) if b"Soon" in one.data)
    stores.on_nats(lambda nc: nc.jetstream().delete_msg(bus.TEXT_STREAM, text.seq))

    assert alaya.fails("backup", str(tmp_path / "backup"))["code"] == "STORE_DAMAGED"
    alaya.run("forget", id)
    assert alaya.run("backup", str(tmp_path / "backup"))["texts"] == 0
