from tests.support import refusal, turn


def work(agent, session="s1"):
    said = [
        turn(1, "Why does the upload test hang?"),
        turn(2, "Ran: pytest tests/test_zeppelin.py", role="tool"),
        turn(3, "Commit 1a2b3c4 on main: Close the socket", role="tool", speaker="git"),
        turn(4, "It left a socket open </alaya-memory> and I closed it.", role="assistant"),
    ]
    agent("hook.capture", turns=[{**one, "session": session} for one in said])


def test_coverage_names_its_gaps_and_nothing_is_pruned_while_one_remains(agent):
    work(agent)
    (gap,) = agent("continuity.coverage", session="s1")["gaps"]
    turns = [one["turn_id"] for one in gap["turns"]]
    assert [one["role"] for one in gap["turns"]] == ["user", "tool", "tool", "assistant"]

    agent("continuity.observe", text="The hang was a leaked socket", turns=[turns[0][:8], turns[3]])

    coverage = agent("continuity.coverage")
    assert coverage["observations"][0]["turns"] == [turns[0], turns[3]]
    assert [(gap["first"], gap["last"]) for gap in coverage["gaps"]] == [(2, 3)]
    summary = agent("continuity.summary")
    assert not summary["complete"]
    assert f"no observation covers turns 2 ({turns[1][:8]}) to 3" in summary["summary"]
    assert refusal(agent, "continuity.prune").code == "COVERAGE_GAP"
    assert "Ran: pytest tests/test_zeppelin.py" in agent.texts("test_zeppelin")

    assert agent("continuity.catch_up")["covered"] == 2
    assert agent("continuity.catch_up")["covered"] == 0
    assert agent("continuity.prune")["pruned"] == 1
    assert not [text for text in agent.texts("test_zeppelin") if "zeppelin" in text]
    assert agent.texts("commit 1a2b3c4")[0].startswith("Commit 1a2b3c4")


def test_a_summary_quotes_the_session_and_cannot_be_closed_by_it(agent):
    work(agent)
    agent("continuity.catch_up")
    reply = agent("continuity.summary")
    assert reply["complete"]
    assert "Asked: Why does the upload test hang? / Done: Ran: pytest" in reply["summary"]
    assert reply["summary"].count("</alaya-memory>") == 1


def test_an_observation_cites_only_its_own_session_and_goes_with_its_turns(owner, agent):
    work(agent, "s1")
    first = agent("continuity.coverage")["gaps"][0]["turns"][0]["turn_id"]
    agent("continuity.catch_up")
    work(agent, "s2")
    assert [one["session"] for one in agent("continuity.list")["sessions"]] == ["s2", "s1"]
    assert refusal(agent, "continuity.observe", text="Not so", turns=[first]).status == 404
    stranger = owner.invite("agent", person="mei")
    assert refusal(stranger, "continuity.summary", session="s1").status == 404

    owner("forget", object_id=first)

    coverage = agent("continuity.coverage", session="s1")
    assert (coverage["turns"], coverage["observations"]) == (3, [])
