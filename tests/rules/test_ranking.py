"""The ranker without a model."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alaya.access import EVERYONE, Actor, Viewer
from alaya_recall.rules import currency, gist, question, ranking, reasons, variety
from alaya_recall.rules.calibration import Calibration
from alaya_recall.rules.corpus import Corpus, Item
from alaya_recall.rules.filters import Filter, Kind
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.ranking import Tuning

NOW = datetime(2026, 3, 13, tzinfo=UTC)
ONLY = Filter(Viewer(Actor("ada", "ada", "admin"), "solo"))


def memory(text, standing="active", **fields):
    return Item(text, text, Kind(EVERYONE, None, standing), **fields)


def turn(text, speaker="Ada", conversation="one", audience=EVERYONE, day="2020-01-01", **fields):
    said = datetime.fromisoformat(f"{day}T12:00Z").timestamp()
    kind = Kind(audience, None, "evidence")
    return Item(text, text, kind, said, conversation=conversation, speaker=speaker, **fields)


def corpus_of(items, links=()):
    corpus = Corpus()
    for item in items:
        corpus.add(replace(item), gist.of(item.text))
    for link in links:
        corpus.link(*link)
    return corpus


def ranked(query, items, links=(), **tuning):
    corpus = items if isinstance(items, Corpus) else corpus_of(items, links)
    found, tuning = Matches(corpus, question.read(query, NOW.date()), ONLY), Tuning(**tuning)
    listed = ranking.shortlist(found, {}, 10, tuning)
    scored = ranking.rank(found, listed, None, NOW.timestamp(), tuning)
    return [one for one in currency.settle(found, scored, Calibration(), tuning) if one.lanes]


def order(*args, **options):
    return [one.item.id for one in ranked(*args, **options)]


def test_the_answer_to_a_matching_question_comes_before_the_question():
    chat = [turn("Which instrument do you play?", "Bo"), turn("The oboe, since school.")]
    assert order("Which instrument does Ada play?", chat)[0] == chat[1].id


def test_context_does_not_cross_from_one_conversation_to_another():
    chats = [turn("Which instrument do you play?"), turn("The oboe.", conversation="two")]
    assert order("instrument", chats) == [chats[0].id]


def test_a_named_date_picks_between_equal_turns():
    days = {"lake": "2023-05-08", "hills": "2023-08-20"}
    trips = [turn(f"We camped near the {to}", "Ada", to, day=day) for to, day in days.items()]
    assert order("where did we camp in May 2023?", trips)[0] == trips[0].id
    assert order("where did we camp on 19 August?", trips)[0] == trips[1].id


def test_whom_the_query_speaks_of_decides_between_the_user_and_the_assistant():
    mine = turn("Postgres suits the ledger", "user")
    yours = turn("A ledger wants SQLite", "assistant", "two", by_assistant=True)
    assert order("what did I pick for the ledger?", [mine, yours])[0] == mine.id
    assert order("what did you pick for the ledger?", [mine, yours])[0] == yours.id


def test_an_exact_identifier_beats_its_words():
    exact, wordy = memory("Always wrap calls to max_retries"), memory("Max retries, max retries")
    assert order("max_retries", [exact, wordy]) == [exact.id, wordy.id]


def test_of_equal_matches_the_better_governed_comes_first():
    standings = {"locked": "Ash", "active": "Elm", "draft": "Oak", "evidence": "Yew"}
    items = [memory(f"{name} heron", standing) for standing, name in standings.items()]
    assert order("heron", items) == [one.id for one in items]


def test_the_later_statement_leads_though_the_earlier_matches_better():
    old, new = memory("The retry limit is 3", uses=9), memory("We raised the retry limit to 5")
    first, second = ranked("retry limit", [old, new])
    assert (first.item.id, second.replaced_by) == (new.id, [new.id])
    assert order("retry limit", [old, new], without={"currency"}) == [old.id, new.id]
    assert order("was the retry limit 3?", [old, new])[0] == old.id


def test_a_later_draft_does_not_displace_what_was_accepted():
    accepted, draft = memory("The retry limit is 3"), memory("The retry limit is 5", "draft")
    assert order("retry limit", [accepted, draft]) == [accepted.id, draft.id]


def test_a_short_correction_leads_the_turn_that_it_corrects():
    chat = [turn("Retry limit is 3"), turn("Noted.", "Bo"), turn("no, it is 5")]
    first, second = ranked("what is the retry limit?", chat)[:2]
    assert (first.item.id, second.replaced_by) == (chat[2].id, [chat[2].id])


def test_two_environments_are_two_facts():
    facts = [memory("Prod is Postgres 15"), memory("Staging is Postgres 16")]
    assert [one.replaced_by for one in ranked("postgres", facts)] == [[], []]


def test_paraphrases_take_one_slot_and_the_better_governed_holds_it():
    lock, draft = memory("Never deploy on Fridays", "locked"), memory("No Friday deploys", "draft")
    again = memory("Do not deploy on a Friday", "draft")
    assert order("deploy", [lock, again]) == [lock.id]
    assert ranked("deploy", [lock, draft, again])[0].paraphrases == [again.id]


def test_a_memory_takes_the_slot_of_its_evidence():
    source, other = turn("heron heron"), turn("A heron and more", conversation="two")
    drawn = memory("Some bird, a heron maybe, lives nearby", "draft", evidence=[source.id])
    assert order("heron", [source, other, drawn]) == [drawn.id, other.id]


def test_a_turn_keeps_its_slot_when_another_part_of_it_matches():
    source = turn("We use pnpm for installs. Staging listens on port 6543.")
    drawn = memory("We use pnpm for staging", "locked", evidence=[source.id])
    assert order("which port does staging listen on", [source, drawn]) == [source.id]


def test_a_receipt_outweighs_the_guess_that_two_alike_statements_are_rivals():
    old, new = memory("Use black for formatting"), memory("Use ruff for formatting")
    first, second = ranked("formatting", [old, new])
    assert (first.item.id, second.older_than) == (new.id, [new.id])
    assert order("formatting", [replace(old, uses=1), new])[0] == old.id


def test_a_long_query_learns_nothing_of_hidden_words():
    own = [turn(" ".join(f"tree{number}" for number in range(40)))]
    query = question.read(f"{own[0].text} initech globex", None)
    hidden = turn("initech tree1 tree2", audience="person:bo", conversation="two")
    alone, beside = (Matches(corpus_of(items), query, ONLY) for items in (own, [*own, hidden]))
    assert (alone.unknown, alone.weights) == (beside.unknown, beside.weights)
    assert (alone.terms, alone.unknown) == (beside.terms, ["initech", "globex"])


def test_a_speaker_may_be_called_will_and_last_week_is_not_a_word():
    chat = [
        turn("Our weekly call", "Bo"),
        turn("I mended the fence", "Will", "two", day="2026-03-04"),
    ]
    (result,) = ranked("what did Will do last week?", chat)
    assert (result.item.id, result.signals["named"]) == (chat[1].id, 1)


def test_both_sides_of_a_conflict_pay_and_the_later_leads():
    old, new = memory("Indent with tabs"), memory("Whitespace is four blanks")
    first, second = ranked("indent", [old, new], [(old.id, new.id, "contradicts")])
    assert (first.item.id, first.conflicts, second.conflicts) == (new.id, [old.id], [new.id])
    assert first.parts["conflict"] < 0 and second.parts["conflict"] < 0


def test_the_walk_ends_after_two_hops_and_goes_through_nothing_hidden():
    chain = [memory(name) for name in ("heron", "one", "alder", "birch")]
    links = [(a.id, b.id, "supports") for a, b in zip(chain, chain[1:], strict=False)]  # noqa: RUF007
    assert order("heron", chain, links) == ["heron", "one", "alder"]
    chain[1] = replace(chain[1], kind=Kind("person:bo", None, "active"))
    assert order("heron", chain, links) == ["heron"]


def test_the_caller_can_lean_on_the_graph_or_away_from_it():
    items = [memory("Grey heron"), memory("Fish stocks"), memory("Grey paint is in the old shed")]
    links = [("Fish stocks", "Grey heron", "supports")]
    assert order("grey heron", items, links, graph_weight=1).index("Fish stocks") < 2
    assert order("grey heron", items, links, graph_weight=0)[2] == "Fish stocks"


def test_harm_and_cold_each_lower_a_memory():
    good, bad = memory("Ash heron"), memory("Elm heron")
    assert order("heron", [good, bad])[0] == bad.id
    assert order("heron", [good, replace(bad, harms=1)])[0] == good.id
    assert (
        order("heron", [good, replace(bad, kind=bad.kind._replace(presence="cold"))])[0] == good.id
    )


WORDS = [
    "heron",
    "nest",
    "not",
    "5",
    "3",
    "now",
    "I",
    "Ada",
    "tall_tree",
    "?",
    "迁移",
    "the",
    "no,",
]
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(" ".join)
SOME = st.lists(TEXTS, max_size=8, unique=True)


@given(SOME, TEXTS)
def test_factors_add_up_to_a_score_between_0_and_1_in_falling_order(texts, query):
    results = ranked(query, [turn(t) if n % 2 else memory(t, harms=n) for n, t in enumerate(texts)])
    full = reasons.full_score(results)
    scores = [
        sum(part for name, part in reasons.factors(one, full).items() if name[:9] == "weighted_")
        for one in results
    ]
    assert scores == pytest.approx(
        sorted((one.score / full for one in results), reverse=True), abs=1e-5
    )
    assert all(0 < score < 1.00001 for score in scores)


@given(SOME, SOME, TEXTS)
def test_what_another_person_said_in_private_moves_no_score(mine, theirs, query):
    own = [turn(text) for text in mine]
    hidden = [turn(f"{text} .", "Nest", str(n), "person:bo") for n, text in enumerate(theirs)]
    alone, beside = (
        {one.item.id: one.score for one in ranked(query, items)} for items in (own, hidden + own)
    )
    assert alone == pytest.approx(beside, abs=1e-4)


def test_removing_a_turn_joins_its_neighbours():
    asked, aside, answer = turn("Which instrument?"), turn("Hold on."), turn("The oboe.")
    corpus = corpus_of([asked, aside])
    corpus.remove(aside.id)
    corpus.add(answer, gist.of(answer.text))
    assert {one.item.id for one in ranked("instrument", corpus) if one.signals["answers"]} == {
        answer.id
    }


def test_a_turn_that_repeats_a_better_one_gives_way_to_one_that_says_something_else():
    def result(slot, item, score, *vector):
        parts = {"words": score, "variety": 0}
        return ranking.Ranked(slot, item, parts, {}, ["words"], vector=np.array(vector, float))

    def spread(make, replaced_by=(), **tuning):
        said = [("first", 12, 1, 0), ("again", 11, 1, 0), ("other", 10, 0, 1)]
        found = [result(slot, make(text), *rest) for slot, (text, *rest) in enumerate(said)]
        found[1].replaced_by += replaced_by
        return [
            (one.item.id, one.score)
            for one in variety.spread(found, Calibration(), Tuning(**tuning))
        ]

    assert spread(turn) == [("first", 12), ("other", 10), ("again", pytest.approx(8.6))]
    assert spread(memory) == spread(turn, without=frozenset({"variety"}))
    assert spread(turn, replaced_by=["first"]) == spread(memory)
    assert spread(memory) == [("first", 12), ("again", 11), ("other", 10)]
