"""Capturing, stating, recalling and forgetting."""

from datetime import UTC, datetime, timedelta

from tests.support import signal, turn


def live(owner):
    agent = owner.invite("agent", only=owner.workspace)
    owner("policy.set", preset="solo")
    owner("import", turns=[turn(1, "The staging host is called birch."), turn(2, "Thanks.")])
    old = owner.remember("The retry limit is 3")
    new = owner("supersede", object_id=old, text="The retry limit is 5")["object_id"]
    rule = owner("lock", text="Never force-push to main")["object_id"]
    owner("unlock", object_id=rule)
    owner("lock", object_id=rule)
    draft = agent.remember("Logs are kept for thirty days")
    owner("review.accept", id=draft, reason="Checked with operations")
    agent("soul.emit_candidate_signal", **signal("Logs are kept for thirty days"))
    agent("soul.emit_candidate_signal", **signal("Tests need a database", contradicts_refs=[new]))
    change = {"content": "Logs are kept for sixty days", "domain_tags": ["logs"]}
    update = agent(
        "soul.propose_memory_update", target_object_id=draft, proposed_changes=change, reason="New"
    )
    owner("review.accept", id=update["proposal_id"])
    edge = agent(
        "soul.propose_edge", source_memory_id=new, target_memory_id=rule, edge_type="supports"
    )
    owner("review.accept", id=edge["proposal_id"])
    delivery = agent.recall("what is the retry limit, and how long are logs kept?")["delivery_id"]
    given = {"delivery_id": delivery}
    agent("soul.resolve", target_object_id=draft, resolution="stale", **given)
    later = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    agent("soul.resolve", target_object_id=new, resolution="defer", defer_until=later, **given)
    agent("soul.report_context_usage", usage_state="used", used_object_ids=[new], **given)
    agent("feedback", object_id=new, verdict="harmful", reason="Too many for the mail server")
    agent("context", prompt="hello", session="monday")
    agent("soul.apply_override", target_object=new, correction="The retry limit is 1 today")
    (task,) = agent("garden.list_pending_tasks")["tasks"]
    agent("garden.claim_task", task_id=task["task_id"])
    result = {"candidate_signals": [signal("Retries matter to this user")], "notes": "One found"}
    agent(
        "garden.complete_task", task_id=task["task_id"], status="completed", result_envelope=result
    )
    said = [turn(1, "Rename the helper, please."), turn(2, "Edited a.py", role="tool")]
    agent("hook.capture", turns=[{**one, "session": "live"} for one in said])
    agent("continuity.catch_up")
    agent("continuity.prune")
    agent("hook.briefing", session="monday", afresh=True)
    owner("import", turns=[turn(number, "Thanks.", session="long") for number in range(201)])
    note = {"id": "m1", "source": "mem0", "text": "Likes short commit messages"}
    owner("undo", import_id=owner("import", memories=[note])["import_id"])
    owner("retract", object_id=owner.remember("Fridays are for deploys"), reason="A joke")
    owner("forget", object_id=owner.remember("The door code is on the wall"), reason="Careless")
    owner("token.revoke", name=agent.name)
