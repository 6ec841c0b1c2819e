"""What recall says beside a memory: its disputes, its origin, and who stands behind it."""

from tests.support import refusal, signal, turn

OLD, NEW = "The request timeout is 30 seconds", "The request timeout is 5 seconds"
ASKED = "what is the request timeout?"


def conflicts(memory):
    warnings = (one for one in memory["staged_warnings"] if one["kind"] == "contradiction_pending")
    return {one["target_object_id"]: one["severity"] for one in warnings}


def warned(caller, query=ASKED):
    return [(one["object_id"], conflicts(one)) for one in caller.recall(query)["results"]]


def test_both_sides_of_a_dispute_are_given_and_marked_until_it_is_decided(owner, agent):
    first, second = owner.remember(OLD), owner.remember("Slow clients get all the time they need")
    owner("contradict", object_id=first, other_id=second)

    assert dict(warned(agent)) == {first: {second: "warning"}, second: {first: "warning"}}
    assert owner("show", object_id=first)["conflicts_with"] == [second]
    given = agent("context", prompt=ASKED, session="a")
    assert given["object_ids"] == [first, second]
    assert f"(disputed by {second[:8]}) {OLD}" in given["block"]
    assert agent("context", prompt=ASKED, session="a")["block"] == ""
    assert agent("context", prompt=ASKED, max_memories=1)["object_ids"] == [first]
    assert agent("hook.briefing", session="b")["object_ids"] == []

    owner("retract", object_id=second)
    assert warned(agent) == [(first, {})]


def test_a_lock_leads_and_blocks_and_an_agents_draft_shakes_nothing_in_the_block(owner, agent):
    lock, draft = owner("lock", text=OLD)["object_id"], agent.remember(NEW)
    assert warned(agent, "5 seconds") == [(lock, {draft: "warning"}), (draft, {lock: "blocking"})]
    assert conflicts(agent.recall("x")["active_constraints"][0]) == {draft: "warning"}
    assert f"] {OLD}" in agent("context", prompt=ASKED)["block"]


def test_under_team_another_persons_draft_leaves_no_trace_for_an_agent(owner, agent):
    old = owner.remember(OLD)
    owner("policy.set", preset="team")
    owner.settle()

    def view():
        (result,) = agent.recall(ASKED)["results"]
        scores = {name: round(part, 4) for name, part in result.pop("score_factors").items()}
        block = agent("context", prompt=ASKED)["block"]
        return result | {"relevance_score": scores}, block, agent("show", object_id=old)

    before = view()
    draft = owner.invite("agent", person="bo").remember(NEW)
    assert view() == before
    assert owner("show", object_id=old)["conflicts_with"] == [draft]


def test_a_guess_is_never_given_unasked_until_it_is_promoted(owner, agent):
    guess = owner.remember(OLD, origin="speculative", dimension="constraint")
    reply = agent.recall(ASKED)
    assert [one["kind"] for one in reply["results"][0]["staged_warnings"]] == ["low_confidence"]
    assert reply["active_constraints"] == []
    assert "speculative" in agent("context", prompt=ASKED, why_not=guess)["left_out"]["reason"]
    assert agent("hook.briefing", session="a")["object_ids"] == []

    owner("promote", object_id=guess)
    assert agent.recall(ASKED)["results"][0]["origin"] == "validated"
    assert agent("context", prompt=ASKED)["object_ids"] == [guess]


def test_sources_and_people_are_counted(owner, agent):
    said = owner.remember(OLD)
    for caller in (agent, agent, owner.invite("agent", person="bo")):
        caller.remember(OLD)
    for memory in (owner("show", object_id=said), *owner.recall(ASKED)["results"]):
        assert (memory["sources"], memory["people"]) == (3, 2)


def test_another_persons_turn_is_counted_and_never_named(owner, agent):
    owner("import", turns=[turn(1, "An aside about birches")])
    aside = owner.recall("birches")["results"][0]["object_id"]
    agent("soul.emit_candidate_signal", **signal(OLD, evidence_refs=[aside[:8], "docs/http.md"]))
    memory = owner.recall(ASKED, dimension="constraint")["results"][0]["object_id"]
    assert owner("show", object_id=memory)["evidence"] == [aside[:8], "docs/http.md"]

    other = owner.invite("reviewer", person="bo")
    shown = other("show", object_id=memory)
    assert (shown["evidence"], shown["hidden_evidence"]) == (["docs/http.md"], 1)
    assert aside[:8] not in str([other.recall(ASKED), other("soul.open_pointer", object_id=memory)])


def test_the_start_of_an_id_finds_nobody_elses_delivery(owner, agent):
    start = owner.recall("x")["delivery_id"][:8]
    receipt = {"delivery_id": start, "usage_state": "skipped"}
    assert refusal(agent, "soul.report_context_usage", **receipt).status == 404


def test_a_read_only_token_offers_no_excerpt(owner, agent):
    owner.invite("agent", read_only=True).recall("From now on we always deploy from a tag")
    owner.settle()
    assert agent("garden.list_pending_tasks")["tasks"] == []
