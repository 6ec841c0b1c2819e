"""Whether an entry holds what its claim asked for, and nothing else."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, cast, get_args

from alaya import ids, operations
from alaya.access import within
from alaya.errors import NotFound
from alaya.events import Entry, Worded
from alaya.events import governance as gov
from alaya.events.envelope import Claim
from alaya.events.perception import ExtractionSet
from alaya.events.privacy import PrivacySet
from alaya.events.recall import EmbeddingsSet
from alaya.ontology import Structure
from alaya.privacy import KINDS, PrivacyTerms
from alaya.redaction import has_personal_marks, readable
from alaya.signing import grants, words
from alaya.signing.claims import is_target
from alaya.signing.history import History, objects_in
from alaya.vocabulary import ItemKind, Sensitivity


class Doubt(NamedTuple):
    """`forged` contradicts the signature. `unproven` is the server's own word, true or not."""

    level: Literal["forged", "unproven"]
    why: str


# These only ask for a second look, or close what the entry has overtaken.
_HARMLESS = (
    *("item.opened:dispute", "item.opened:merge", "item.decided:superseded"),
    *("item.decided:expired", "pair.doubted", "memory.compared", "presence.requested:hot"),
)
# A server adds these by comparing memories, which nobody can sign for beforehand.
_INFERRED = ("memory.supported", "memory.retired:merged")
_ERASING = ("object.forgotten", "item.opened:erasure")
_OF_A_CAPSULE = ("memory.updated", "memory.retired:retracted", "edge.added", "object.forgotten")
_ITEM_FIELDS = ("id", "ids", "proposal_id", "proposal_ids")
_PERIOD = ("valid_from", "valid_until")
_STATING = {"text", "correction"}
_STORED_AS = {
    "person": "assignee",
    "edge_type": "type",
    "storage_tier": "tier",
    "retention_state": "retention",
}


def doubts(past: History, entry: Entry, claim: Claim) -> Iterator[Doubt]:
    """`past` has met this entry, and has not yet applied it."""
    try:
        owner = operations.find(claim.operation).owner
    except NotFound:
        yield Doubt("forged", "It signs an operation that this Alaya does not know.")
        return
    if owner != entry.service:
        yield Doubt("forged", f"It signs `{claim.operation}`, which {entry.service} does not do.")
        return
    targets = {
        name: [past.starting(str(given)) for given in values]
        for name, values in claim.terms.items()
        if is_target(name) and name != "keep"
    }
    if any(len(found) > 1 for some in targets.values() for found in some):
        yield Doubt("unproven", "It signs the start of an id, and several ids start so.")
    named = [id for some in targets.values() for found in some for id in found]
    yield from _terms(past, entry, claim)
    yield from _words(past, entry, claim, named)
    for event in entry.events:
        if isinstance(event, EmbeddingsSet | ExtractionSet) and claim.operation != event.TYPE:
            yield Doubt("forged", f"`{claim.operation}` does not ask for `{event.TYPE}`.")
    if entry.service == "governance":
        yield from _drafts(past, entry, claim, named)
        yield from _moves(past, entry, claim, named)
    elif "object_id" in targets:
        acted_on = {getattr(event, "object_id", None) for event in entry.events} - {None}
        if not acted_on <= set(named):
            yield Doubt("forged", "It acts on another memory than the one that was signed.")


