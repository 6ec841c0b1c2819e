import pytest

from tests.support import Caller, turn

NOTES = (
    "Refunds above 50 euros need a manager's approval",
    "The mobile app is built with fastlane; run `bundle exec fastlane beta`",
    "Feature branches are rebased, never merged",
    "The office plant needs water on Mondays",
)


@pytest.fixture
def notes(owner):
    ids = [owner.remember(text) for text in NOTES]
    owner.settle()
    return ids


def given(caller, prompt, **options):
    return caller("context", prompt=prompt, **options)["object_ids"]


def test_a_prompt_gets_what_bears_on_it_by_words_or_by_meaning(agent, notes):
    assert given(agent, "fastlane is failing") == [notes[1]]
    reply = agent(
        "context", prompt="a customer wants 200 eur of their money back, can I just do it"
    )
    assert (reply["object_ids"], NOTES[0] in reply["block"]) == ([notes[0]], True)
    receipt = {"delivery_id": reply["delivery_id"], "used_object_ids": [notes[0]]}
    assert agent("soul.report_context_usage", usage_state="used", **receipt)["status"] == "recorded"


@pytest.mark.parametrize(
    "prompt", ["a good lentil soup?", "ok go on", "/compact", "how tall is Everest", "早上好"]
)
def test_an_unrelated_prompt_gets_nothing(agent, notes, prompt):
    reply = agent("context", prompt=prompt, session="s")
    assert (reply["block"], reply["object_ids"], reply["token_estimate"]) == ("", [], 0)
    assert reply["empty_reason"].startswith("Nothing fits")


def test_drafts_turns_and_private_memories_are_never_injected(owner, agent):
    draft = agent.remember("The heron nests in April")
    private = owner.remember("The heron nests on my roof", sensitivity="private")
    owner("import", turns=[turn(1, "The heron nests in trees")])
    for id in (draft, private):
        reply = owner("context", prompt="heron nests", why_not=id)
        assert (reply["block"], reply["left_out"]["stage"]) == ("", "filter")
    owner("review.accept", id=draft)
    assert given(agent, "heron nests") == [draft]


def test_a_session_gets_each_lock_whole_at_once_and_again_when_it_bears(owner, agent):
    texts = [" ".join(f"gap{number}x{word}" for word in range(120)) for number in range(25)]
    locks = {owner("lock", text=text)["object_id"] for text in texts}
    first = agent("context", prompt="hello", session="s", max_tokens=10, max_chars=10)
    assert set(first["object_ids"]) == locks and all(text in first["block"] for text in texts)
    assert given(agent, "hello", session="s") == []
    late = owner("lock", text="Never force-push to main")["object_id"]
    assert given(agent, "hello", session="s") == [late]
    assert given(agent, "force-push this to main", session="s") == [late]
    assert len(given(agent, "hello", session="another")) == 26


def test_a_session_is_not_told_a_note_twice_unless_it_was_reworded(owner, agent, notes):
    assert given(agent, "fastlane beta", session="s") == [notes[1]]
    again = agent("context", prompt="fastlane beta", session="s", why_not=notes[1])
    assert (again["block"], again["left_out"]["stage"]) == ("", "session")
    change = {"target_object_id": notes[1], "reason": "Renamed"}
    proposed = agent(
        "soul.propose_memory_update", proposed_changes={"content": "Run fastlane beta2"}, **change
    )
    owner("review.accept", id=proposed["proposal_id"])
    assert given(agent, "fastlane beta2", session="s") == [notes[1]]


def test_the_caps_hold_and_can_be_set(owner):
    trees = ("ash", "elm", "oak", "yew", "fir", "box", "lime", "pine")
    for tree in trees:
        owner.remember(f"{tree}_host: heron_cache {f'{tree}ish {tree}ward ' * 20}")
    owner.settle()
    usual = owner("context", prompt="heron_cache")
    assert len(usual["object_ids"]) >= 3 and len(usual["block"]) <= 1500
    assert len(given(owner, "heron_cache", max_chars=9000)) == 5
    assert len(given(owner, "heron_cache", max_chars=9000, max_memories=8)) == 8
    assert 0 < owner("context", prompt="heron_cache", max_tokens=150)["token_estimate"] <= 150


def test_what_was_superseded_is_gone_and_an_override_is_marked(owner, agent):
    old = owner.remember("The deploy target is Heroku")
    new = owner("supersede", object_id=old, text="The deploy target is Render")["object_id"]
    assert given(agent, "which deploy target?") == [new]
    monday = Caller(agent.url, agent.token, agent.workspace, session="monday")
    monday("soul.apply_override", target_object=new, correction="Deploy nowhere today")
    block = agent("context", prompt="which deploy target?", session="monday")["block"]
    assert f"- [{new[:8]}] (corrected for this session) Deploy nowhere today" in block


def test_the_english_model_does_not_take_all_chinese_for_alike(owner):
    old, new = owner.remember("重试次数上限是三次"), owner.remember("重试次数上限是五次")
    owner.settle()
    assert given(owner, "重试次数上限是多少") == [new, old]
    assert given(owner, "今天天气怎么样") == given(owner, "好的，继续") == []


def test_a_pasted_log_is_not_taken_for_the_question(agent, notes):
    log = "\n".join(f"09:{n}:00 INFO app=mobile branch=feature office={n} ok" for n in range(60))
    assert given(agent, f"{log}\nsummarise this") == []
    assert given(agent, f"{log}\nwho has to approve refunds?") == [notes[0]]


def test_a_session_named_by_the_header_is_told_what_a_new_note_may_replace(owner, agent):
    monday = Caller(agent.url, agent.token, agent.workspace, session="monday")
    old = owner.remember("The retry limit is 3")
    assert given(monday, "the retry limit?") == [old]
    new = owner.remember("The retry limit is 5")
    reply = monday("context", prompt="the retry limit?")
    assert reply["object_ids"] == [new]
    assert f"(disputed by {old[:8]}; may replace {old[:8]})" in reply["block"]


def test_asking_what_is_left_gives_the_open_goals(owner, notes):
    goal = owner.remember("Move billing onto the new ledger", dimension="goal")
    assert given(owner, "what should I work on next?") == [goal]


def test_a_lock_and_what_contradicts_it_are_both_marked(owner):
    tabs = owner("lock", text="Indent with tabs")["object_id"]
    spaces = owner.remember("The formatter writes blanks at the start of a line")
    ends = {"source_memory_id": tabs, "target_memory_id": spaces}
    edge = owner("soul.propose_edge", edge_type="contradicts", **ends)
    owner("review.accept", id=edge["proposal_id"])
    block = owner("context", prompt="what does the formatter write at the start of a line?")[
        "block"
    ]
    assert f"[{tabs[:8]}] (disputed by {spaces[:8]})" in block
    assert f"[{spaces[:8]}] (disputed: follow the lock {tabs[:8]})" in block
