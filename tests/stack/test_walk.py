"""`alaya review` on a terminal: one key a decision."""

import signal

import psutil
import pytest

from tests.support import until
from tests.terminals import at_terminal

THREE, FIVE = "The retry limit is 3", "The retry limit is 5"
CHORES = ("Cats are welcome", "Lunch is at noon", "Parking is behind the hall", "Tea is free")


@pytest.fixture
def drafts(owner, agent):
    """In the order of the queue."""
    for text in CHORES:
        agent.remember(text)
    return waiting(owner)


@pytest.fixture
def walk(alaya, owner):
    return lambda *args, caller=owner, **size: at_terminal(alaya, caller, "review", *args, **size)


def waiting(caller, **body):
    return [item["id"] for item in caller("review.pending", **body)["items"]]


def test_each_key_decides_one_item(walk, owner, drafts):
    owner.invite("reviewer", "second")
    with walk() as terminal:
        assert f"[1/4] {drafts[0][:8]}" in terminal.read()
        assert "Accepted." in terminal.press("a")
        terminal.press("R", "Reason: ")
        assert "Rejected." in terminal.press("Only on staging\n")
        assert "is out of the queue" in terminal.press("d")
        terminal.press("t", "Assign to: ")
        assert "[4/4]" not in terminal.press("nobody\n")
        terminal.press("t", "Assign to: ")
        said = terminal.end("second\n")
    assert "1 accepted, 1 rejected, 1 deferred, 1 assigned. 1 still in the queue." in said
    assert [owner.standing(id) for id in drafts] == ["active", "retired", "draft", "draft"]
    assert owner("show", object_id=drafts[1])["reason"] == "Only on staging"
    assert waiting(owner, deferred=True) == [drafts[2]]
    assert owner("review.show", id=drafts[3])["assignee"] == "second"


def test_a_skipped_item_can_be_returned_to_and_a_reason_given_first(walk, owner, drafts):
    with walk() as terminal:
        terminal.read()
        assert "[2/4]" in terminal.press("s")
        assert "[1/4]" in terminal.press("b")
        terminal.press("R", "Reason: ")
        assert "Nothing was changed." in terminal.press("\n")
        terminal.press("w", "Reason: ")
        terminal.press("Out of date\n")
        terminal.press("r")
        assert "Nothing before this still waits." in terminal.press("b")
        assert "1 rejected. 3 still in the queue." in terminal.end("q")
    assert owner("show", object_id=drafts[0])["reason"] == "Out of date"


@pytest.mark.parametrize(
    ("key", "standings"),
    [("1", ["retired", "active"]), ("2", ["active", "retired"]), ("3", ["active", "active"])],
)
@pytest.mark.parametrize("is_draft", [True, False])
def test_a_conflict_is_shown_and_settled(walk, owner, agent, is_draft, key, standings):
    ids = [owner.remember(THREE), (agent if is_draft else owner).remember(FIVE)]
    with walk() as terminal:
        card = terminal.read()
        assert f"│ {FIVE}" in card
        assert f"The other  {ids[0][:8]} (active, by owner) {THREE}" in card
        assert "The queue is empty." in terminal.end(key)
    assert [owner.standing(id) for id in ids] == standings


def test_the_dispute_of_an_accepted_draft_comes_next(walk, owner, agent):
    owner.remember(THREE)
    agent.remember(FIVE, evidence=["docs/retries.md"])
    with walk() as terminal:
        assert "Evidence   docs/retries.md" in terminal.read()
        assert "Which of these holds?" in terminal.press("a")
        assert "does nothing here" in terminal.press("a")
        assert "1 accepted, 1 settled. The queue is empty." in terminal.end("3")


def test_what_another_reviewer_decided_meanwhile_is_said_and_passed(walk, owner, drafts):
    other = owner.invite("reviewer", "second")
    with walk() as terminal:
        terminal.read()
        other("review.decide", verdict="reject", ids=drafts[:2])
        other("review.accept", id=drafts[2])
        said = terminal.press("a")
        assert (said.count("already rejected by"), said.count("already accepted by")) == (2, 1)
        assert "[4/4]" in said
        other("review.accept", id=drafts[3])
        assert "4 closed meanwhile. The queue is empty." in terminal.end("a")
    assert owner.standing(drafts[0]) == "retired"


