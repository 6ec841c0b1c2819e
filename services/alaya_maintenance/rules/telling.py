"""What the garden does, and what it has found, in words."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from alaya import ids
from alaya.events import Event, garden
from alaya.events.maintenance import PresenceChanged
from alaya.operations.garden import Step
from alaya.operations.health import Action
from alaya.vocabulary import Fading, GardenRole, Retention, Suggestion, Symptom
from alaya_maintenance.rules.memories import Memory

_FADING: dict[Fading, str] = {
    "idle": "{idle}",
    "ended": "Its period is over.",
    "episode": "It is an episode. {idle}",
    "unsourced": "It has no source, and was never used or said again. {idle}",
    "outvoted": "A later memory contradicts it, and is the one in use.",
    "covered": "A capsule holds its words. {idle}",
    "revived": "What had lowered it no longer holds.",
}
_GRADES: dict[Retention, str] = {
    "working": "It has not earned more.",
    "consolidated": "It is a week old or more, and was used or said again.",
    "canon": "It is a month old or more, and in steady use. It will never be deleted.",
    "archived": "It is dormant, and is kept.",
    "tombstoned": "It may be deleted. After a day, a reviewer is asked.",
}
_SUGGESTIONS: dict[Suggestion, str] = {
    "merge": "{strength:.0%} of their words are the same.",
    "path": "They were used together three times or more.",
    "neighbours": "They are on one subject, and both are in use.",
    "shortcut": "Each has a strong link to a third, and they have none to each other.",
    "capsule": "They are a cluster whose links weigh {strength:.2f} on average.",
    "template": "They are worded alike, but for a value or two.",
    "erasure": "It has been a tombstone for a day.",
}
SUMMARIES: dict[Symptom, str] = {
    "stale_code": "The code that these name was deleted or rewritten",
    "stale_evidence": "What these cite has changed",
    "broken_pointer": "What these cite was forgotten",
    "passed_over": "A later memory keeps being used in place of these",
    "verification_expiring": "The check on these is running out",
    "recurring": "These turns keep being used, and no memory states them",
    "orphan": "These have no source, no link and no use",
}


def idleness(memory: Memory, now: datetime) -> str:
    return f"Idle for {memory.idle_days(now):.0f} days, with retention {memory.retained(now):.2f}."


def fading(memory: Memory, now: datetime) -> str:
    """Why it is where it is."""
    return _FADING[memory.why or "idle"].format(
        idle=idleness(memory, max(now, memory.moved_at or now))
    )


def steps(role: GardenRole, event: Event, memory: Memory | None = None) -> Iterator[Step]:
    def step(action: str, why: str, *about: str) -> Step:
        return Step(role=role, action=action, object_ids=list(about), why=why)

    match event:
        case PresenceChanged() if memory and event.at:
            yield step(f"make {event.presence}", fading(memory, event.at), event.memory_id)
        case garden.RetentionChanged():
            yield step(f"mark {event.retention}", _GRADES[event.retention], event.memory_id)
        case garden.Noticed():
            why = f"{event.symptom.replace('_', ' ').capitalize()}."
            yield step("raise finding", why, event.object_id)
        case garden.NoticeCleared():
            why = f"No longer: {event.symptom.replace('_', ' ')}."
            yield step("clear finding", why, event.object_id)
        case garden.Suggested():
            why = _SUGGESTIONS[event.kind].format(strength=event.strength)
            yield step(f"propose {event.kind}", why, *event.memories)
        case garden.PathsChanged():
            for one in event.paths:
                why = f"Used {one.kind}: weight {one.weight:.2f}, supports {one.supports}."
                action = "retire path" if one.is_barred else "update path"
                yield step(action, why, one.source, one.target)
        case garden.GraphSnapshot():
            for cluster in event.clusters:
                why = f"Its links weigh {cluster.weight:.2f} on average."
                yield step("record cluster", why, *cluster.members)


def finding(symptom: Symptom, other: str | None, until: datetime | None) -> str:
    """`other` is None where the reader may not see it."""
    named = ids.short(other) if other else "something"
    return {
        "stale_evidence": f"It cites {named}, which has since been retired or reworded.",
        "broken_pointer": f"It cites {named}, which was forgotten.",
        "passed_over": f"Three times or more it was given, and the later {named} was used.",
        "verification_expiring": f"A person's check of it lasts until {until and until.date()}.",
        "recurring": "It was used three times or more.",
        "orphan": "An agent said it, and nothing has borne it out.",
    }[symptom]


def actions(
    id: str, memory: Memory | None, symptom: Symptom | None = None, other: str | None = None
) -> list[Action]:
    named = {"object_id": id}
    keep = Action(type="keep", operation="keep", input=named)
    if memory and memory.question:  # Governance is asking the same, and one answer does for both.
        keep = Action(type="keep", operation="review.accept", input={"id": memory.question})
    remove = Action(type="remove", operation="retract", input=named)
    rewrite = Action(type="rewrite", operation="supersede", input=named, needs=["text"])
    match symptom:
        case "recurring":
            cites = {"evidence": [id]}
            return [Action(type="state", operation="remember", input=cites, needs=["text"]), keep]
        case "passed_over" if other:
            pair = {"object_id": other, "other_id": id}
            return [remove, Action(type="dispute", operation="contradict", input=pair), keep]
        case "stale_code":
            return [rewrite, remove, keep]
        case "orphan":
            return [remove, keep, rewrite]
        case None:
            return [keep, remove, _lock(id)]
    return [keep, rewrite, remove]


def at_a_checkpoint(id: str, offered: Sequence[Action]) -> list[Action]:
    """Keep and remove, in the finding's order; and lock."""
    return [*(one for one in offered if one.type in ("keep", "remove")), _lock(id)]


def _lock(id: str) -> Action:
    return Action(type="lock", operation="lock", input={"object_id": id})
