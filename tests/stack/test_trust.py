import pytest

from tests.support import Caller, refusal


def order(caller):
    return [one["object_id"] for one in caller.recall("heron")["results"]]


def test_feedback_moves_confidence_and_rank(owner):
    owner.remember("Ash heron"), owner.remember("Elm heron")
    owner.settle()
    first, second = order(owner)
    noted = owner("feedback", object_id=first[:8], verdict="harmful", reason="It misled")
    assert noted["belief"] == pytest.approx({"alpha": 3.6, "beta": 2.4})
    assert owner("show", object_id=first)["confidence"] == noted["confidence"] == pytest.approx(0.6)
    assert order(owner) == [second, first]
    assert owner("feedback", object_id=second, verdict="used")["confidence"] == pytest.approx(0.92)


def test_a_lock_resists_feedback(owner):
    lock = owner("lock", text="Never feed the heron")["object_id"]
    owner.settle()
    before = owner.recall("heron")["results"][0]["relevance_score"]
    for _ in range(4):
        noted = owner("feedback", object_id=lock, verdict="harmful")
    assert (noted["effect"], noted["confidence"]) == ("locked", pytest.approx(0.9))
    assert owner.recall("heron")["results"][0]["relevance_score"] == pytest.approx(before, abs=1e-4)
    assert owner("trust")["harmful"] == 4


def test_one_agent_cannot_end_an_injection_and_three_reports_do(owner, agent):
    id = owner.remember("The heron nests in April")
    sessions = [Caller(agent.url, agent.token, agent.workspace, session=name) for name in "abc"]
    effects = [one("feedback", object_id=id, verdict="harmful")["effect"] for one in sessions]
    assert effects == ["counted", "repeated", "repeated"]
    assert "(reported as harmful)" in agent("context", prompt="heron nests")["block"]
    for _ in range(2):
        owner("feedback", object_id=id, verdict="harmful")
    reply = agent("context", prompt="heron nests", why_not=id)
    assert (reply["block"], "harmful" in reply["left_out"]["reason"]) == ("", True)
    assert order(agent) == [id]


def test_feedback_on_what_is_retired_or_hidden_is_refused(owner, agent):
    wrong, private = owner.remember("Wrong"), owner.remember("Mine", sensitivity="private")
    owner("retract", object_id=wrong)
    assert refusal(agent, "feedback", object_id=wrong, verdict="used").code == "RETIRED"
    assert refusal(agent, "feedback", object_id=private, verdict="used").status == 404


def test_the_summary_counts_delivered_against_used_and_shows_nothing_hidden(alaya, owner, agent):
    lock = owner("lock", text="Never feed the heron")["object_id"]
    note = owner.remember("The heron nests in April")
    bo = owner.invite("reviewer", person="bo")
    bo.remember("My private heron", scope="personal")
    bo.recall("heron")
    agent.recall("heron")
    receipt = {"delivery_id": agent.recall("heron")["delivery_id"], "used_object_ids": [note]}
    agent("soul.report_context_usage", usage_state="used", **receipt)
    agent("feedback", object_id=lock, verdict="harmful")

    summary = owner("trust")

    counts = ("delivered", "used", "harmful")
    memories = [(one["object_id"], *map(one.get, counts)) for one in summary["memories"]]
    assert memories == [(lock, 3, 0, 1), (note, 3, 1, 0)]
    agents = [
        (one["agent"], one["deliveries"], one["receipts"], *map(one.get, counts))
        for one in summary["agents"]
    ]
    assert agents == [(agent.name, 2, 1, 4, 1, 1), (bo.name, 1, 0, 2, 0, 0)]
    assert owner("trust", since="2999-01-01")["agents"] == []
    assert "6 delivered, 1 used" in alaya.shell("trust", "--workspace", owner.workspace).stdout


def test_misses_are_summed_up_and_their_log_holds_no_words(alaya, owner, stores):
    head = owner.settle()["head"]
    owner.recall("zeugma")
    owner.remember("The heron nests in April")
    owner.settle()
    for query in ("heron", "zeugma", "zeugma syllepsis", ""):
        owner.recall(query)
    owner("context", prompt="zeugma")

    summary = alaya.run("recall-misses", "--workspace", owner.workspace)

    assert (summary["enabled"], summary["recalls"], summary["misses"]) == (True, 6, 5)
    assert {(one["via"], one["reason"]): one["count"] for one in summary["groups"]} == {
        ("recall", "no_match"): 2,
        ("recall", "empty_workspace"): 1,
        ("recall", "no_words"): 1,
        ("context", "no_match"): 1,
    }
    logged = [entry for entry in stores.entries(head) if entry.service == "recall"]
    assert not any(entry.texts or b"zeugma" in entry.encode() for entry in logged)
    assert "5 of 6 recalls" in alaya.shell("recall-misses", "--workspace", owner.workspace).stdout
