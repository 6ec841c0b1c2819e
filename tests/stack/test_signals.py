from tests.support import signal, turn


def test_a_signal_becomes_a_draft_that_cites_its_turn(owner, agent):
    owner("import", turns=[turn("t7", "From now on we only ship on Tuesdays")], extract=False)
    (said,) = agent.recall("Tuesdays")["results"]
    emitted = signal("Ship only on Tuesdays", evidence_refs=[said["object_id"]])
    id = agent("soul.emit_candidate_signal", **emitted)["signal_id"]
    (item,) = owner("review.pending")["items"]
    assert (item["object_id"], item["dimension"]) == (id, "constraint")
    (result,) = agent.recall("Tuesdays")["results"]  # The turn and the draft take one slot.
    assert (result["standing"], result["source"]["ref"]) == ("draft", "t7")
    opened = agent("soul.open_pointer", object_id=result["evidence_pointers"][0])
    assert opened["content"]["content"] == "From now on we only ship on Tuesdays"


def test_even_a_persons_signal_is_only_a_draft(owner):
    id = owner("soul.emit_candidate_signal", **signal("Ship on Tuesdays"))["signal_id"]
    assert owner.standing(id) == "draft"


def test_a_weak_signal_is_evidence_and_a_weaker_one_is_not_recalled(owner, agent):
    agent("soul.emit_candidate_signal", **signal("Perhaps herons", confidence=0.45))
    agent("soul.emit_candidate_signal", **signal("Hardly herons", confidence=0.1))
    assert agent.texts("herons") == ["Perhaps herons"]
    assert owner("review.pending")["items"] == []
