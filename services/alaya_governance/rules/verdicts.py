"""What follows from an agent's verdict on a hard pair."""

from collections.abc import Sequence
from dataclasses import replace

from alaya.events import Event
from alaya.events.governance import EdgeTerms
from alaya.events.judging import VerdictWeighed, Weight
from alaya.events.perception import PairJudged
from alaya.vocabulary import OPPOSING_EDGES
from alaya_governance.rules import pairs, statements
from alaya_governance.rules.pairs import Placed
from alaya_governance.rules.queue import Outcome
from alaya_governance.rules.state import Act, Item, State

FLOOR = 0.85  # That of the `soul.*` tools.


def weigh(
    state: State, act: Act, verdict: PairJudged, one: Placed, other: Placed, earlier: Sequence[Item]
) -> list[Event]:
    """`earlier` has every item that was ever about these two."""
    # A person's token may complete a task, but the verdict is no more their word for that.
    act = replace(act, actor=replace(act.actor, role="agent"))
    weight, outcome = _follows(state, act, verdict, one, other, earlier)
    weighed = VerdictWeighed(task_id=verdict.task_id, outcome=weight, item_id=outcome.waiting)
    return [*outcome.events, weighed]


def _follows(
    state: State, act: Act, verdict: PairJudged, one: Placed, other: Placed, earlier: Sequence[Item]
) -> tuple[Weight, Outcome]:
    ours, theirs, reason = one.memory, other.memory, verdict.text
    if not (ours.is_live and theirs.is_live) or (ours.text, theirs.text) != verdict.texts:
        return "overtaken", Outcome()
    if verdict.confidence < FLOOR:
        return "unsure", Outcome()
    if verdict.relation == "none":
        return "unrelated", Outcome()
    if any(_settles(item, verdict) for item in earlier):
        return "settled", Outcome()
    if verdict.relation == "contradicts":
        return "dispute", pairs.contradict(state, act, one, other, reason, basis="agent")
    for dispute, rival in state.paired(ours.id, "dispute"):
        if rival.id == theirs.id:  # Whether they agree is already a reviewer's question.
            return "dispute", Outcome(waiting=dispute.id)
    if verdict.relation == "duplicates":
        return "merge", pairs.merge(state, act, one, other, reason, basis="agent")
    terms = EdgeTerms(type=verdict.relation, confidence=verdict.confidence, trigger="llm_supports")
    return "edge", statements.propose_edge(state, act, ours, theirs, terms, reason)


def _settles(item: Item, verdict: PairJudged) -> bool:
    """A dispute or a merge settles the pair. A link settles only what it was about."""
    if item.verdict not in ("accepted", "rejected"):
        return False
    if edge := item.change.edge:
        return verdict.relation == ("contradicts" if edge.type in OPPOSING_EDGES else edge.type)
    return True
