"""The events that a signed request allows. A new operation needs a line in `ASKS`, or a case."""

from collections.abc import Iterable, Iterator

from alaya.events import Event
from alaya.events import governance as gov
from alaya.events.envelope import Claim
from alaya.events.privacy import PrivacySet
from alaya.events.repair import AgentQuarantined, AgentReleased
from alaya.signing.history import History

Move = tuple[str, ...]  # An event's type and manner, and then the ids that it acts on.

# The kind of change that each operation asks for, on its targets or on the memory that it states.
ASKS = {
    "remember": "draft",
    "supersede": "draft",
    "lock": "lock",
    "unlock": "unlock",
    "retract": "retraction",
    "forget": "erasure",
    "promote": "promotion",
    "merge": "merge",
    "contradict": "dispute",
    "soul.propose_memory_update": "update",
    "soul.propose_edge": "edge",
    "connect": "edge",
}
_RESOLUTIONS = {
    "confirm": "draft",
    "correct": "draft",
    "reject": "retraction",
    "stale": "stale",
    "defer": "evidence_refresh",
}
_SETS = {
    **dict.fromkeys(("policy.set", "policy.allow", "policy.disallow"), gov.PolicySet.TYPE),
    "agent.trust": gov.TrustSet.TYPE,
    "privacy.set": PrivacySet.TYPE,
    "quarantine": AgentQuarantined.TYPE,
    "quarantine.lift": AgentReleased.TYPE,
}
_ARRANGES = {"review.assign": gov.ItemAssigned.TYPE, "review.defer": gov.ItemDeferred.TYPE}
_PROPOSALS = ("update", "dispute", "evidence_refresh")  # Asking never brings these about.


# What a revert may do to whichever memories the server finds in its span.
REVERTING = (
    *("memory.retired:retracted", "memory.retired:rejected", "memory.locked"),
    *("memory.activated", "memory.retired:superseded"),
    *("item.opened:revert", "item.opened:retraction", "item.decided:rejected"),
    *("presence.requested", "item.deferred"),
)


def move_of(event: Event) -> Move:
    manner = next(filter(None, (getattr(event, key, "") for key in ("how", "verdict", "kind"))), "")
    match event:
        case gov.EdgeAdded():
            return event.TYPE, event.source, event.target
        case gov.ItemOpened():
            return f"{event.TYPE}:{manner}", event.object_id, *filter(None, [event.other_id])
        case gov.PresenceRequested():
            manner = "hot" if event.presence == "hot" else ""
    named = (getattr(event, key, None) for key in ("memory_id", "item_id", "object_id"))
    return f"{event.TYPE}:{manner}".rstrip(":"), *filter(None, named)


def kind_of(claim: Claim) -> str | None:
    resolution = claim.terms.get("resolution", [""])[0]
    return ASKS.get(claim.operation) or _RESOLUTIONS.get(str(resolution))


def verdict_of(claim: Claim) -> str | None:
    """`accept`, `reject` or `settle`, for an operation that decides items."""
    if claim.operation in ("review.accept", "review.reject", "review.settle"):
        return claim.operation.removeprefix("review.")
    return str(claim.terms["verdict"][0]) if "verdict" in claim.terms else None


def of_asking(past: History, claim: Claim, kind: str, ends: tuple[str, ...]) -> Iterator[Move]:
    """The policy either queues the change or makes it at once."""
    for some in (ends, ends[::-1]) if kind in ("merge", "dispute") else (ends,):
        yield f"item.opened:{kind}", *some
    if "propose" in claim.terms:
        return
    for item in past.items_of(ends[0]):
        if item.kind == kind:
            yield "item.decided:accepted", item.item_id
            yield "item.approved", item.item_id
    if kind == "retraction":  # Of a draft, that is its rejection.
        yield "item.decided:rejected", ends[0]
    if kind not in _PROPOSALS:
        yield from _effects(past, kind, ends)


def of_deciding(past: History, claim: Claim, item: gov.ItemOpened) -> Iterator[Move]:
    verdict, ends = verdict_of(claim), tuple(filter(None, (item.object_id, item.other_id)))
    if claim.operation in _ARRANGES:
        yield _ARRANGES[claim.operation], item.item_id
        return
    winner = item.object_id if verdict == "accept" else None
    if verdict == "settle":
        keep = str(claim.terms.get("keep", ["both"])[0])
        winner = next((id for id in ends if id.startswith(keep)), None)
    yield f"item.decided:{'accepted' if winner == item.object_id else 'rejected'}", item.item_id
    if verdict != "reject" or item.kind in ("dispute", "evidence_refresh"):
        yield "item.approved", item.item_id
    if item.kind == "dispute":
        if winner is None:  # Both stand, and are linked.
            yield from (("edge.added", *ends), ("edge.added", *ends[::-1]))
        for loser in (id for id in ends if winner and id != winner):
            yield from _effects(past, "lock" if loser in past.locked else "draft", (winner or "",))
            yield from _retiring(loser, ("rejected", "retracted", "superseded"))
    elif verdict == "accept" and item.revert:
        for one in item.revert.restorations:
            if one.is_an_acceptance:
                yield from _effects(past, "draft", (one.memory_id,))
            yield from _retiring(one.memory_id, ["retracted"] * (one.standing == "retired"))
            yield from [("memory.locked", one.memory_id)] * (one.standing == "locked")
            yield from [("presence.requested", one.memory_id)] * bool(one.presence)
    elif verdict == "accept":
        yield from _effects(past, item.kind, ends)
    elif item.item_id == item.object_id or item.kind == "evidence_refresh":
        yield from _effects(past, "retraction", ends)


def of_setting(claim: Claim) -> Iterator[Move]:
    if claim.operation in _SETS:
        yield (_SETS[claim.operation],)


def decides_items(claim: Claim) -> bool:
    is_review = claim.operation.startswith(("review.", "soul."))
    return claim.operation in _ARRANGES or (is_review and verdict_of(claim) is not None)


def _effects(past: History, kind: str, ends: tuple[str, ...]) -> Iterator[Move]:
    id = ends[0]
    if kind in ("draft", "lock", "promotion"):
        yield "memory.activated", id
        for old in _replaced_by(past, id):
            yield from _retiring(old, ["superseded"])
            if old in past.locked:
                yield "memory.locked", id
    match kind:
        case "lock" | "unlock":
            yield f"memory.{kind}ed", id
        case "promotion":
            yield "memory.promoted", id
        case "retraction":
            yield from _retiring(id, ("retracted", "rejected"))
        case "erasure":
            yield "object.forgotten", id
        case "update":
            yield from (("memory.updated", id), ("presence.requested", id))
        case "stale":
            yield "presence.requested", id
        case "edge":
            yield "edge.added", *ends
        case "merge":
            for end in ends:
                yield from (("memory.retired:merged", end), ("memory.supported", end))


def _retiring(id: str, ways: Iterable[str]) -> Iterator[Move]:
    return ((f"memory.retired:{how}", id) for how in ways)


def _replaced_by(past: History, id: str) -> list[str]:
    """A draft may replace a draft that would have replaced another."""
    chain = [id]
    while (draft := past.drafts.get(chain[-1])) and draft.supersedes not in (None, *chain):
        chain.append(draft.supersedes or "")
    return chain[1:]
