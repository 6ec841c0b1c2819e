"""Where a model's judgement comes in: an agent's on a hard pair, and the triage model's."""

# Whether these can both hold depends on what the team means by them, which no wording tells.
HARD = ("Releases go out on Tuesdays", "Releases go out when the changelog is ready")


def judge(agent, task, edge_type, confidence=0.9, **changes):
    """Claims a pair's task, and completes it."""
    payload = agent("garden.claim_task", task_id=task["task_id"])["payload"] or task["payload"]
    verdict = {
        "source_object_id": payload["source_memory"]["object_id"],
        "neighbor_object_id": payload["neighbor_memory"]["object_id"],
        "edge_type": edge_type,
        "confidence": confidence,
        "rationale": "I read both.",
        **changes,
    }
    result = {"status": "completed", "result_envelope": {"edge_verdict": verdict}}
    return agent("garden.complete_task", task_id=task["task_id"], **result)


def live(owner):
    owner = type(owner)(owner.url, owner.token, f"{owner.workspace}-judging")
    agent = owner.invite("agent")
    for text in HARD:
        owner.remember(text)
    for task in agent("garden.list_pending_tasks")["tasks"]:
        judge(agent, task, "contradicts")
    for floor, text in ((0.8, "Invoices are numbered by year"), (1, "The logo is an SVG file")):
        owner("policy.set", triage_floor=floor)
        agent.remember(text)
        owner.settle()
