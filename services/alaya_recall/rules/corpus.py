"""One workspace's recallable objects, laid out for ranking.

It is a cache of the `objects` table and never touches the disk, so forgetting has no file to
scrub. It is not a search library's index because the ranker needs what those hide: each term's
count in each turn, and in the turns around it.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alaya.paths import Path
from alaya.vocabulary import EdgeType
from alaya_recall.rules import terms, trust
from alaya_recall.rules.filters import Filter, Kind
from alaya_recall.rules.gist import Gist

Slots = NDArray[np.intp]
Numbers = NDArray[Any]
Mask = NDArray[np.bool_]

NONE = 0  # The slot of no object. It passes no filter and matches no term.
KIN = 4  # Terms that share this many first letters may be forms of one word.
_FEW = 5  # Terms added to a turn's length, so that one new word is not all news.
_ROLES = frozenset(("user", "assistant", "system", "tool", "human", "agent"))
_COLUMNS = {
    "kind": np.intp,
    "created_at": np.float64,
    "last_used_at": np.float64,
    "length": np.float32,
    "traits": np.uint8,
    "personal": np.float32,
    "novelty": np.float32,
    "by_assistant": np.bool_,
    "speaker": np.int32,
    "conversation": np.int32,
    "before": np.intp,
    "after": np.intp,
}


@dataclass(slots=True)
class Item:
    id: str
    text: str  # The id of its words.
    kind: Kind
    created_at: float = 0.0
    last_used_at: float | None = None
    confidence: float = 1.0
    uses: int = 0
    harms: int = 0
    evidence: Sequence[str] = ()
    tags: Sequence[str] = ()
    conversation: str | None = None
    speaker: str | None = None
    by_assistant: bool = False
    covers: Sequence[str] = ()  # The memories whose words it holds, if it is a capsule.
    passages: str = ""  # These two are its gist's.
    values: str = ""

    @property
    def believed(self) -> float:
        return trust.belief(self.confidence, self.uses, self.harms, self.kind.standing).mean


class Link(NamedTuple):
    other: str
    type: EdgeType
    outbound: bool


class Corpus:
    """An object keeps its slot until its words change. Slots are in the order of arrival."""

    def __init__(self) -> None:
        nobody = Kind("", None, "retired")
        self.items = [Item("", "", nobody)]
        self.slots: dict[str, int] = {}
        self.columns: dict[str, NDArray[Any]] = {k: np.zeros(64, t) for k, t in _COLUMNS.items()}
        self.postings: dict[str, array[int]] = {}  # Each is a slot, then a mark.
        self.kin: dict[str, list[str]] = defaultdict(list)
        self.speakers: dict[str, set[int]] = defaultdict(set)  # By the stem of each of its names.
        self.links: dict[str, set[Link]] = defaultdict(set)
        self.sureness: dict[tuple[str, str, EdgeType], float] = {}
        self.paths: dict[str, dict[str, Path]] = defaultdict(dict)  # By where they can start.
        # By source and target, the exceptions that a reviewer allowed, which hold against locks.
        self.allowed: dict[tuple[str, str], set[str]] = defaultdict(set)
        # What a retracted or superseded memory cites, with whom that memory was for.
        self.withdrawn: dict[str, set[str]] = defaultdict(set)
        self.ever_present: set[int] = set()  # Rules and goals, which no query has to match.
        self._kinds = {nobody: 0}
        self._tags: dict[str, list[int]] = defaultdict(list)
        self._speaker_codes: dict[str | None, int] = {None: 0}
        self._conversations: dict[str | None, int] = {None: 0}
        self._last_turns: dict[int, int] = {}
        # Kept apart for each person, or a score would tell what another has said in private.
        self._said: dict[str, set[str]] = defaultdict(set)

    @property
    def conversation_count(self) -> int:
        return len(self._conversations)

    @property
    def is_mostly_gaps(self) -> bool:
        return len(self.items) > 2 * len(self.slots) + 100

    def holds(self, id: str, text: str) -> bool:
        return self.items[self.slots.get(id, NONE)].text == text

    def add(self, item: Item, gist: Gist) -> None:
        self.remove(item.id)
        slot, columns = len(self.items), self.columns
        if slot == len(columns["kind"]):
            columns = self.columns = {k: np.pad(one, (0, slot)) for k, one in columns.items()}
        item.passages, item.values = gist.passages, gist.values
        self.items.append(item)
        self.slots[item.id] = slot
        postings, place, its_terms = self.postings, slot << 8, gist.terms.split()
        for term in set(its_terms).difference(postings):
            postings[term] = array("I")
            if len(term) >= KIN and term.isalpha():
                self.kin[term[:KIN]].append(term)
        for term, mark in zip(its_terms, gist.marks.encode(), strict=True):
            postings[term].append(place | mark)
        for tag in item.tags:
            self._tags[tag].append(slot)
        columns["length"][slot] = gist.length
        columns["traits"][slot] = gist.traits
        columns["personal"][slot] = gist.personal
        self.update(item)
        if item.conversation:
            said = self._said[item.kind.audience]
            new = set(its_terms).difference(said)
            said.update(new)
            columns["novelty"][slot] = min(len(new) / (gist.length + _FEW), 1)
            self._continue(slot, item)

    def _continue(self, slot: int, turn: Item) -> None:
        columns = self.columns
        code = self._conversations.setdefault(turn.conversation, len(self._conversations))
        if turn.speaker and turn.speaker not in self._speaker_codes:
            self._speaker_codes[turn.speaker] = len(self._speaker_codes)
            names = {one for word in terms.words(turn.speaker) for one in terms.read(word).stems}
            for name in names - set(map(terms.stem, _ROLES)):
                self.speakers[name].add(self._speaker_codes[turn.speaker])
        columns["speaker"][slot] = self._speaker_codes.get(turn.speaker, 0)
        columns["by_assistant"][slot] = turn.by_assistant
        columns["conversation"][slot] = code
        if before := self._last_turns.get(code):
            columns["before"][slot], columns["after"][before] = before, slot
        self._last_turns[code] = slot

    def update(self, item: Item) -> None:
        """For a change to anything but its words."""
        slot, columns = self.slots[item.id], self.columns
        item.passages, item.values = self.items[slot].passages, self.items[slot].values
        self.items[slot] = item
        columns["kind"][slot] = self._kinds.setdefault(item.kind, len(self._kinds))
        columns["created_at"][slot] = item.created_at
        columns["last_used_at"][slot] = np.nan if item.last_used_at is None else item.last_used_at
        if item.kind.is_binding or item.kind.is_open_goal:
            self.ever_present.add(slot)
        else:
            self.ever_present.discard(slot)

    def remove(self, id: str) -> None:
        if not (slot := self.slots.pop(id, NONE)):
            return
        columns = self.columns
        self.items[slot], columns["kind"][slot] = self.items[NONE], 0
        self.ever_present.discard(slot)
        before, after = columns["before"][slot], columns["after"][slot]
        if before:
            columns["after"][before] = after
        if after:
            columns["before"][after] = before
        else:
            self._last_turns[int(columns["conversation"][slot])] = int(before)

    def link(
        self,
        source: str,
        target: str,
        type: EdgeType,
        id: str = "",
        unreviewed: bool = False,
        confidence: float = 1,
    ) -> None:
        if type == "exception_to":
            allowed = self.allowed[source, target]
            (allowed.discard if unreviewed else allowed.add)(id)
        self.sureness[source, target, type] = confidence
        self.links[source].add(Link(target, type, True))
        self.links[target].add(Link(source, type, False))

    def learn(self, path: Path) -> None:
        for start in (path.source, path.target)[: 2 if path.kind == "together" else 1]:
            self.paths[start][path.id] = path

    def slots_of(self, ids: Iterable[str]) -> list[int]:
        return [self.slots[id] for id in ids if id in self.slots]

    def passing(self, only: Filter) -> Mask:
        count = len(self.items)
        kinds = np.array([only.objection(kind) is None for kind in self._kinds])
        passes: Mask = kinds.take(self.columns["kind"][:count])
        if only.tags:
            tagged = np.zeros(count, bool)
            tagged[[slot for tag in only.tags for slot in self._tags.get(tag, ())]] = True
            passes &= tagged
        times = self.columns[only.time_field][:count]
        if only.since:
            passes &= times >= only.since.timestamp()
        if only.until:
            passes &= times <= only.until.timestamp()
        return passes

    def binding(self, only: Filter, *, locks_only: bool = False) -> list[Item]:
        """Locks, then active constraints and hazards; this workspace's own first, then the latest.
        Of the filter, only who asks and where narrows them."""
        anywhere = only.unnarrowed
        binds = [
            (kind.standing == "locked" if locks_only else kind.is_binding)
            and not anywhere.objection(kind)
            and only.concerns(kind.path)
            for kind in self._kinds
        ]
        slots = np.array(sorted(self.ever_present, reverse=True), np.intp)
        slots = slots[np.array(binds).take(self.columns["kind"][slots])]
        return sorted(
            (self.items[slot] for slot in slots.tolist()),
            key=lambda one: (
                one.kind.standing != "locked",
                bool(one.kind.outside),
                -one.created_at,
            ),
        )
