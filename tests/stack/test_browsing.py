"""Listing memories, sessions and use over time, and previewing a prompt."""


def texts(owner, **filters):
    return [one["text"] for one in owner("memories", **filters)["memories"]]


def test_memories_are_listed_newest_first_in_pages_and_by_filters(alaya, owner, agent):
    said = ["Coverage is 100% of lines", "Use snake_case names", "The cache lives in Redis"]
    ids = [owner.remember(said[0]), owner.remember(said[1], dimension="preference")]
    ids.append(agent.remember(said[2]))
    owner("retract", object_id=owner.remember("Search uses the replica"))
    first = owner("memories", limit=2)
    rest = owner("memories", limit=2, after=first["next"])
    assert [one["object_id"] for one in first["memories"] + rest["memories"]] == ids[::-1]
    assert rest["next"] is None
    assert texts(owner, words="%") == texts(owner, words="LINES coverage") == said[:1]
    assert texts(owner, words="_") == texts(owner, dimension="preference") == said[1:2]
    assert texts(owner, standing="draft") == texts(owner, author=agent.name) == said[2:]
    assert texts(owner, standing="retired") == ["Search uses the replica"]
    assert texts(owner, until="yesterday") == []
    assert said[2] in alaya.shell("memories", "--workspace", owner.workspace).stdout


def test_a_preview_is_what_an_agent_is_given_and_records_nothing(owner, agent, stores):
    owner("lock", text="Never push to main")
    id = owner.remember("The payment client retries a failed charge 3 times")
    private = owner.remember("The payment client retries worry me", sensitivity="private")
    draft = agent.remember("The payment client logs each of its retries")
    prompt, head = "How do the payment client retries work?", owner.settle()["head"]
    unasked, asked = (
        owner("recall.preview", prompt=prompt, via=via) for via in ("context", "recall")
    )
    assert stores.head() == head

    assert unasked["block"] == agent("context", prompt=prompt, session="new")["block"] != ""
    reasons = {one["object_id"]: one["reason"] for one in unasked["left_out"]}
    assert (reasons[private], "it is draft" in reasons[draft]) == ("It is private.", True)
    results = {one["object_id"]: one["relevance_score"] for one in agent.recall(prompt)["results"]}
    given = [(one["object_id"], one["relevance_score"]) for one in asked["given"]]
    assert [id for id, _ in given[: len(results)]] == list(results) and {id, draft} <= set(results)
    assert all(abs(score - results[id]) < 0.01 for id, score in given[: len(results)])

    then = owner("feed", limit=1)["events"][0]["time"]
    owner("retract", object_id=id)
    assert owner("recall.preview", prompt=prompt, as_of=then)["block"] == unasked["block"]
    now = owner("recall.preview", prompt=prompt, why_not=id)
    assert now["left_out"][0]["reason"] == "It was retracted."


def test_sessions_and_use_over_time_add_up(owner, agent):
    id = owner.remember("The retry limit is 3")
    for session in ("one", "two", "two"):
        agent.session = session
        delivery = agent.recall("retry limit")["delivery_id"]
    agent(
        "soul.report_context_usage", delivery_id=delivery, usage_state="used", used_object_ids=[id]
    )
    sessions = owner("sessions", agent=agent.name)["sessions"]
    assert [one["deliveries"] for one in sessions] == [2, 1]
    assert len(owner("session", session=sessions[0]["session"])["deliveries"]) == 2
    periods = owner("trust", over_time=True)["periods"]
    assert [sum(one[key] for one in periods) for key in ("delivered", "used")] == [3, 1]


def test_the_feed_pages_backwards(owner):
    for text in ("Invoices go out monthly", "The cache lives in Redis"):
        owner.remember(text)
    events = owner("feed")["events"]
    assert owner("feed", before=events[-1]["id"], limit=2)["events"] == events[-3:-1]
