"""Checking who wrote a workspace's entries, with no trust in the server that gave them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from alaya.events import Entry
from alaya.events import governance as gov
from alaya.events.envelope import Claim, Signature
from alaya.events.perception import ExtractionSet
from alaya.events.recall import EmbeddingsSet
from alaya.events.repair import AgentReleased, MemoryReleased, MemoryRestored
from alaya.operations.erasure import READING_ALL
from alaya.operations.identity import HeldKey, StoredText
from alaya.signing import binding, claims
from alaya.signing.binding import Doubt
from alaya.signing.history import History

# By person and key, a time by which they surely held it. This is all that is trusted.
Pins = Mapping[str, Mapping[str, datetime]]

_LATE = claims.SKEW + 60  # A decision takes its time after the gateway has looked at the clock.
# Several entries, unless it names one object.
_IN_STEPS = ("undo", "forget", "privacy.scan", "revert", "quarantine", "quarantine.lift")
_STANDING = (gov.MemoryActivated, gov.MemoryLocked, gov.MemoryUnlocked, gov.MemoryRetired)
_DECISIVE = (
    *_STANDING,
    gov.Forgotten,
    gov.MemoryUpdated,
    gov.PolicySet,
    EmbeddingsSet,
    ExtractionSet,
    gov.ItemApproved,
    MemoryRestored,
    AgentReleased,
    MemoryReleased,
)


class Finding(NamedTuple):
    level: Literal["forged", "unsigned", "unproven"]
    seq: int
    time: datetime
    person: str
    token: str
    why: str


@dataclass
class Authorship:
    findings: list[Finding] = field(default_factory=list)
    verified: Counter[str] = field(default_factory=Counter)  # By person.
    unpinned: Counter[str] = field(default_factory=Counter)  # Signed, by a person with no pin.
    servers: Counter[str] = field(default_factory=Counter)  # Whom the signers meant.
    by_agents: int = 0
    keyless: int = 0  # By people who had no key at the time, and by Alaya itself.
    forgotten: int = 0  # Of those verified, the ones whose words are rightly gone.

    @property
    def ok(self) -> bool:
        return all(finding.level == "unproven" for finding in self.findings)


def check(
    workspace: str,
    entries: Sequence[Entry],
    texts: Mapping[str, StoredText],
    pins: Pins,
    held: Iterable[HeldKey] = (),
) -> Authorship:
    """`entries` are one workspace's, in order. `held` is what the server says of its keys, and is
    believed only where that makes the check stricter."""
    report, past, seen = Authorship(), History(texts), set[tuple[str, str]]()
    keys = {(one.person, one.key): one for one in held}
    since, erased = _keyed_since(entries, pins, keys), _erased(entries)
    for entry in entries:
        past.meet(entry)
        person, signature = entry.actor.person, entry.signature
        where = (entry.seq, entry.time, person, entry.actor.name)
        if signature and person not in pins:
            report.unpinned[person] += 1
        elif signature:
            doubts = [*check_signature(workspace, entry, signature, pins, keys, seen)]
            doubts = doubts or [*binding.doubts(past, entry, signature.claim)]
            gone = {text.id for text in entry.texts if text.digest and text.id not in texts}
            if not gone <= erased:
                doubts.append(Doubt("unproven", "Its words are gone, and no `forget` is in sight."))
            report.findings += [
                Finding(one.level, *where, one.why) for one in dict.fromkeys(doubts)
            ]
            if all(doubt.level != "forged" for doubt in doubts):
                report.verified[person] += 1
                report.forgotten += bool(gone)
                report.servers[signature.claim.server] += 1
        elif not entry.actor.is_person:
            report.by_agents += 1
        elif person in since and since[person] <= entry.time and _needs_signing(entry):
            kinds = ", ".join(dict.fromkeys(event.TYPE for event in entry.events))
            report.findings.append(Finding("unsigned", *where, f"Nothing vouches for {kinds}."))
        else:
            report.keyless += 1
        past.apply(entry)
    return report


def _needs_signing(entry: Entry) -> bool:
    """A reaction, such as drawing drafts from an import, runs later in its person's name."""
    return not entry.cause or any(isinstance(event, _DECISIVE) for event in entry.events)


def _keyed_since(
    entries: Sequence[Entry], pins: Pins, keys: Mapping[tuple[str, str], HeldKey]
) -> dict[str, datetime]:
    """The earliest that anything suggests, so that a server gains nothing by hiding a key. Nor does
    revoking one end it."""
    times = [(one.person, one.added) for one in keys.values()]
    times += [(entry.actor.person, entry.time) for entry in entries if entry.signature]
    for person, pinned in pins.items():
        is_admitted = any((person, key) in keys for key in pinned)
        always = datetime.min.replace(tzinfo=UTC)
        times += [(person, time if is_admitted else always) for time in pinned.values()]
    return dict(sorted(times, key=lambda one: one[1], reverse=True))


def _erased(entries: Sequence[Entry]) -> set[str]:
    events = (event for entry in entries for event in entry.events)
    forgotten = {event.object_id for event in events if isinstance(event, gov.Forgotten)}
    return {text.id for entry in entries for text in entry.texts if forgotten & set(text.about)}


def is_in_steps(claim: Claim) -> bool:
    return claim.operation in _IN_STEPS and "object_id" not in claim.terms


def check_signature(
    workspace: str,
    entry: Entry,
    signature: Signature,
    pins: Pins,
    keys: Mapping[tuple[str, str], HeldKey],
    seen: set[tuple[str, str]],
) -> Iterator[Doubt]:
    claim, person = signature.claim, entry.actor.person
    held, use = keys.get((person, signature.key)), (signature.key, claim.nonce)
    in_steps = is_in_steps(claim)
    if signature.key not in pins[person]:
        yield Doubt("forged", f"It is signed by a key that is not pinned for {person}.")
    elif not claims.is_genuine(signature):
        yield Doubt("forged", "The signature does not match what it claims.")
    elif not workspace == entry.workspace == claim.workspace:
        yield Doubt("forged", "It was signed for another workspace.")
    elif not in_steps and (use in seen or entry.id != claims.command_of(signature)):
        yield Doubt("forged", "Its signature belongs to another entry.")
    elif abs(entry.time.timestamp() - claim.time) > _LATE + READING_ALL * in_steps:
        yield Doubt("forged", "It was signed at another time.")
    elif held and held.revoked and held.revoked < entry.time:
        yield Doubt("forged", "Its key had been revoked.")
    else:
        seen.add(use)
