"""Sending an import's texts and entries, in requests of a size that the gateway takes."""

from pydantic_core import to_json

from alaya import limits, transfers
from alaya.events import Entry
from alaya.operations import copies as ops
from alaya_maintenance.copies.fetching import Ask
from alaya_maintenance.copies.lines import Json

LARGEST = limits.REQUEST_BYTES * 4 // 5  # The rest is for what a text is about, and for spaces.
_USUAL = limits.REQUEST_BYTES // 4
_ENTRIES = 250  # Each may take a sync of its own, and the request must end within its patience.


class _Batch:
    def __init__(self, most: int) -> None:
        self._most, self._size = most, 0
        self._waiting: list[Json] = []

    def has_room(self, value: Json) -> bool:
        is_small = self._size + len(to_json(value)) <= _USUAL
        return is_small and len(self._waiting) < self._most

    def add(self, value: Json) -> None:
        self._waiting.append(value)
        self._size += len(to_json(value))

    def take(self) -> list[Json]:
        taken, self._waiting, self._size = self._waiting, [], 0
        return taken


class Sender:
    """An entry's texts always go before it. With no `ask`, nothing goes."""

    def __init__(self, ask: Ask | None, source: str, after: int) -> None:
        self._ask, self._source, self._after = ask, source, after
        self._texts, self._entries = _Batch(ops.AT_ONCE), _Batch(_ENTRIES)
        self.masked: set[str] = set()

    def add(self, entry: Entry, words: dict[str, Json]) -> None:
        value = {"entry": transfers.fields_of(entry), "wrote": list(words)}
        if not self._entries.has_room(value):
            self.flush()
        about = {ref.id: ref.about for ref in reversed(entry.texts)}
        for id, said in words.items():
            text = {"id": id, "about": about[id], "person": entry.actor.person, "words": said}
            if not self._texts.has_room(text):
                self._flush_texts()
            self._texts.add(text)
        self._entries.add(value)

    def _flush_texts(self) -> None:
        if (texts := self._texts.take()) and self._ask:
            self.masked.update(self._ask(ops.STORE_TEXTS.name, {"texts": texts})["masked"])

    def flush(self) -> None:
        self._flush_texts()
        if (entries := self._entries.take()) and self._ask:
            request = {"source": self._source, "after": self._after, "entries": entries}
            self._after = self._ask(ops.APPEND.name, request)["after"]