def _scalars(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _scalars(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _scalars(item, name)
    else:
        yield name, value


def _terms(past: History, entry: Entry, claim: Claim) -> Iterator[Doubt]:
    """A signed choice or number must be that of each event's field of the same name."""
    terms = {_STORED_AS.get(name, name): some for name, some in claim.terms.items()}
    changed = set()
    for event in entry.events:
        stored = list(_scalars(event.model_dump(mode="json")))
        if isinstance(event, gov.PolicySet):
            changed |= _policy_changes(past.policy, event, claim)
        elif isinstance(event, PrivacySet) and claim.operation == "privacy.set":
            whose = entry.actor.person if "mine" in claim.terms else None
            asked = {name: some[0] for name, some in claim.terms.items()}
            wanted = past.privacy.get(whose, PrivacyTerms()).changed(asked)
            changed |= {"terms"} if (event.person, event.terms) != (whose, wanted) else set()
        elif isinstance(event, gov.TrustSet | gov.ItemAssigned):  # Leaving one out clears it.
            changed |= {key for key, one in stored if one is not None} - {"item_id", *terms}
        if claim.operation == "policy.disallow" or isinstance(event, gov.ItemDecided):
            continue
        for name, signed in terms.items():
            held = [one for key, one in stored if key == name]
            is_capped = name == "confidence" and claim.operation != "soul.propose_memory_update"
            is_capped |= name == "sensitivity"  # It may be raised, which `_drafts` checks.
            if held and not (is_target(name) or is_capped) and any(s not in held for s in signed):
                changed.add(name)
    for name in sorted(changed):
        yield Doubt("forged", f"Its `{name}` is not what was signed.")


def _policy_changes(before: gov.PolicySet | None, event: gov.PolicySet, claim: Claim) -> set[str]:
    """Those that were not asked for."""

    def parts(policy: gov.PolicySet) -> dict[str, Any]:
        name = claim.terms.get("name", [None])[0]
        others = [rule for rule in policy.terms.rules if rule.name != name]
        return {"preset": policy.preset, **dict(policy.terms), "rules": others}

    old, new = parts(before or gov.PolicySet(preset=event.preset)), parts(event)
    asked = {*claim.terms, *["triage_floor"] * ("no_triage" in claim.terms)}
    return {name for name in new if new[name] != old[name]} - asked


def _written(entry: Entry) -> list[str]:
    return [text.id for text in entry.texts if text.digest]


def _words(past: History, entry: Entry, claim: Claim, named: list[str]) -> Iterator[Doubt]:
    # A request with no statement of its own may carry on the words of what it names.
    items = [past.items[id] for id in named if id in past.items]
    items += [item for id in named for item in past.items_of(id)]
    sources = [past.wording.get(id) for id in (*named, *(item.object_id for item in items))]
    sources = [] if _STATING & set(claim.fields) else [*sources, *(item.text for item in items)]
    earlier = set(filter(None, sources)).difference(_written(entry))
    known = {said for id in earlier for _, said in words.strings(dict(past.words(id)))}
    is_known = all(id in past.texts for id in earlier)

    checked = {"text", "reason", "content", *({"path", "domain"} & set(claim.fields))}
    turns = {
        getattr(event, "text", None) for event in entry.events if event.TYPE == "turn.captured"
    }
    mended = {
        event.text
        for event in entry.events
        if isinstance(event, gov.MemoryUpdated) and past.is_gardens(event.memory_id)
    }
    for id in filter(past.texts.__contains__, _written(entry)):
        if id in mended and past.wording.keys().isdisjoint(filter(past.is_gardens, named)):
            continue  # A capsule has lost a line, which `_moves` reports.
        text = past.texts[id]
        unsigned = any(
            not words.is_signed(field, said, text.salts, claim.words)
            and (field == "reason" or (is_known and said not in known))
            for field, said in words.strings(text.words)
            if field in checked and (field != "path" or said)
        )
        if unsigned and entry.service == "governance":
            yield Doubt("forged", "Its words are not those that were signed.")
        elif unsigned and id in turns:
            yield Doubt("unproven", "A turn was stored in other words than it was sent in.")
        elif any(
            has_personal_marks(said)
            and readable(said, KINDS)
            and not words.is_exact(field, said, text.salts, claim.words)
            for field, said in words.strings(text.words)
            if field in checked
        ):
            yield Doubt("unproven", "Some personal details were masked, so the rest are unchecked.")


def _drafts(past: History, entry: Entry, claim: Claim, named: list[str]) -> Iterator[Doubt]:
    for event in entry.events:
        match event:
            case gov.MemoryDrafted(text=text) | gov.MemoryUpdated(text=str(text)) if (
                text not in _written(entry)
            ):
                yield Doubt("forged", "A memory is given words that are not this entry's.")
        if not isinstance(event, gov.MemoryDrafted):
            continue
        old_one = (
            past.drafts.get(event.supersedes or "") if claim.operation == "supersede" else None
        )
        asked = claim.terms.get("sensitivity", [old_one.sensitivity if old_one else "public"])[0]
        if not within(cast(Sensitivity, asked), event.sensitivity):
            yield Doubt("forged", "Its `sensitivity` is not what was signed.")
        elif asked != event.sensitivity and (old_one or claim.operation in ("remember", "lock")):
            yield Doubt("unproven", f"The server raised its sensitivity to {event.sensitivity}.")
        for name in _unasked(past, event, claim):
            yield Doubt("forged", f"Its `{name}` is not what was signed.")
        yield from _structure(past.words(event.text), claim)
        if claim.operation in ("remember", "lock"):
            if event.supersedes:
                old = ids.short(event.supersedes)
                yield Doubt("unproven", f"The server read it as a correction of {old}.")
        elif event.supersedes not in (None, *named):
            yield Doubt("forged", "It replaces another memory than the one that was signed.")


def _structure(stored: Mapping[str, Any], claim: Claim) -> Iterator[Doubt]:
    if claim.operation == "promote" or not (structure := Structure.in_words(stored)):
        return
    if "predicate" not in claim.fields:
        yield Doubt("forged", "It has a structure, and none was signed.")
    elif not all(one.name in stored["text"] for one in structure.participants):
        yield Doubt("unproven", "Its structure names what its signed words do not.")


def _unasked(past: History, draft: gov.MemoryDrafted, claim: Claim) -> Iterator[str]:
    """What a request leaves out is signed too: it is the default, or that of what it replaces."""
    usual: dict[str, str] = {}
    earlier: Mapping[str, Any] | None = {}
    if claim.operation in ("remember", "lock"):
        usual = {
            "scope": "global_domain" if "domain" in claim.fields else "project",
            "dimension": "constraint" if claim.operation == "lock" else "fact",
        }
    elif claim.operation == "supersede":
        if old := past.drafts.get(draft.supersedes or ""):
            usual = {"scope": old.scope}
        earlier = past.words(past.wording.get(draft.supersedes or "")) or None
    else:
        return
    yield from (n for n in usual if n not in claim.terms and getattr(draft, n) != usual[n])
    yield from (n for n in _PERIOD if (n in claim.terms) != bool(getattr(draft, n)))
    if not (stored := past.words(draft.text)):
        return
    for name in ("path", "domain"):
        if name in claim.fields or name in claim.terms:  # `_words` checks which one it is.
            is_right = bool(stored.get(name)) == (name in claim.fields)
        else:
            is_right = earlier is None or stored.get(name) == earlier.get(name)
        if not is_right:
            yield name


def _moves(past: History, entry: Entry, claim: Claim, named: list[str]) -> Iterator[Doubt]:
    allowed, unproven = set(grants.of_setting(claim)), set[grants.Move]()
    memories = tuple(id for id in named if id in past.makers)
    moves = list(map(grants.move_of, entry.events))
    new_id, states = ids.derive(entry.id, "memory"), bool(_STATING & set(claim.fields))
    if claim.operation == "soul.resolve":
        allowed |= {("delivery.resolved", id) for id in memories}
    if kind := grants.kind_of(claim):
        widens = kind == "promotion" and ("scope" in claim.terms or "domain" in claim.fields)
        if widens and ("memory.drafted", new_id) not in moves:  # It was there already.
            for twin in {id for event in entry.events for id in objects_in(event)}:
                unproven |= set(grants.of_asking(past, claim, "draft", (twin,)))
                unproven |= {("memory.supported", twin)}
        if states or widens:
            allowed |= {
                ("memory.drafted", new_id),
                *grants.of_asking(past, claim, "draft", (new_id,)),
            }
            allowed |= set(grants.of_asking(past, claim, kind, (new_id,)))
        if states:
            for twin, is_same in _twins(past, entry, claim):
                (allowed if is_same else unproven).update(
                    [("memory.supported", twin), ("memory.updated", twin)],
                    grants.of_asking(past, claim, kind, (twin,)),
                )
        elif memories:
            allowed |= set(grants.of_asking(past, claim, kind, memories))
    elif grants.decides_items(claim):
        for granted, is_sure in _decisions(past, claim, moves):
            (allowed if is_sure else unproven).update(granted)
    elif claim.operation == "undo":  # The import's id is signed, and not what it brought.
        own = [move[1] for move in moves if past.makers.get(move[-1]) == entry.actor.person]
        for kind in ("retraction", "erasure"):
            unproven |= {move for id in own for move in grants.of_asking(past, claim, kind, (id,))}

    elif claim.operation in ("revert", "review.undo"):
        unproven |= {move for move in moves if move[0] in grants.REVERTING}
    # What goes with a named object, or matches a phrase, is the server's finding.
    erases = claim.operation == "forget" and "object_id" not in claim.terms
    erases |= any(move[0] == "object.forgotten" for move in (allowed | unproven) & set(moves))
    for event, move in zip(entry.events, moves, strict=True):
        if move in allowed or move[0] in _HARMLESS:
            continue
        what = " ".join([f"`{move[0]}`", *map(ids.short, move[1:])])
        is_exception = isinstance(event, gov.EdgeAdded) and event.edge_type == "exception_to"
        is_aside = (move[0] in _INFERRED or is_exception) and bool(allowed & set(moves))
        # What a draft would replace is said where it was made, which this reader may not see.
        heir = getattr(event, "successor", None)
        is_aside |= heir not in past.drafts and ("memory.activated", heir) in allowed | unproven
        is_aside |= move[0] in _ERASING and erases
        is_aside |= isinstance(event, gov.ItemOpened) and bool(event.shaken_by)
        # A capsule follows its members, and takes over their links.
        is_aside |= move[0] in _OF_A_CAPSULE and any(map(past.is_gardens, move[1:]))
        if move in unproven or is_aside or type(event).__module__ != gov.__name__:
            yield Doubt("unproven", f"{what} follows from the server's judgement.")
        else:
            yield Doubt("forged", f"`{claim.operation}` as it was signed does not ask for {what}.")


def _decisions(
    past: History, claim: Claim, moves: list[grants.Move]
) -> Iterator[tuple[Iterable[grants.Move], bool]]:
    """What each item that the entry acts on allows, and whether it is surely one that was meant."""
    given = tuple(
        str(id) for name, some in claim.terms.items() for id in some if name in _ITEM_FIELDS
    )
    # The server takes a memory's id for its one open item, but only if no item has that id.
    by_memory = tuple(one for one in given if past.items.keys().isdisjoint(past.starting(one)))
    for id in {move[1] for move in moves if move[0].startswith("item.")}:
        if (item := past.items.get(id)) is None:
            # It was opened in an entry that this reader may not see, so its kind is not known.
            for move in moves if id.startswith(given) else ():
                for kind in get_args(ItemKind):
                    guess = gov.ItemOpened(item_id=id, kind=kind, object_id=(*move[1:], id)[0])
                    yield grants.of_deciding(past, claim, guess), False
        elif id.startswith(given):
            yield grants.of_deciding(past, claim, item), True
        elif item.object_id.startswith(by_memory) or (item.edge and not given):  # Or by a filter.
            yield grants.of_deciding(past, claim, item), False


def _twins(past: History, entry: Entry, claim: Claim) -> Iterator[tuple[str, bool]]:
    """A statement may land on a memory that is there already. Is it in the very same words?"""

    def plain(text: object) -> str:
        return " ".join(str(text).lower().split()).rstrip(".。")

    written = _written(entry)
    said = {
        plain(text.words["text"])
        for id in written
        if (text := past.texts.get(id))
        and words.is_signed("text", str(text.words.get("text")), text.salts, claim.words)
    }
    if any(isinstance(event, gov.MemoryDrafted) for event in entry.events) or not written:
        return
    for id in {id for event in entry.events for id in objects_in(event)}:
        its = past.words(past.wording.get(id)).get("text")
        about = [event for event in entry.events if id in objects_in(event)]
        if its and plain(its) in said:
            yield id, True
        elif not its or not said:  # Erased, which is reported by itself if nobody asked for it.
            yield id, not its and not said
        elif any(isinstance(one, Worded) and one.text in written for one in about) or all(
            isinstance(one, gov.ItemOpened) for one in about
        ):
            yield id, False