def test_under_team_ones_own_work_is_not_offered_and_is_refused(walk, owner):
    owner("policy.set", preset="team")
    id = owner.remember(THREE)
    with walk() as terminal:
        card = terminal.read()
        assert "another reviewer must accept it" in card
        assert "a accept" not in card
        terminal.press("a")
        assert "Nothing was decided." in terminal.end("q")
    assert owner.standing(id) == "draft"


def test_an_erasure_is_confirmed(walk, owner, agent):
    id = owner.remember(THREE)
    agent("forget", object_id=id)
    with walk() as terminal:
        terminal.read()
        terminal.press("a", "[y/N] ")
        assert "Nothing was erased." in terminal.press("a")
        assert owner("show", object_id=id)["text"] == THREE
        terminal.press("a", "[y/N] ")
        assert "is forgotten" in terminal.end("y")
    assert not owner("show", object_id=id)["text"]


def test_a_draft_is_reworded(walk, owner, agent):
    agent.remember(THREE)
    with walk() as terminal:
        terminal.read()
        terminal.press("e", THREE)
        assert "1 reworded. The queue is empty." in terminal.end(" for uploads\n")
    assert owner.texts("retry limit") == [f"{THREE} for uploads"]


def test_a_paste_or_an_arrow_decides_nothing(walk, owner, drafts):
    with walk() as terminal:
        terminal.read()
        for typed in ("a rare array", "\x1b[200~a\x1b[201~", "\x1b[A"):
            assert "not one key" in terminal.press(typed)
        terminal.end("\x04")
    assert waiting(owner) == drafts


@pytest.mark.parametrize(
    ("number", "key", "prompt"),
    [
        (signal.SIGINT, "?", "show this"),
        (signal.SIGQUIT, "?", "show this"),
        (signal.SIGHUP, "?", "show this"),
        (signal.SIGTERM, "?", "show this"),
        (signal.SIGTERM, "R", "Reason: "),
    ],
)
def test_a_signal_ends_it_and_restores_the_terminal(walk, owner, drafts, number, key, prompt):
    with walk() as terminal:
        terminal.read()
        assert not terminal.is_restored
        terminal.press(key, prompt)
        # Python acts on a signal that comes just before a read only once that read has ended.
        until(lambda: psutil.Process(terminal.process.pid).status() == psutil.STATUS_SLEEPING)
        terminal.process.send_signal(number)
        terminal.end(status=128 + number)
    assert waiting(owner) == drafts


def test_a_failure_restores_the_terminal(walk, owner, drafts):
    other = owner.invite("reviewer", "second")
    with walk(caller=other) as terminal:
        terminal.read()
        owner("token.revoke", name=other.name)
        assert "token" in terminal.end("a", status=1)
    assert waiting(owner) == drafts


def test_it_ends_when_its_terminal_is_closed(walk, owner, drafts):
    with walk() as terminal:
        terminal.read()
        terminal.hang_up()
        terminal.process.wait(30)
    assert waiting(owner) == drafts


def test_a_memorys_words_stay_text_in_a_narrow_terminal(walk, owner, agent):
    odd = "\x1b[2J\x1b]0;title\x07\x9b1m\u202e [bold]x[/bold]"
    owner.remember(f"{THREE} {odd}")
    agent.remember(f"{FIVE} {odd}\r\nFrom       owner\n" + "長" * 50, evidence=[odd])
    with walk(columns=40) as terminal:
        card = terminal.read()
        terminal.end("q")
    assert "\n│ From       owner\n" in card
    assert "[bold]x[/bold]" in card
    assert not set(terminal.text) & set("\x1b\x07\x9b\u202e")
    assert max(len(line) + line.count("長") for line in card.splitlines()) <= 40


def test_with_json_or_nothing_to_decide_it_asks_for_no_key(walk, agent):
    with walk() as terminal:
        assert terminal.end() == "Nothing waits for review.\n"
    id = agent.remember(THREE)
    with walk("--json") as terminal:
        assert f'"id": "{id}"' in terminal.end()


def test_deciding_all_lists_them_and_asks_first(walk, owner, drafts):
    for answer, status, left in (("\n", 1, drafts), ("y\n", 0, [])):
        with walk("accept", "--all") as terminal:
            assert CHORES[0] in terminal.read("Accept 4 items? [y/N] ")
            terminal.end(answer, status)
        assert waiting(owner) == left
