"""What goes with what, and the events that forget it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from alaya import limits
from alaya.access import Actor
from alaya.errors import Forbidden
from alaya.events import Event
from alaya.events.governance import Forgotten, ItemDecided, ItemOpened
from alaya.operations.erasure import Selection, Tie
from alaya.signing.words import strings
from alaya_governance.rules import comparing, policy, queue
from alaya_governance.rules.state import Act, State

ADMIN = "admin"  # The rule under which an admin clears a person, a workspace or everyone's copies.
PROVENANCE = "provenance"  # That under which evidence and earlier versions go with a memory.

_JOINED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Words of five letters or more, anything with a digit, and pairs of Chinese or like characters.
_TELLING = re.compile(rf"(?=([{_JOINED}]{{2}}))|([^\W_{_JOINED}]{{3,}})")
# Long, or with a digit, or a name in mid-sentence.
_UNUSUAL = re.compile(
    r"(?<![A-Za-z0-9])"
    r"(?:[A-Za-z0-9]{9,}+|(?=[A-Za-z]*\d)[A-Za-z0-9]{4,}+|(?<=\w )[A-Z][A-Za-z]{4,}+)"
)
_ROOT = 6  # Letters.
_READ = 4000  # Characters of a long turn whose words are looked for.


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


def all_of(body: Mapping[str, Any]) -> str:
    """Every field of a text, to search in. A payload's keys and numbers are its writer's too."""
    said = (value for _, value in strings(dict(body)))
    return plain("\0".join([*said, str(body.get("payload") or "")]))


def as_phrase(statement: str) -> str | None:
    """What a copy of a statement holds, if that is enough to know one by."""
    phrase = plain(statement).rstrip(".。!！")
    return phrase if len(phrase.encode()) >= limits.SHORTEST_COPY else None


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
    """Words are cut short, so that one is known by its other forms."""
    found = _TELLING.findall(text.casefold())
    words = {
        pair or word[:_ROOT] for pair, word in found if pair or len(word) > 4 or not word.isalpha()
    }
    return words.union(re.findall(r"\d{3,}", text))


def remnants(forgotten: str, staying: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """Of the texts that would stay, the queries, notes and reasons in which alone one of its
    unusual words would live on. No search shows those, so nobody could forget them by an id."""
    asides = {id: all_of(body) for id, body in staying.items() if _is_aside(body)}
    unusual = {word.casefold() for word in _UNUSUAL.findall(forgotten[:_READ])}
    roots = {word[: max(_ROOT, len(word) - 3)] if word[-1].isalpha() else word for word in unusual}
    roots = {root for root in roots if any(root in said for said in asides.values())}
    others = "\0".join(all_of(body) for id, body in staying.items() if roots and id not in asides)
    last = [root for root in roots if root not in others]
    return [id for id, said in asides.items() if any(root in said for root in last)]


def _is_aside(body: Mapping[str, Any]) -> bool:
    return "messages" in body or body.keys() <= {"reason", "policy", "notes", "error"}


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
