"""Exporting one workspace: its entries in order, each after the words that it wrote."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from typing import IO

from pydantic_core import from_json

from alaya import ids, transfers
from alaya.errors import NotFound, Refused
from alaya.events import Entry, Event, TextRef, Worded
from alaya_maintenance.copies import fetching, inventory, lines
from alaya_maintenance.copies.fetching import Ask, Server
from alaya_maintenance.copies.inventory import Inventory
from alaya_maintenance.copies.lines import Json, Progress
from alaya_maintenance.rules import entries
from alaya_maintenance.rules.leaving import Sieve
from alaya_maintenance.rules.tallies import Tally

_AT_ONCE = 200  # Entries whose texts are asked for together.
_MOST_TEXTS = 1000


def make(
    ask: Ask, progress: Progress, report: Json, workspace: str, *, everyone: bool
) -> Iterator[bytes]:
    """`report` is filled in by the end."""
    person, id = ask("whoami", {})["person"], ids.of_workspace(workspace)
    server = Server(ask, lambda done, total: progress(done, 2 * total), here=True)
    with tempfile.TemporaryFile() as spool, inventory.opened() as wanted:
        export = _Export(server, spool, wanted, Sieve(None if everyone else person))
        export.read_on()
        if not export.source:
            raise NotFound(
                f"The workspace {workspace} holds nothing to export.",
                hint="Run this in your project's folder, or give --workspace.",
            )
        heading = {"workspace": workspace, "person": person, "source": export.source}
        heading["key"] = server.keys([id]).get(id)
        yield from lines.written(lines.WORKSPACE, heading, export.body(progress))
    counts = export.counts + export.tally.without()
    report |= {name: counts[name] for name in ("entries", "texts", "memories", "turns")}
    report["withheld"] = export.sieve.withheld


def entry_of(seq: int, data: bytes) -> Entry:
    if isinstance(entry := entries.decoded(data, seq), str):
        raise Refused(f"Entry {seq:,} of the log: {entry}", hint="Run `alaya audit verify`.")
    return entry


class _Export:
    """The log is read to its end first, so that what is forgotten later is never fetched."""

    def __init__(self, server: Server, spool: IO[bytes], wanted: Inventory, sieve: Sieve) -> None:
        self._server, self._spool, self._wanted, self.sieve = server, spool, wanted, sieve
        self._used: set[str] = set()
        self._spooled = self._done = 0
        self.source, self.counts, self.tally = "", Counter[str](), Tally()

    def read_on(self) -> None:
        place = self._spool.tell()
        self._spool.seek(0, 2)
        for seq, _, data in self._server.entries():
            entry = entry_of(seq, data)
            self._wanted.note(entry)
            self.source = self.source or entry.id
            self._spool.write(entry.encode() + b"\n")
            self._spooled += 1
        self._spool.seek(place)

    def body(self, progress: Progress) -> Iterator[Json]:
        while batch := self._next_batch():
            words = self._words([id for _, new in batch for id in new])
            for entry, new in batch:
                for id in filter(words.__contains__, new):
                    self.counts["texts"] += 1
                    yield {"text": id, "words": words[id]}
                self.counts["entries"] += 1
                self.tally.note(entry)
                yield {"entry": transfers.fields_of(entry)}
            progress(self._spooled + self._done, 2 * self._spooled)

    def _next_batch(self) -> list[tuple[Entry, list[str]]]:
        batch, texts = list[tuple[Entry, list[str]]](), 0
        while texts < _MOST_TEXTS and len(batch) < _AT_ONCE and (line := self._spool.readline()):
            self._done += 1
            entry = Entry.decode(line, 0)
            if events := self.sieve.events(entry):
                batch.append(self._with_texts(entry, events))
                texts += len(batch[-1][1])
        return batch

    def _with_texts(self, entry: Entry, events: list[Event]) -> tuple[Entry, list[str]]:
        """A text comes with the first event that is kept and points to it."""
        new = dict[str, tuple[str, ...]]()
        for place, event in enumerate(events):
            if isinstance(event, Worded) and event.text and event.text not in self._used:
                held, about = self._wanted.held(event.text), self._wanted.about(event.text)
                if held and not self.sieve.shows_words(event, held.person, about):
                    events[place] = event.model_copy(update={"text": None})
                else:
                    self._used.add(event.text)
                    new[event.text] = about
        ties = (ref for ref in entry.texts if ref.id in self._used and ref.id not in new)
        refs = (*(TextRef(id=id, about=about) for id, about in new.items()), *ties)
        return entry.model_copy(update={"events": tuple(events), "texts": refs}), list(new)

    def _words(self, ids: list[str]) -> dict[str, Json]:
        """One that has gone meanwhile is explained by the log's newer part, which is taken too."""
        words, missing = dict[str, Json](), set[inventory.Held]()
        while wanted := [one for id in ids if id not in words and (one := self._wanted.held(id))]:
            if unexplained := missing.intersection(wanted):
                raise fetching.lost(unexplained.pop())
            words |= {one.id: from_json(data)["words"] for one, data in self._server.texts(wanted)}
            if missing := {one for one in wanted if one.id not in words}:
                self.read_on()
        return words
