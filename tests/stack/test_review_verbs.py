"""Governance from the command line: batches, and replies that a person can read."""

import json

import pytest

from alaya.operations import review
from alaya_cli.verbs import reviewing
from tests.terminals import settings_of

THREE, FIVE = "The retry limit is 3", "The retry limit is 5"


@pytest.fixture
def say(alaya, owner):
    def run(*args, caller=owner, status=0, **options):
        words = (*args, "--workspace", caller.workspace)
        done = alaya.shell(*words, **settings_of(caller), **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + (done.stderr if status and "--json" not in args else "")

    return run


def kinds(caller):
    return sorted(item["kind"] for item in caller("review.pending")["items"])


def test_several_ids_are_decided_and_a_refusal_holds_up_no_other(say, owner, agent):
    cats, lunch, tea = map(agent.remember, ("Cats are welcome", "Lunch is at noon", "Tea is free"))
    assert "2 rejected." in say("review", "reject", cats[:8], lunch, "--reason", "Not ours")
    assert owner("show", object_id=lunch)["reason"] == "Not ours"
    reply = json.loads(say("review", "accept", cats, "nonsense", tea, "--json", status=1))
    assert reply["error"]["code"] == "PARTLY_REFUSED"
    assert [one["id"] for one in reply["refused"]] == [cats, "nonsense"]
    assert [one["id"] for one in reply["decided"]] == [tea]


def test_all_obeys_its_filters_and_leaves_out_disputes_and_erasures(say, owner, agent):
    other = owner.invite("agent")
    owner.remember(THREE), owner.remember(FIVE)
    agent("forget", object_id=owner.remember("Tea is free"))
    cats, lunch = agent.remember("Cats are welcome"), other.remember("Lunch is at noon")
    say("review", "reject", "--all", "--from", other.name)
    assert "1 accepted.\nLeft out: 2 items." in say("review", "accept", "--all")
    assert (owner.standing(cats), owner.standing(lunch)) == ("active", "retired")
    say("review", "reject", "--all", "--kind", "dispute")
    assert kinds(owner) == ["erasure"]


@pytest.mark.usefixtures("unembedded")
def test_all_takes_more_than_one_entry_holds(say, owner, agent):
    assert reviewing.BATCH == review.BATCH
    for number in range(review.BATCH + 1):
        agent.remember(f"note{number}x{number * 7919}")
    assert f"{review.BATCH + 1} rejected." in say("review", "reject", "--all")
    assert kinds(owner) == []


@pytest.mark.parametrize("words", [(), ("abcd", "--all"), ("abcd", "--kind", "draft")])
def test_a_batch_names_ids_or_all(say, words):
    assert "either an ID or more, or --all" in say("review", "accept", *words, status=1)


def test_a_statement_names_its_duplicate_its_dispute_and_its_review(say, owner, agent):
    lock = owner("lock", text=THREE)["object_id"][:8]
    assert f"{lock} already says this, and is locked." in say("remember", THREE)
    said = say("remember", FIVE, caller=agent)
    assert f"It conflicts with {lock} (locked): {THREE}" in said
    assert "It waits in the review queue" in said
    settle = said.partition("`alaya ")[2].partition("`")[0].split()
    assert "Settled." in say(*settle)


def test_every_governance_verb_answers_in_words(say, owner, agent):
    owner.invite("reviewer", "second")
    cats, lunch, tea = map(owner.remember, ("Cats are welcome", "Lunch is at noon", "Tea is free"))
    draft = agent.remember("Parking is behind the hall")
    for line, wanted in (
        ("review", "Parking is behind the hall"),
        (f"review show {draft}", "│ Parking is behind the hall"),
        (f"review assign {draft} second", "is assigned to second."),
        (f"review defer {draft}", "is out of the queue until"),
        (f"review decide accept --id {draft}", "1 accepted."),
        (f"contradict {cats} {lunch}", f"It conflicts with {lunch[:8]}"),
        (f"show {cats}", f"Disputed  by {lunch[:8]}"),
        (f"merge {tea} {draft}", "They are one memory now"),
        (f"promote {tea}", "marked as checked"),
        (f"supersede {tea} Coffee", f"It replaces {tea[:8]}"),
        (f"agent trust {agent.name} 0.9", "is trusted at 0.90"),
        ("agent", "0.90 (set)"),
        ("policy allow terms --kind glossary", "terms  glossary"),
        ("policy disallow terms", "policy is solo."),
        ("policy set team --quorum 2", "a change needs 2 reviewers"),
        ("policy", "policy is team."),
    ):
        assert wanted in say(*line.split())


def test_an_empty_filter_does_not_call_the_queue_empty(say, agent):
    assert say("review") == "Nothing waits for review.\n"
    agent.remember("Cats are welcome")
    for words in (
        ("--mine",),
        ("pending", "--from", "nobody"),
        ("--kind", "lock"),
        ("--deferred",),
    ):
        assert say("review", *words).startswith("Nothing like that waits")


def test_a_card_names_its_conflict_and_a_command_that_can_be_pasted(say, owner, agent):
    owner.remember(THREE)
    draft = agent.remember(FIVE)
    card = say("review", "show", draft)
    assert "it conflicts with the other" in card
    assert "lapses in 1 mo" in card
    say(*card.partition("`alaya ")[2].partition("`")[0].split())
    assert owner.standing(draft) == "active"


def test_a_lock_that_turns_out_to_oppose_another_waits_for_no_quorum(say, owner, agent):
    *rivals, last = (agent("lock", text=f"The retry limit is {limit}") for limit in range(3, 8))
    (unpaired,) = {one["object_id"] for one in rivals} - set(last["conflicts_with"])
    owner("review.accept", id=unpaired)
    said = say("review", "accept", last["object_id"])
    assert "opposes a lock" in said
    assert "alaya review settle" in said


def test_a_refused_value_is_named_by_its_flag(say, agent):
    draft = agent.remember("Cats are welcome")
    assert "--by: write it as" in say("review", "assign", draft, "--by", "soon", status=1)
    assert "`--limit`: " in say("review", "pending", "--limit", "1001", status=1)


def test_whatever_ends_a_lock_names_the_quorum(say, owner):
    lock, plain = owner("lock", text=THREE)["object_id"], owner.remember("Cats are welcome")
    owner("policy.set", preset="team", quorum=2)
    for words in (
        ("retract", lock),
        ("forget", lock),
        ("supersede", lock, "Retries are unlimited"),
    ):
        assert "needs 2 reviewers" in say(*words)
    assert "needs 2 reviewers" not in say("retract", plain)


def test_a_quorum_that_cannot_be_met_is_warned_of(alaya):
    words = ("policy", "set", "team", "--workspace", "too-few", "--quorum")
    assert alaya.shell("people").stdout.startswith("Person")
    people = json.loads(alaya.shell("people", "--json").stdout)["people"]
    reviewers = sum(one["role"] in ("reviewer", "admin") for one in people)
    for quorum in (1, 20):  # Other tests add people to this server.
        is_warned = "`alaya invite PERSON`" in alaya.shell(*words, str(quorum)).stderr
        assert is_warned == (reviewers <= quorum)


def test_escapes_stay_text_wherever_a_memory_is_quoted(say, owner, agent):
    odd = "\x1b[2J\x1b]0;title\x07\x9b1m\u202e [bold]x[/bold]"
    old = owner.remember(f"{THREE} {odd}")
    item = agent("retract", object_id=old, reason=odd)["review_id"]
    for words in (
        ("remember", f"{THREE} {odd}"),
        ("contradict", owner.remember("Cats are welcome"), old),
        ("review",),
        ("review", "show", item),
        ("show", old),
        ("supersede", old, "Retries are unlimited"),
    ):
        said = say(*words)
        assert "[bold]x[/bold]" in said
        assert not set(said) & set("\x1b\x07\x9b\u202e")


def test_settling_and_batches_refresh_the_hooks_copy_of_the_locks(say, alaya, owner, agent):
    def copied():
        copies = (json.loads(path.read_text()) for path in alaya.home.locks.glob("*.json"))
        return str([one for one in copies if one["workspace"] == owner.workspace])

    agent("lock", text=THREE)
    say("review", "accept", "--all")
    assert THREE in copied()
    rival = owner("remember", text=FIVE)
    say("review", "settle", rival["disputes"][0], "--keep", rival["object_id"])
    assert (FIVE in copied(), THREE in copied()) == (True, False)


def test_recall_in_a_subfolder_puts_its_rule_first(say, owner, tmp_path):
    (tmp_path / ".git").mkdir()
    rules = {name: owner.remember(text, path=name) for name, text in (("a", THREE), ("b", FIVE))}
    for name, id in rules.items():
        (tmp_path / name).mkdir()
        found = json.loads(say("recall", "retry limit", "--json", cwd=tmp_path / name))["results"]
        assert (found[0]["object_id"], len(found)) == (id, 2)
