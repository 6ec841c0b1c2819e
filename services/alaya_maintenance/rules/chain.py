"""The hash chain: folding entries into it, making a seal, and holding entries against one."""

import struct
from hashlib import sha256
from typing import IO, NamedTuple

from alaya.events.maintenance import LogSealed
from alaya.operations.audit import Damage
from alaya_maintenance.rules.findings import Findings

START = bytes(32)
SEALED_AT_ONCE = 1000  # Entries. A seal is then 16 KB.
_MARK = 8  # Bytes. A mark only says where, and the hash is the proof.
_LINK = struct.Struct(f">Q{_MARK}s32s")

_WHY: dict[Damage, str] = {
    "altered": "It is not the entry that was sealed here.",
    "removed": "The entry that was sealed here is gone, and later ones have moved up.",
    "reordered": "It was sealed at another place, and so was the entry that belongs here.",
    "inserted": "It was put in before the entry that was sealed here.",
}


class Link(NamedTuple):
    seq: int
    mark: bytes
    hash: bytes


def digest(subject: str, data: bytes) -> bytes:
    """Without its sequence, so that an entry is known again where it has been moved."""
    return sha256(b"%b\n%b" % (subject.encode(errors="surrogatepass"), data)).digest()


def is_well_formed(seal: LogSealed) -> bool:
    count, digits = seal.last - seal.first + 1, seal.previous + seal.hash + seal.marks
    lengths = (len(seal.previous), len(seal.hash), len(seal.marks))
    is_hex = not digits.strip("0123456789abcdef")
    is_range = seal.first > 0 and 0 < count <= SEALED_AT_ONCE
    return is_range and is_hex and lengths == (64, 64, 2 * _MARK * count)


class Chain:
    """`trail` holds the links that no seal has covered yet. In a log that was sealed late they are
    all of them, so it is a file."""

    def __init__(
        self, findings: Findings, trail: IO[bytes], after: int = 0, hash: bytes = START
    ) -> None:
        self.position, self.hash = after, hash
        self.sealed, self._sealed_hash = after, hash
        self._findings = findings
        self._trail, self._start = trail, 0
        self._is_broken = False  # No later hash can match.
        self._is_shifted = False  # Nor can any later mark.

    def add(self, seq: int, digest: bytes) -> bool:
        """Whether it took its place."""
        if seq <= self.position:
            self._fail(seq, "reordered", f"It comes after entry {self.position:,}.")
            return False
        self.skip_to(seq - 1)
        self.position = seq
        self.hash = sha256(self.hash + seq.to_bytes(8) + digest).digest()
        self._trail.write(_LINK.pack(seq, digest, self.hash))
        return True

    def skip_to(self, seq: int) -> None:
        if seq > self.position:
            also = f" So is each up to entry {seq:,}." * (seq > self.position + 1)
            self._fail(self.position + 1, "removed", f"It is missing, or is corrupt on disk.{also}")
            self.position = seq

    def seal(self) -> LogSealed:
        """Of the next entries that have none."""
        links = self._ahead(SEALED_AT_ONCE)
        made = LogSealed(
            first=links[0].seq,
            last=links[-1].seq,
            previous=self._sealed_hash.hex(),
            hash=links[-1].hash.hex(),
            marks=b"".join(link.mark for link in links).hex(),
        )
        self._pass(made, len(links))
        return made

    def check(self, seal: LogSealed, at: int) -> None:
        """`at` is the seal's own place."""
        if seal.first <= self.sealed and not self._is_shifted:
            return self._fail(at, "seal", "It seals entries that an earlier seal has covered.")
        follows = (seal.first, seal.previous) == (self.sealed + 1, self._sealed_hash.hex())
        while (links := self._ahead(1)) and links[0].seq < seal.first:
            self._start += _LINK.size
        # Twice as many, to see where an entry has gone.
        links = self._ahead(2 * (seal.last - seal.first + 1) + 1)
        own = [link for link in links if link.seq <= seal.last]
        if not self._is_shifted:
            was_broken = self._is_broken
            holds = bool(own) and (own[-1].seq, own[-1].hash.hex()) == (seal.last, seal.hash)
            if not holds:
                self._compare(seal, links)
            is_exact = holds and follows and b"".join(one.mark for one in own).hex() == seal.marks
            if not (is_exact or was_broken or self._is_broken):
                why = "It does not match the entries that it seals."
                self._fail(at, "seal", why if follows else "It does not follow the seal before.")
        return self._pass(seal, len(own))

    def _compare(self, seal: LogSealed, links: list[Link]) -> None:
        marks = bytes.fromhex(seal.marks)
        sealed = [marks[start : start + _MARK] for start in range(0, len(marks), _MARK)]
        found = [link.mark for link in links]
        for number, link in enumerate(links):
            place = link.seq - seal.first
            if link.seq > seal.last or link.mark == sealed[place]:
                continue
            is_later, is_early = sealed[place] in found[number:], link.mark in sealed[place:]
            kind: Damage = "altered"
            if is_later:
                kind = "reordered" if is_early else "inserted"
            elif is_early or link.seq == self.position:  # Then it is the seal itself.
                kind = "removed"
            self._fail(link.seq, kind, _WHY[kind])
            if kind != "altered":
                self._is_shifted = True
                return

    def _ahead(self, count: int) -> list[Link]:
        end = self._trail.tell()
        self._trail.seek(self._start)
        data = self._trail.read(count * _LINK.size)
        self._trail.seek(end)
        return list(map(Link._make, _LINK.iter_unpack(data)))

    def _pass(self, seal: LogSealed, links: int) -> None:
        self.sealed, self._sealed_hash = seal.last, bytes.fromhex(seal.hash)
        self._start += links * _LINK.size

    def _fail(self, seq: int, kind: Damage, why: str) -> None:
        self._is_broken = True
        self._findings.add(seq, kind, why)
