from datetime import UTC, datetime, timedelta

from tests.support import Caller, refusal


def resolve(agent, id, resolution, **body):
    delivery = agent.recall("cache")["delivery_id"]
    body |= {"target_object_id": id, "delivery_id": delivery, "resolution": resolution}
    return agent("soul.resolve", **body)


def test_confirm_activates_a_draft(owner, agent):
    id = agent.remember("The cache is Redis")
    assert resolve(agent, id, "confirm")["activated_claim_id"] == id
    assert owner("show", object_id=id)["approved_under"] == "solo.delivery"
    assert f"accepted by {agent.name}" in refusal(owner, "review.reject", id=id).message


def test_reject_retires_a_draft_and_only_questions_an_active_memory(owner, agent):
    draft, active = agent.remember("The cache is Redis"), owner.remember("The cache is warm")
    resolve(agent, draft, "reject")
    resolve(agent, active, "reject")
    assert (owner.standing(draft), owner.standing(active)) == ("retired", "active")
    assert [item["kind"] for item in owner("review.pending")["items"]] == ["retraction"]


def test_correct_keeps_the_correction_as_a_superseding_draft(owner, agent):
    id = owner.remember("The cache is Redis")
    draft = resolve(agent, id, "correct", correction="The cache is Valkey")["review_id"]
    assert owner.standing(id) == "active"
    owner("review.accept", id=draft)
    assert agent.texts("cache") == ["The cache is Valkey"]


def test_stale_silences_a_memory_until_it_is_used_again(owner, agent):
    id = owner.remember("The cache is Redis")
    delivery = agent.recall("cache")["delivery_id"]
    resolve(agent, id, "stale")
    owner.settle()
    assert (agent.texts("cache"), owner("show", object_id=id)["presence"]) == ([], "dormant")
    receipt = {"delivery_id": delivery, "usage_state": "used", "used_object_ids": [id]}
    agent("soul.report_context_usage", **receipt)
    owner.settle()
    assert agent.texts("cache") == ["The cache is Redis"]


def test_defer_opens_an_obligation_that_is_not_yet_in_the_queue(owner, agent):
    id = owner.remember("The cache is Redis")
    later = (datetime.now(UTC) + timedelta(days=3)).astimezone().isoformat()
    deferred = resolve(agent, id, "defer", defer_until=later)
    assert deferred["status"] == "deferred"
    assert owner("review.pending")["items"] == []
    assert owner("review.reject", id=deferred["obligation_id"])["standing"] == "retired"


def test_not_relevant_is_only_recorded(owner, agent, stores):
    id, head = owner.remember("The cache is Redis"), stores.head()
    reply = resolve(agent, id, "not_relevant")
    (entry,) = (one for one in stores.entries(head) if one.id == reply["audit_event_id"])
    assert (reply["status"], [e.TYPE for e in entry.events]) == ("noop", ["delivery.resolved"])


def test_only_the_receiver_may_resolve_and_only_what_was_delivered(owner, agent):
    id = agent.remember("The cache is Redis")
    body = {"delivery_id": agent.recall("cache")["delivery_id"], "resolution": "confirm"}
    elsewhere = Caller(agent.url, agent.token, agent.workspace, session="another")
    for other in (owner.invite("agent"), elsewhere):
        assert refusal(other, "soul.resolve", target_object_id=id, **body).code == "NEEDS_CONTEXT"
    undelivered = agent.remember("Something later")
    assert refusal(agent, "soul.resolve", target_object_id=undelivered, **body).status == 400
