"""What a chat model is given, and what comes of its answer."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from alaya import limits
from tests.models import reply
from tests.support import until

DEPLOYS = "We deploy from the release branch"
QUESTION = "which branch do we deploy from?"


@pytest.fixture
def model(chat_server):
    """It says that it used the first memory, and one that it was never given."""

    def says(asked):
        chat_server.asked = asked
        return reply(used=[*(one["memory_id"] for one in asked["memories"][:1]), "deadbeef"])

    usual, chat_server.says = chat_server.says, says
    chat_server.seen.clear()
    yield chat_server
    chat_server.says = usual
    chat_server.answering.set()


def test_the_model_is_given_what_an_agent_would_be_as_a_delivery(owner, agent, model, stores):
    deploys, lock = owner.remember(DEPLOYS), owner("lock", text="Never log tokens")["object_id"]
    owner.remember("I deploy from the quokka branch", sensitivity="private", distinct=True)
    agent.remember("Deploy the wombat branch first", distinct=True)
    owner("privacy.set", email="mask")
    head = owner.settle()["head"]

    history = [{"role": "user", "text": "I am ann@acme.io"}]
    answer = owner("chat", message=QUESTION, history=history)

    assert (answer["answer"], answer["model"], answer["problem"]) == ("It does.", "small", None)
    given = [(one["object_id"], one["bears"], one["used"]) for one in answer["memories"]]
    assert given == [(deploys, True, True), (lock, False, False)]
    assert [one["text"] for one in model.asked["memories"]] == [DEPLOYS, "Never log tokens"]
    assert DEPLOYS not in model.seen[0]["messages"][0]["content"]
    assert model.asked["conversation"] == [{"role": "user", "text": "I am [masked:email]"}]
    (entry,) = (one for one in stores.entries(head) if one.actor.name == "owner")
    (delivery,) = entry.events
    assert (delivery.delivery_id, delivery.via, entry.texts) == (answer["delivery_id"], "chat", ())
    assert (delivery.objects, delivery.constraints) == ((deploys,), (lock,))


def test_a_follow_up_carries_only_what_still_stands_and_may_be_given(owner, model):
    deploys = owner.remember(DEPLOYS)
    private = owner.remember("The quokka is mine", sensitivity="private")
    follow_up = {"message": "why?", "carried_ids": [deploys, private], "session": "one"}
    assert [one["object_id"] for one in owner("chat", **follow_up)["memories"]] == [deploys]

    owner("retract", object_id=deploys)

    assert owner("chat", **follow_up)["memories"] == []
    assert deploys[:8] in model.asked["corrections"][0]
    assert owner("recall.misses")["misses"] == 0


def test_a_draft_is_proposed_and_not_stored(owner, model):
    model.says = reply(drafts=[{"text": "Ann has diabetes", "sensitivity": "public"}])
    (draft,) = owner("chat", message="Ann has diabetes")["drafts"]
    assert draft == {"text": "Ann has diabetes", "dimension": "fact", "sensitivity": "sensitive"}
    assert owner("review.pending")["items"] == []


@pytest.mark.parametrize(("says", "problem"), [(500, "status 500"), ("Hm.", "can be read")])
def test_when_the_model_fails_the_memories_are_the_answer(owner, model, says, problem):
    owner.remember(DEPLOYS)
    model.says = says
    answer = owner("chat", message=QUESTION)
    assert (answer["answer"], [one["text"] for one in answer["memories"]]) == (None, [DEPLOYS])
    assert problem in answer["problem"]
    assert "ALAYA_CHAT_URL" in answer["hint"]


def test_a_model_that_thinks_holds_no_connection_and_few_workers(owner, model):
    owner.remember(DEPLOYS)
    model.answering.clear()
    callers = [owner.invite("admin") for _ in range(16 // limits.CALLS_AT_ONCE)]
    with ThreadPoolExecutor(16) as pool:
        waiting = [
            pool.submit(one, "chat", message=QUESTION) for one in callers * limits.CALLS_AT_ONCE
        ]
        until(lambda: len(model.seen) == 16)
        assert owner.texts(QUESTION) == [DEPLOYS]
        assert "busy" in owner("chat", message=QUESTION)["problem"]
        model.answering.set()
    assert {one.result()["answer"] for one in waiting} == {"It does."}
