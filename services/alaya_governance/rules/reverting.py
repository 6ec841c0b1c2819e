"""From the decisions to revert, to how each memory must be put back."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from alaya import ids
from alaya.events import Event
from alaya.events import governance as gov
from alaya.events.governance import Restoration, RevertTerms
from alaya.events.repair import EdgeRemoved, MemoryRestored
from alaya_governance.rules.state import Memory

# Each aspect is put back by itself. `standing` is paired with the successor; None is not yet made.
Aspects = dict[str, Any]
Chosen = Collection[tuple[str, str]]  # Decisions, each with a memory that it changed.

_UNMADE: Aspects = {"standing": None, "presence": "hot"}
_EVIDENCE: Aspects = {"standing": ("evidence", None), "presence": "hot"}


@dataclass(frozen=True, slots=True)
class Move:
    decision: str
    event: Event


@dataclass
class Plan:
    # By the memory that leads it: what must be put back together.
    groups: dict[str, RevertTerms] = field(default_factory=dict)
    kept: dict[str, str] = field(default_factory=dict)  # With the reason.

    def add(self, lead: str, **more: Iterable[Any]) -> None:
        terms = self.groups.get(lead, RevertTerms())
        longer = {name: (*getattr(terms, name), *some) for name, some in more.items()}
        self.groups[lead] = terms.model_copy(update=longer)

    def lead_of(self, id: str) -> str:
        those = self.groups.items()
        return next((lead for lead, terms in those if id in terms.memories), id)


def plan(
    memories: Mapping[str, Memory],
    timelines: Mapping[str, Sequence[Move]],
    chosen: Chosen,
    backed: Collection[str] = (),
    erased: Collection[str] = (),
) -> Plan:
    """`backed` is what somebody else has said too, which is not the chosen decisions' alone.
    `erased` is the texts that have been forgotten."""
    found, restorations = Plan(), dict[str, Restoration]()
    for id in dict.fromkeys(id for _, id in chosen):
        memory, moves = memories[id], timelines[id]
        decisions = {move.decision for move in moves if (move.decision, id) in chosen}
        outcome = _put_back(memory, moves, decisions, is_backed=id in backed)
        if isinstance(outcome, str):
            found.kept[id] = outcome
        elif outcome and outcome.wording in erased:
            found.kept[id] = "Its earlier words were forgotten, which cannot be undone."
        elif outcome:
            restorations[id] = outcome
        if edges := _edges(moves, decisions):
            found.add(id, edges=edges)
    for id, restoration in restorations.items():
        heir = memories[id].superseded_by or ""
        if heir in found.kept:
            found.kept[id] = f"{ids.short(heir)}, which replaced it, stays."
        elif heir in memories and memories[heir].superseded_by and heir not in restorations:
            found.kept[id] = f"{ids.short(heir)}, which replaced it, has been replaced in turn."
        else:
            found.add(_lead(id, memories, restorations), restorations=[restoration])
    return found


def _lead(id: str, memories: Mapping[str, Memory], restorations: Mapping[str, Restoration]) -> str:
    while (heir := memories[id].superseded_by) and heir in restorations:
        id = heir
    accepted = (other for other, one in restorations.items() if one.is_an_acceptance)
    return next((other for other in accepted if memories[other].supersedes == id), id)


def _put_back(
    memory: Memory, moves: Sequence[Move], decisions: Collection[str], *, is_backed: bool
) -> Restoration | str | None:
    """Or why it cannot be; or None if it is back already."""
    states, made = [_UNMADE if memory.dimension else _EVIDENCE], []
    for decision, some in groupby(moves, lambda move: move.decision):
        states.append(dict(states[-1]))
        made.append(decision)
        for move in some:
            states[-1] |= _changes(move.event)
    now = states[-1] | {"presence": memory.presence}
    if memory.dimension and made[0] in decisions:
        if memory.is_live and is_backed:
            return "Somebody else has said or checked it too."
        gone = Restoration(memory_id=memory.id, was=memory.standing, standing="retired")
        return gone if memory.is_live else None
    if memory.forgotten:
        return "It was forgotten, which cannot be undone."
    wanted = dict(now)
    for decision, before, after in reversed(list(zip(made, states, states[1:], strict=False))):
        for name in after if decision in decisions else ():
            if after[name] != before[name] and wanted[name] not in (before[name], after[name]):
                if name != "presence":
                    return f"It has changed since. Revert decision {ids.short(made[-1])} first."
            elif after[name] != before[name]:
                wanted[name] = before[name]
    standing = wanted.pop("standing")[0]
    changed = {name: value for name, value in wanted.items() if value != now[name]}
    if standing == memory.standing and (not changed or standing == "retired"):
        return None
    changed |= {"reworded_from": memory.text} if "wording" in changed else {}
    named = {"memory_id": memory.id, "was": memory.standing, "standing": standing}
    return Restoration.model_validate(named | changed)


def _changes(event: Event) -> Aspects:
    found: Aspects = {}
    match event:
        case gov.MemoryDrafted():
            found = {"standing": ("draft", None), "wording": event.text}
        case gov.MemoryActivated() | gov.MemoryUnlocked():
            found = {"standing": ("active", None)}
        case gov.MemoryLocked():
            found = {"standing": ("locked", None)}
        case gov.MemoryRetired():
            found = {"standing": ("retired", event.successor)}
        case gov.MemoryUpdated():
            found = {"wording": event.text}
        case gov.MemoryPromoted():
            found = {"origin": "validated"}
        case MemoryRestored(restoration=to):
            found = to.model_dump(exclude={"memory_id", "was", "reworded_from"}) | {
                "standing": (to.standing, None)
            }
    found |= event.model_dump(include={"origin", "confidence", "presence"})
    is_link = isinstance(event, gov.EdgeAdded)  # Its confidence is not the memory's.
    return {} if is_link else {name: one for name, one in found.items() if one is not None}


def _edges(moves: Sequence[Move], decisions: Collection[str]) -> list[tuple[str, str, str]]:
    standing = {}
    for move in moves:
        match move.event:
            # What comparing found holds only while its memory does.
            case gov.EdgeAdded(unreviewed=False) as edge if move.decision in decisions:
                standing[edge.edge_id] = (edge.edge_id, edge.source, edge.target)
            case EdgeRemoved(edge_id=id):
                standing.pop(id, None)
    return list(standing.values())
