"""`why`, `impact`, `delivery`, `session`, `diff` and `feed`."""

from datetime import UTC, datetime

from tests.support import kill, refusal, signal, turn, unique


def now():
    return datetime.now(UTC).isoformat()


def use(agent, query, id):
    given = agent.recall(query)["delivery_id"]
    agent("soul.report_context_usage", delivery_id=given, usage_state="used", used_object_ids=[id])
    return given


def test_why_tells_the_story_from_the_turn_to_its_use(owner, agent):
    reader, idler = owner.invite("agent"), owner.invite("agent")
    agent("hook.capture", turns=[turn(7, "From now on, always use pnpm.", role="user")])
    (item,) = owner("review.pending")["items"]
    owner("review.accept", id=(id := item["object_id"]), reason="As agreed")
    use(reader, "pnpm", id)
    idler("context", prompt="Should I use pnpm?", session="s")
    other = owner.remember("The lockfile belongs to npm")
    dispute = agent("contradict", object_id=id, other_id=other)["review_id"]
    owner("review.settle", id=dispute, keep="both")
    new = owner("supersede", object_id=id, text="Use bun for everything")["object_id"]

    story = owner("why", object_id=id[:8])

    assert [(one["type"], one["actor"]) for one in story["history"]] == [
        *((kind, agent.name) for kind in ("turn.captured", "signal.emitted", "memory.drafted")),
        ("memory.activated", "owner"),
        ("item.opened", agent.name),
        *((kind, "owner") for kind in ("item.decided", "edge.added")),
        *((kind, "owner") for kind in ("memory.drafted", "memory.retired")),
    ]
    assert "heuristics" in story["history"][1]["sentence"]
    assert (story["history"][3]["rule"], story["history"][3]["reason"]) == ("review", "As agreed")
    assert story["history"][-1]["other_id"] == new
    assert [(one["speaker"], one["ref"]) for one in story["evidence"]] == [("Ada", "7")]
    given = [(one["agent"], one["usage"]) for one in story["deliveries"]]
    assert given == [(reader.name, "used"), (idler.name, None)]
    assert owner("why", object_id=id, limit=1)["more_deliveries"]


def test_the_story_of_a_forgotten_memory_has_no_words(owner, agent):
    id = owner.remember("The zebra opens the door")
    delivery = agent.recall("zebra")["delivery_id"]
    owner("feedback", object_id=id, verdict="harmful", reason="The zebra bit")
    owner("forget", object_id=id)

    replies = [owner("why", object_id=id), owner("delivery", delivery_id=delivery), owner("feed")]

    assert replies[0]["history"][-1]["type"] == "object.forgotten"
    assert [one["text"] for one in replies[1]["objects"]] == [None]
    assert "zebra" not in str([*replies, owner("diff", since="1 hour ago")])


def test_a_delivery_keeps_the_words_and_the_part_that_were_given(owner, agent):
    id, rule = owner.remember("The retry limit is 3"), owner("lock", text="Never force-push")
    long = " ".join(f"Filler {n} goes on." for n in range(90)) + " The retry budget is small."
    owner("import", turns=[turn(1, long)], extract=False)
    agent.session = "monday"
    first = agent.recall("retry")
    change = {"target_object_id": id, "proposed_changes": {"content": "The retry limit is 5"}}
    owner(
        "review.accept", id=agent("soul.propose_memory_update", **change, reason="x")["proposal_id"]
    )
    agent("soul.apply_override", target_object=id, correction="The retry limit is 1 today")
    second = agent.recall("retry")

    told = owner("session", session="monday")["deliveries"]

    for given, kept in zip((first, second), told, strict=True):
        said = [(one["object_id"], one["content_preview"]) for one in given["results"]]
        said.append((rule["object_id"], "Never force-push"))
        assert [(one["object_id"], one["text"]) for one in kept["objects"]] == said
    assert any(one["text"].startswith("…") for one in told[0]["objects"])
    assert owner("delivery", delivery_id=first["delivery_id"][:8]) == told[0]
    assert owner("session", session=told[0]["session"][:8], limit=1)["deliveries"] == told[1:]


def test_under_team_an_agent_sees_only_its_own_persons_deliveries(owner, agent):
    id, stranger = owner.remember("The retry limit is 3"), owner.invite("agent", unique("bob"))
    owner("policy.set", preset="team")
    delivery = use(agent, "retry", id)

    assert stranger("why", object_id=id)["deliveries"] == []
    assert stranger("impact", object_id=id)["agents"] == []
    assert stranger("feed", kinds=["delivery"])["events"] == []
    assert refusal(stranger, "delivery", delivery_id=delivery).status == 404
    reviewer = owner.invite("reviewer", unique("cy"))
    assert reviewer("delivery", delivery_id=delivery)["objects"][0]["usage"] == "used"
    empty = agent("context", prompt="Hello", session="quiet")["delivery_id"]
    assert reviewer("delivery", delivery_id=empty)["objects"] == []


