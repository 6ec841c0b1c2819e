"""The words of a capsule or a template, and what makes one let go of a member."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from alaya import likeness
from alaya.events import Event
from alaya.events import governance as gov
from alaya.events.garden import PRUNED
from alaya.events.repair import MemoryHeld, MemoryRestored
from alaya.vocabulary import Dimension
from alaya_governance.rules.state import State

Words = Mapping[str, Any]

LONGEST_MEMBER = 600  # Characters. A longer text is no statement, and gains nothing by it.
_CITED = 100


def line(text: str) -> str:
    """With a full stop, since a prompt's block runs the lines together."""
    plain = " ".join(text.split())
    return plain if plain.endswith(tuple(".!?。！？")) else f"{plain}."


def capsule(members: Mapping[str, Words]) -> dict[str, Any]:
    """A line for each member, word for word: nothing shorter is sure to be true."""
    text = "\n".join(line(one["text"]) for one in members.values())
    return {"text": text, "covers": list(members), **_shared(members)}


def template(members: Mapping[str, Words]) -> dict[str, Any] | None:
    if not (
        found := likeness.template([" ".join(one["text"].split()) for one in members.values()])
    ):
        return None
    cases = "; ".join(" / ".join(values) for values in found[1])
    return {"text": f"{found[0]} ({len(members)} cases: {cases})", **_shared(members)}


def _shared(members: Mapping[str, Words]) -> dict[str, Any]:
    """It cites its members and all that they cite, which then outlasts them."""
    cited = (ref for one in members.values() for ref in one.get("evidence") or ())
    tags = (tag for one in members.values() for tag in one.get("tags") or ())
    return {
        "evidence": list(dict.fromkeys((*members, *cited)))[:_CITED],
        "tags": list(dict.fromkeys(tags))[:_CITED] or None,
        "path": next(iter(members.values())).get("path"),
    }


def dimension(of: Iterable[Dimension | None]) -> Dimension:
    """The commonest, unless that would bind agents, or fade in a week."""
    usual = Counter(one for one in of if one in ("procedure", "decision", "fact"))
    return usual.most_common(1)[0][0] if usual else "fact"


def lines(body: Words) -> dict[str, str]:
    """By member, if it still quotes them."""
    said, covered = body.get("text", "").split("\n"), body.get("covers") or ()
    return dict(zip(covered, said, strict=True)) if len(said) == len(covered) else {}


def without(body: Words, leaving: Mapping[str, Words]) -> dict[str, Any]:
    """Their lines, and their tags and evidence too."""
    kept = {id: said for id, said in lines(body).items() if id not in leaving}
    rest = {**body, "text": "\n".join(kept.values()), "covers": list(kept)}
    for name in ("evidence", "tags"):
        theirs = {*leaving, *(one for said in leaving.values() for one in said.get(name) or ())}
        rest[name] = [one for one in body.get(name) or () if one not in theirs] or None
    return rest


def is_last_copy(body: Words, leaving: Collection[str], pruned: Collection[str]) -> bool:
    """Whether it can drop these members, and must, since it alone has the words of others."""
    return any(id in pruned and id not in leaving for id in lines(body))


def unsettled(events: Sequence[Event]) -> Iterator[str]:
    """The memories that a capsule could no longer repeat in good faith."""
    for event in events:
        match event:
            case MemoryRestored(restoration=to) if not to.wording and {to.was, to.standing} == {
                "active",
                "locked",
            }:
                pass
            case gov.MemoryRetired() | MemoryHeld() | MemoryRestored():
                yield event.memory_id
            case gov.MemoryUpdated(text=str()) | gov.PresenceRequested(presence="dormant"):
                yield event.memory_id
            case gov.Forgotten() if event.rule not in (PRUNED, gov.RETENTION):
                yield event.object_id


def disputed(state: State, some: Iterable[str]) -> Iterator[str]:
    """Both sides, once both are accepted and shared. Or any draft could end a capsule."""
    for memory in (state.memories[id] for id in some):
        for _, other in state.paired(memory.id, "dispute"):
            if all(one.vouched and one.is_shared for one in (memory, other)):
                yield from (memory.id, other.id)
