"""Where words go, and that they can be taken back."""

import asyncio
from datetime import UTC, datetime, timedelta

from alaya.runtime import texts
from alaya.runtime.jetstream import bus
from alaya.runtime.service import Service
from alaya.settings import Settings
from alaya_maintenance import jobs
from alaya_maintenance.projection import PROJECTION
from tests.support import signal, turn, unique


def stored(stores, stream, after):
    return b"".join(
        one.subject.encode() + one.data for one in stores.stream(stream, after)
    ).decode()


def by_every_route(owner, agent, words):
    """Say the words in each way that there is, about one memory."""
    id = owner.remember(f"Note {words}")
    other = owner.remember("An unrelated memory")
    agent("soul.emit_candidate_signal", **signal(f"Note {words}", domain_tags=[words]))
    change = {"content": f"Note that {words}"}
    update = agent(
        "soul.propose_memory_update", target_object_id=id, proposed_changes=change, reason=words
    )
    owner("review.accept", id=update["proposal_id"], reason=words)
    ends = {"source_memory_id": other, "target_memory_id": id}
    agent("soul.propose_edge", edge_type="recalls", reason=words, **ends)
    agent("soul.apply_override", target_object=id, correction=words)
    given = {
        "delivery_id": agent.recall(f"Note to recall: {words}")["delivery_id"],
        "reason": words,
    }
    agent("soul.resolve", target_object_id=id, resolution="not_relevant", **given)
    agent("soul.report_context_usage", usage_state="used", used_object_ids=[id], **given)
    owner("retract", object_id=id, reason=words)
    return id


def test_words_never_enter_the_log_and_forget_removes_them_everywhere_else(alaya, stores):
    marker = unique("marker")
    owner = alaya.owner(unique("workspace"))
    agent = owner.invite("agent")
    log_start, text_start = stores.head(), stores.head(bus.TEXT_STREAM)
    id = by_every_route(owner, agent, marker)
    owner("import", turns=[turn(marker, marker, session=marker, speaker=marker)])
    (said,) = owner.recall(marker)["results"][:1]
    owner.settle()
    assert marker in stored(stores, bus.TEXT_STREAM, text_start)
    assert marker in str(stores.rows())

    for object_id in (id, said["object_id"]):
        owner("forget", object_id=object_id)
        shown = owner("show", object_id=object_id)
        assert (shown["text"], shown["presence"]) == (None, "erased")
    assert marker not in str(owner.recall(marker))
    owner.settle()

    log = stored(stores, bus.LOG_STREAM, log_start)
    assert "object.erased" in log
    assert marker not in log
    assert owner.workspace not in log
    assert marker not in stored(stores, bus.TEXT_STREAM, text_start)
    assert marker not in str(stores.rows(caches=True))
    assert owner.texts("unrelated") == ["An unrelated memory"]
    assert owner("import", turns=[turn(marker, marker, session=marker)])["imported"] == 0


def test_a_secret_is_masked_before_its_first_write(owner, agent, stores):
    secret = "ghp_" + unique("A1") * 3
    start = stores.head(bus.TEXT_STREAM)
    by_every_route(owner, agent, f"use {secret}")
    owner("import", turns=[turn(1, f"postgres://app:{secret[4:]}@db/prod")])
    agent("soul.emit_candidate_signal", **signal("x " * 240 + secret))  # Cut at 500 characters.
    agent.recall("x", recent_turn="x " * 390 + secret)  # Cut at 800.
    assert owner("remember", text=f"The token is {secret}")["masked"] == ["credential"]
    owner.settle()
    words = stored(stores, bus.TEXT_STREAM, start)
    assert "use [masked:credential]" in words
    assert secret[4:14] not in words + str(stores.rows())


def test_the_sweep_erases_a_text_that_no_entry_points_to_and_no_other(alaya, owner, stores):
    start = stores.head(bus.TEXT_STREAM)
    owner.remember("A text with an entry")
    orphan = texts.prepare({"text": "A text whose entry never came"})

    async def sweep(minutes_later):
        service = Service(Settings(alaya.env), PROJECTION, {})
        async with service.connected():
            if not minutes_later:
                await service.texts.store([orphan])
            await jobs.sweep(service, datetime.now(UTC) + timedelta(minutes=minutes_later))

    asyncio.run(sweep(0))
    assert "never came" in stored(stores, bus.TEXT_STREAM, start)
    asyncio.run(sweep(11))
    left = stored(stores, bus.TEXT_STREAM, start)
    assert ("with an entry" in left, "never came" in left) == (True, False)


def test_a_turns_id_cannot_tell_one_masked_password_from_another(owner):
    turns = [turn(1, f"db password={guess}") for guess in ("hunter22", "hunter23")]
    assert owner("import", turns=turns)["imported"] == 1


def test_the_excerpt_of_a_receipt_goes_with_anything_that_was_delivered(owner, agent):
    id = owner("lock", text="The heron nests behind the boiler")["object_id"]
    digest = {
        "last_messages": [{"role": "assistant", "content_excerpt": "It nests behind the boiler."}]
    }
    receipt = {"delivery_id": agent.recall("zzz")["delivery_id"], "usage_state": "used"}
    agent("soul.report_context_usage", turn_index=1, turn_digest=digest, **receipt)
    assert len(agent("garden.list_pending_tasks")["tasks"]) == 1
    owner("forget", object_id=id)
    assert agent("garden.list_pending_tasks")["tasks"] == []
