from tests.support import refusal, signal


def test_an_agents_turn_becomes_a_task_whose_result_becomes_a_draft(owner, agent):
    said = "Please always write commit messages in the imperative."
    for _ in range(2):
        agent.recall("commit style", recent_turn=said)
    (task,) = agent("garden.list_pending_tasks", role="host_worker")["tasks"]
    named = {"task_id": task["task_id"]}
    result = {"candidate_signals": [signal("Commit messages are in the imperative")]}
    finish = {**named, "status": "completed", "result_envelope": result}
    assert refusal(agent, "garden.complete_task", **finish).code == "NEEDS_CONTEXT"

    claimed = agent("garden.claim_task", **named)
    assert claimed["payload"]["turn_digest"]["last_messages"][0]["content_excerpt"] == said
    assert owner.invite("agent")("garden.claim_task", **named)["status"] == "already_claimed"
    assert agent("garden.list_pending_tasks")["tasks"] == []

    assert agent("garden.complete_task", **finish)["events_appended"] == 2
    assert agent("garden.complete_task", **finish)["events_appended"] == 0
    assert refusal(agent, "garden.complete_task", **named, status="failed").status == 409
    (item,) = owner("review.pending")["items"]
    shown = owner("show", object_id=item["id"])
    assert (shown["origin"], shown["evidence"]) == ("transcript", [task["task_id"]])


def test_a_task_is_its_own_persons(owner, agent):
    agent.recall("x", recent_turn="A private remark that is long enough to be mined.")
    (task,) = agent("garden.list_pending_tasks")["tasks"]
    stranger = owner.invite("agent", "stranger")
    assert stranger("garden.list_pending_tasks")["tasks"] == []
    assert refusal(stranger, "garden.claim_task", task_id=task["task_id"]).status == 404