def test_impact_finds_the_sessions_what_was_derived_and_the_commits_that_followed(owner, agent):
    def commit(by, name, session):
        said = turn(name, f"Commit {name}", session=session, speaker="git", role="tool")
        by("hook.capture", turns=[said])

    id, asker = owner.remember("The retry limit is 3"), owner.invite("agent")
    commit(agent, "before", "s1")
    agent("context", prompt="What is the retry limit?", session="s1/helper")
    use(asker, "retry limit", id)
    for by, name, session in (
        (agent, "after", "s1"),
        (agent, "apart", "s2"),
        (asker, "asked", "s3"),
    ):
        commit(by, name, session)
    child = asker.remember("Uploads give up after a minute", evidence=[id])
    grandchild = asker.remember("The spinner shows a warning", evidence=[child])

    given = [asker.recall("retry limit", max_results=1)["delivery_id"]]
    drawn = asker(
        "soul.emit_candidate_signal", **signal("Mail is resent", source_delivery_ids=given)
    )

    reach = owner("impact", object_id=id)

    assert {one["agent"]: one["used"] for one in reach["agents"]} == {agent.name: 0, asker.name: 1}
    assert [(one["agent"], one["used"]) for one in reach["sessions"]] == [
        (asker.name, True),
        (agent.name, False),
    ]
    assert [one["object_id"] for one in reach["derived"]] == [child, drawn["signal_id"], grandchild]
    commits = [(one["text"], one["same_session"]) for one in reach["commits"]]
    assert commits == [("Commit after", True), ("Commit asked", False)]
    assert owner.invite("admin", unique("cy"))("impact", object_id=id)["commits"] == []
    owner("retract", object_id=id)
    asked = owner("review.pending", kind="evidence_refresh")["items"]
    assert {one["object_id"] for one in asked} == {child, drawn["signal_id"]}


def test_diff_says_what_came_to_be_believed_and_what_stopped(owner, agent):
    texts = ("The port is 8200", "Logs go to stdout", "Tabs are wide", "Cats are in charge")
    port, logs, tabs, _ = map(owner.remember, texts)
    first = now()
    new = owner("supersede", object_id=port, text="The port is 9000")["object_id"]
    owner("retract", object_id=logs)
    owner("lock", object_id=tabs)
    owner("retract", object_id=owner.remember("This came and went"))
    agent.remember("This is only a draft")
    second = now()
    owner.remember("This came too late")

    diff = owner("diff", since=first, until=second)

    found = {way: [(o["object_id"], o["how"]) for o in diff[way]] for way in diff["counts"]}
    assert found == {
        "added": [(new, "accepted")],
        "removed": [(port, "superseded"), (logs, "retracted")],
        "changed": [(tabs, "locked")],
    }
    assert "ambiguous" in refusal(owner, "diff", since="01/02/2026").message


def test_the_feed_filters_and_pages(owner, agent):
    start = owner("feed")["next"]
    id = agent.remember("Logs go to {stdout} “today”")
    middle = now()
    owner("review.reject", id=id)
    owner("import", turns=[turn(1, "Hello"), turn(2, "Bye")])

    def types(**wanted):
        return [one["type"] for one in owner("feed", **wanted)["events"]]

    assert types() == types(person="owner") == ["memory.drafted", "memory.retired"]
    assert types(agent=agent.name) == types(until=middle) == ["memory.drafted"]
    assert types(kinds=["correction"]) == types(since=middle) == types(limit=1) == types()[1:]
    assert types(person="nobody") == []
    assert "imported 2 turns" in owner("feed", kinds=["capture"])["events"][0]["sentence"]
    page = owner("feed", after=start, limit=1)
    said = f'{agent.name} (for owner) drafted {id[:8]} “Logs go to {{stdout}} "today"”.'
    assert ([one["sentence"] for one in page["events"]], page["more"]) == ([said], True)
    assert types(after=page["next"]) == ["memory.retired"]


def test_following_the_feed_prints_what_happens_next(alaya, owner):
    owner("policy.set", preset="solo")
    follower = alaya.start("feed", "--follow", "--workspace", owner.workspace)
    try:
        assert "set the policy" in follower.stdout.readline()
        owner.remember("Logs go to stdout")
        assert "Logs go to stdout" in follower.stdout.readline()
    finally:
        kill(follower.pid)
        follower.communicate()
