"""`as_of`, and memories that hold only for a while."""

import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from alaya.errors import Invalid, NotFound, Refused
from tests.support import refusal, turn, unique, until, variants

SUBJECTS = ("retry limit", "vault port", "cache size", "pool width", "batch length", "queue depth")
WITHOUT = ["meaning", "currency"]  # Embeddings come when they come, and twins would share a slot.


def now():
    return datetime.now(UTC).isoformat()


class History:
    """Random things happen. Each text has the word that the query asks for."""

    def __init__(self, owner, seed):
        self.owner, self.dice = owner, random.Random(seed)
        self.agents = [owner.invite("agent") for _ in range(2)]
        self.known = []

    def text(self):
        return f"The widget {self.dice.choice(SUBJECTS)} is {self.dice.randrange(10**6)}"

    def move(self):
        owner, dice = self.owner, self.dice
        agent, id = dice.choice(self.agents), dice.choice(self.known[-6:] or ["0" * 32])
        waiting = owner("review.pending")["items"] or [{"id": "0" * 32}]
        change = {"target_object_id": id, "proposed_changes": {"content": self.text()}}
        said = turn(dice.random(), self.text(), role="assistant")
        caller, name, body = dice.choice(
            [
                *[(owner, "remember", {"text": self.text()})] * 2,
                *[(agent, "remember", {"text": self.text()})] * 3,
                *[(owner, "review.accept", {"id": dice.choice(waiting)["id"]})] * 3,
                (owner, "review.reject", {"id": dice.choice(waiting)["id"]}),
                (agent, "import", {"turns": [said], "extract": False}),
                (agent, "soul.propose_memory_update", {**change, "reason": "New"}),
                (agent, "feedback", {"object_id": id, "verdict": "used"}),
                (dice.choice((owner, agent)), "supersede", {"object_id": id, "text": self.text()}),
                *((owner, verb, {"object_id": id}) for verb in ("lock", "unlock", "retract")),
                *[(owner, "revert", {"id": id})] * 2,
                *(
                    (owner, verb, {"agent": agent.name})
                    for verb in ("quarantine", "quarantine.lift")
                ),
            ]
        )
        with suppress(Invalid, NotFound, Refused):
            self.known += filter(None, [caller(name, **body).get("object_id")])

    def answer(self, **when):
        reply = self.owner.recall(
            "widget", max_results=200, max_tokens=10**5, without=WITHOUT, **when
        )
        found = {
            one["object_id"]: (
                one["standing"],
                one["content_preview"],
                [
                    w["target_object_id"]
                    for w in one["staged_warnings"]
                    if "conflicts" in w["summary"]
                ],
            )
            for one in reply["results"]
        }
        return found, {one["object_id"] for one in reply["active_constraints"]}


@pytest.mark.parametrize("seed", variants(range(3), usual=[0]))
def test_as_of_returns_what_was_recallable_then_less_what_has_been_erased(owner, seed):
    history, answers = History(owner, seed), {}
    for _ in range(12):
        for _ in range(4):
            history.move()
        answers[now()] = history.answer()
    seen = sorted({id for found, _ in answers.values() for id in found})
    for id in history.dice.sample(seen, 2):
        owner("forget", object_id=id)
    erased = {id for id in seen if owner("show", object_id=id)["text"] is None}

    assert len({str(one) for one in answers.values()}) > 8
    for time, (found, rules) in answers.items():
        past, past_rules = history.answer(as_of=time)
        assert {id: one[:2] for id, one in past.items()} == {
            id: one[:2] for id, one in found.items() if id not in erased
        }
        assert {id: set(one[2]) - erased for id, one in past.items()} == {
            id: set(found[id][2]) - erased for id in past
        }
        assert past_rules == rules - erased


def test_the_past_is_ranked_as_it_was_and_says_what_has_become_of_it(owner, agent):
    ids = [owner.remember(f"The {subject} is set by the platform team") for subject in SUBJECTS]
    owner.settle()
    then, time = agent.recall("who sets the port of the vault?"), now()
    owner("retract", object_id=ids[1])
    owner("feedback", object_id=ids[2], verdict="used")
    owner("import", turns=[turn(1, "The vault has a port", time="2020-01-01")])

    past = agent.recall("who sets the port of the vault?", as_of=time)

    scores = [
        {o["object_id"]: o["relevance_score"] for o in one["results"]} for one in (past, then)
    ]
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)
    assert "Since then it was retracted" in past["results"][0]["staged_warnings"][0]["summary"]
    assert [one["object_id"] for one in past["corrections"]] == [ids[1]]
    assert ids[1] not in str(owner.recall("vault port")["results"])
    assert owner.recall("vault", as_of="2021-01-01")["results"] == []


def test_the_past_is_read_with_todays_permissions(owner, agent):
    stranger = owner.invite("agent", unique("bob"))
    owner("review.accept", id=(id := agent.remember("The vault port is 8200")))
    time = now()
    owner("revert", id=id)
    assert len(stranger.texts("vault", as_of=time)) == 1
    owner("policy.set", preset="team")
    assert stranger.texts("vault", as_of=time) == []


def test_a_memory_is_recalled_only_for_the_time_that_it_holds(owner):
    said = [
        owner("remember", text="The vault port is 7000", valid_until="2024-12-31"),
        owner("remember", text="The vault port is 8200", valid_until="2998-12-31"),
        owner("remember", text="The vault port is 9000", valid_from="2999-01-01"),
    ]

    assert [one["conflicts_with"] for one in said] == [[], [], []]
    assert owner.texts("vault port") == ["The vault port is 8200"]
    assert owner.texts("vault port", valid_at="2999-06-01") == ["The vault port is 9000"]
    assert "The vault port is 7000" in owner.texts("vault port", valid_at="2024-06-01")
    left_out = owner.recall("vault port", why_not=said[0]["object_id"])["left_out"]
    assert "only until 2024-12-31" in left_out["reason"]
    again = owner("remember", text="The vault port is 7000")
    assert set(again["conflicts_with"]) == {one["object_id"] for one in said[1:]}
    dispute = next(
        one for one in owner("review.pending")["items"] if one["other_id"] == said[2]["object_id"]
    )
    assert (
        refusal(owner, "review.settle", id=dispute["id"], keep=dispute["other_id"]).code
        == "NOT_IN_FORCE"
    )
    backwards = {"valid_from": "2030-01-01", "valid_until": "2029-01-01"}
    assert refusal(owner, "remember", text="Never", **backwards).status == 400


def test_a_lock_ends_by_itself(owner, agent):
    end = datetime.now(UTC) + timedelta(seconds=2)
    id = owner("lock", text="No deploys today", valid_until=end.isoformat())["object_id"]

    until(lambda: owner.standing(id) == "active")

    assert agent("context", prompt="May I deploy today?", session="s")["block"] == ""
    assert agent("rules.list")["rules"] == []
    locked, unlocked = owner("why", object_id=id)["history"][-2:]
    assert (unlocked["type"], unlocked["rule"]) == ("memory.unlocked", "validity")
    (rule,) = agent.recall("hello", as_of=locked["time"])["active_constraints"]
    assert rule["holds"].startswith("until ")
    assert [one["how"] for one in owner("diff", since=locked["time"])["removed"]] == ["ended"]
