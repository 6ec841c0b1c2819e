"""Which memories a session is given before anything is asked."""

import heapq
from collections.abc import Sequence
from itertools import islice

from alaya.vocabulary import OPPOSING_EDGES
from alaya_recall.rules import currency, likeness, precedence, trust
from alaya_recall.rules.corpus import Item
from alaya_recall.rules.disputes import Disputes
from alaya_recall.rules.matches import Matches

_GENERAL = ("goal", "constraint", "hazard", "preference")  # They hold whatever the task is.
_SPARE = 4  # Times as many as are wanted are compared, since some will prove outdated.
_RIVALS = 300  # The latest memories, among which a newer value is looked for.


def best(found: Matches, count: int, disputes: Disputes) -> list[Item]:
    """The project's own first; then by use, kind and belief. None that is contested."""
    corpus, slots = found.corpus, found.passes.nonzero()[0].tolist()
    active = [slot for slot in slots if corpus.items[slot].kind.standing == "active"]

    def support(slot: int) -> tuple[bool, int, bool, float, int]:
        item = corpus.items[slot]
        is_general, credit = item.kind.dimension in _GENERAL, item.uses - 2 * item.harms
        return not item.kind.outside, credit, is_general, item.confidence, slot

    leading = heapq.nlargest(_SPARE * count, active, key=support)
    compared = {
        slot: currency.statement(found, slot, corpus.items[slot])
        for slot in (*active[-_RIVALS:], *leading)
    }

    def is_sound(slot: int) -> bool:
        item, only = corpus.items[slot], found.only
        opposed = corpus.slots_of(
            link.other
            for link in corpus.links.get(item.id, ())
            if link.type in OPPOSING_EDGES or (link.type == "supersedes" and not link.outbound)
        )
        exceptions = precedence.exceptions_to(corpus, only, item)
        contested = (
            any(not only.unnarrowed.objection(corpus.items[other].kind) for other in opposed)
            or any(side.casts_doubt for side in disputes.get(item.id, ()))
            or any(precedence.holds_here(one.kind, only) for one in exceptions)
        )
        outdated = any(
            likeness.between(compared[slot], said, 0) in ("same", "differs")
            for other, said in compared.items()
            if may_replace(other, slot)
        )
        return not (contested or outdated or (item.harms and item.believed < trust.DISTRUSTED))

    def may_replace(other: int, slot: int) -> bool:
        theirs, its = corpus.items[other].kind, corpus.items[slot].kind
        if its.outside:
            return precedence.outranks(theirs, its) and precedence.holds_here(theirs, found.only)
        return other > slot and not precedence.are_apart(theirs, its)

    return [corpus.items[slot] for slot in islice(filter(is_sound, leading), count)]


def changes(added: int, locked: int, withdrawn: Sequence[str], *, is_first: bool) -> str:
    """`withdrawn` is short ids."""
    named = f" ({', '.join(withdrawn[:5])}{', …' * (len(withdrawn) > 5)})"
    parts = [
        f"{added:,} {'memory' if added == 1 else 'memories'} added" * bool(added),
        f"{locked:,} {'rule' if locked == 1 else 'rules'} locked" * bool(locked),
        f"{len(withdrawn):,} withdrawn or replaced{named}" * bool(withdrawn),
    ]
    since = "so far" if is_first else "since this agent's last session"
    return f"Changes {since}: {'; '.join(filter(None, parts)) or 'none'}."
