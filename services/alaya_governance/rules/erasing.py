"""What goes with what, and the events that forget it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from alaya.access import Actor
from alaya.errors import Forbidden
from alaya.events import Event
from alaya.events.governance import Forgotten, ItemDecided, ItemOpened
from alaya.operations.erasure import Selection, Tie
from alaya_governance.rules import comparing, policy, queue
from alaya_governance.rules.state import Act, State

ADMIN = "admin"  # The rule under which an admin clears a person, a workspace or everyone's copies.
PROVENANCE = "provenance"  # That under which evidence and earlier versions go with a memory.

# A shorter statement, such as "Use tabs", is found in turns that have nothing to do with it.
_SHORTEST_COPY = 12
_JOINED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Words of five letters or more, anything with a digit, and pairs of Chinese or like characters.
_TELLING = re.compile(rf"(?=([{_JOINED}]{{2}}))|([^\W_{_JOINED}]{{3,}})")


@dataclass(frozen=True, slots=True)
class Target:
    id: str
    tie: Tie
    rule: str | None = None  # With none, the policy decides whether it goes or waits for review.
    waits: bool = False


def authority(actor: Actor, chosen: Selection) -> str | None:
    """The rule under which all of it goes at once, if there is one."""
    if not (chosen.object_id or actor.is_person):
        raise Forbidden(
            "An agent can ask to forget only by an id.",
            hint="Give `object_id`, or ask the person to run `alaya forget`.",
        )
    is_wide = chosen.everything or chosen.everyone or chosen.person not in (None, actor.person)
    if is_wide and not actor.holds("admin"):
        raise Forbidden(
            "Only an admin can forget what is other people's alone.",
            hint="Forget by an id, a phrase, a session or your own name, or ask an admin.",
        )
    return ADMIN if is_wide else None


def plain(text: str) -> str:
    return " ".join(text.casefold().split())


def as_phrase(statement: str) -> str | None:
    """What a copy of a statement holds, if that is enough to know one by."""
    phrase = plain(statement).rstrip(".。!！")
    return phrase if len(phrase.encode()) >= _SHORTEST_COPY else None


def repeats(one: str, other: str) -> bool:
    """Whether two statements that were drawn from one turn are two readings of one sentence."""
    ours, theirs = set(comparing.terms(one)), set(comparing.terms(other))
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def betrays(reason: str, words: Iterable[str]) -> bool:
    """Whether a reason for forgetting would keep some of what is forgotten."""
    told, whole = _telling(reason), plain(reason)
    quoted = (phrase for one in words if (phrase := plain(one).rstrip(".。")))
    return any(one in whole or not told.isdisjoint(_telling(one)) for one in quoted)


def _telling(text: str) -> set[str]:
    found = _TELLING.findall(text.casefold())
    return {pair or word for pair, word in found if pair or len(word) > 4 or not word.isalpha()}


def erase(
    state: State, act: Act, targets: Iterable[Target], erasure: str, reason: str | None
) -> list[Event]:
    """`state` has those of the targets that the policy decides, or that may have open items."""
    events: list[Event] = []
    for target in targets:
        memory = state.memories.get(target.id)
        rule = target.rule or (memory and policy.at_once(state, act.actor, "erasure", memory))
        if memory and memory.forgotten:
            continue
        if rule and not target.waits:
            told = reason if target.tie == "named" else None
            events.append(Forgotten(object_id=target.id, rule=rule, text=told, erasure=erasure))
            waiting = state.open_items(target.id)
            events += [ItemDecided(item_id=one.id, verdict="superseded") for one in waiting]
        else:
            id = act.new_id("item", target.id)
            change = ItemOpened(item_id=id, kind="erasure", object_id=target.id, text=reason)
            events += queue.ask(state, act, change).events
    return list(dict.fromkeys(events))  # Both sides of a dispute close it.
