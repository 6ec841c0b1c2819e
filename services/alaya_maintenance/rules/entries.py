"""Checking the log, one stored entry after another, in memory that does not grow with it."""

from datetime import timedelta
from typing import IO

from alaya import ids
from alaya.events import Entry, UnknownFormat, identity
from alaya.events.envelope import Signature, aggregate
from alaya.events.maintenance import LogSealed
from alaya.operations.erasure import READING_ALL
from alaya.operations.identity import HeldKey
from alaya.signing import authorship, claims
from alaya_maintenance.rules import chain
from alaya_maintenance.rules.findings import Findings

SEAL_KIND = "seal"
SEALS = f"alaya.log.{aggregate(ids.SYSTEM, 'maintenance', SEAL_KIND)}.{ids.SYSTEM}"
# A request that passed the gateway just before a revocation is recorded after it.
_IN_FLIGHT = timedelta(seconds=60)


def decoded(data: bytes, seq: int) -> Entry | str:
    """Or why not, in words that quote nothing."""
    try:
        return Entry.decode(data, seq)
    except UnknownFormat:
        return "It is in no format that this Alaya knows. If a newer one wrote it, upgrade."
    except (ValueError, LookupError, TypeError, AttributeError):
        return "It cannot be read as an entry."


def seal_in(entry: Entry | str) -> LogSealed | None:
    match entry:
        case Entry(events=(LogSealed() as seal,), texts=()) if chain.is_well_formed(seal):
            return seal
    return None


class Keys:
    """Who held which key, as the log itself has it."""

    def __init__(self) -> None:
        self._held: dict[tuple[str, str], HeldKey] = {}

    def note(self, entry: Entry) -> None:
        for event in entry.events:
            if isinstance(event, identity.KeyAdded):
                added = HeldKey(person=event.person, key=event.key, added=entry.time)
                self._held.setdefault((event.person, event.key), added)
            elif isinstance(event, identity.KeyRevoked):
                whose = (event.person, event.key)
                if held := self._held.get(whose):
                    self._held[whose] = held.model_copy(update={"revoked": entry.time})

    def doubt(self, entry: Entry, signature: Signature) -> str | None:
        whose = (entry.actor.person, signature.key)
        if not (held := self._held.get(whose)):
            return "It is signed by a key that the log does not hold for its person."
        steps = timedelta(seconds=READING_ALL * authorship.is_in_steps(signature.claim))
        if held.revoked and entry.time - held.revoked <= _IN_FLIGHT + steps:
            held = held.model_copy(update={"revoked": None})
        pins = {held.person: {held.key: held.added}}
        found = authorship.check_signature(
            entry.workspace, entry, signature, pins, {whose: held}, set()
        )
        return next((one.why for one in found), None)


class LogCheck:
    """From the start; or, to go on sealing, from the first entry of the latest seal, which is
    given with its own place."""

    def __init__(
        self,
        trail: IO[bytes],
        against: str | None = None,
        resuming: tuple[LogSealed, int] | None = None,
    ) -> None:
        self.findings, self.keys = Findings(), Keys()
        self._resumed = resuming[0] if resuming else None
        self.seal_seq = resuming[1] if resuming else 0  # The latest seal's own place.
        start = (resuming[0].first - 1, bytes.fromhex(resuming[0].previous)) if resuming else ()
        self.chain = chain.Chain(self.findings, trail, *start)
        self.head_seq, self.head = self.chain.position, self.chain.hash
        self.against_seq: int | None = None
        self.entries = self.events = self.signatures = 0
        self._against = bytes.fromhex(against or "")

    @property
    def unsealed(self) -> int:
        """Seals need none of their own, until something else follows them."""
        return max(0, self.head_seq - self.chain.sealed)

    def add(self, seq: int, subject: str, data: bytes) -> tuple[Entry | None, bytes]:
        """The entry, if it can be read, and its digest."""
        digest = chain.digest(subject, data)
        if not self.chain.add(seq, digest):
            return None, digest
        if self._resumed and seq <= self._resumed.last:
            if seq == self._resumed.last:
                self.chain.check(self._resumed, self.seal_seq)
            return None, digest
        self.entries += 1
        if self.chain.hash == self._against:
            self.against_seq = seq
        entry = decoded(data, seq)
        if not (seal := seal_in(entry) if subject == SEALS else None):
            self.head_seq, self.head = seq, self.chain.hash
        if isinstance(entry, str):
            self.findings.add(seq, "unreadable", entry)
            return None, digest
        self.events += len(entry.events)
        self._check(entry, subject)
        if subject == SEALS and not seal:
            self.findings.add(seq, "seal", "It is where seals are kept, and is not one.")
        elif seal and not self._resumed:
            self.seal_seq = seq
            self.chain.check(seal, seq)
        return entry, digest

    def _check(self, entry: Entry, subject: str) -> None:
        if subject != f"alaya.log.{entry.aggregate}.{entry.key}":
            self.findings.add(entry.seq, "misplaced", "It is stored under another's subject.")
        for event in entry.events:
            if entry.service != event.WRITER:
                why = f"It holds {event.TYPE}, which {entry.service} may not write."
                self.findings.add(entry.seq, "misplaced", why)
        if entry.time.tzinfo is None:
            self.findings.add(entry.seq, "unreadable", "Its time has no zone.")
            return
        if entry.workspace == ids.SYSTEM:
            self.keys.note(entry)
        if entry.signature:
            self.signatures += 1
            if doubt := self.keys.doubt(entry, entry.signature):
                self.findings.add(entry.seq, "signature", doubt)

    def finish(self, last: int) -> None:
        """`last` is where the log says that it ends."""
        self.chain.skip_to(last)
        if self._against and self.against_seq is None:
            why = "The log never had that head: it was rewritten or cut short, or is another log."
            self.findings.add(None, "unknown_head", why)


def once(entry: Entry, digest: bytes) -> bytes:
    """What no other entry may have: its bytes, and a signature that is for one entry."""
    if (signature := entry.signature) and not authorship.is_in_steps(signature.claim):
        return f"{entry.service} {claims.command_of(signature)}".encode()
    return digest[:16]
