"""Forgetting in one log what was forgotten in another."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime

from alaya import ids
from alaya.access import ALAYA
from alaya.batching import batched
from alaya.events import Entry, Event, TextRef, identity, oauth
from alaya.events.governance import Forgotten, ItemDecided, ItemOpened
from alaya.events.repair import ItemReopened

AT_ONCE = 250  # Objects in one entry, as when a person forgets.
_ENDINGS = (
    *(identity.TokenRevoked, identity.PersonRemoved, identity.KeyRevoked),
    *(oauth.ConsentEnded, oauth.BrowserSignedOut),
)


class OpenItems:
    """The review queue, as far as it takes to close what is about something forgotten."""

    def __init__(self) -> None:
        self._about: dict[str, tuple[str, str | None]] = {}

    def note(self, entry: Entry) -> None:
        for event in entry.events:
            if type(event) is ItemOpened or type(event) is ItemReopened:
                self._about[event.item_id] = (event.object_id, event.other_id)
            elif type(event) is ItemDecided:
                self._about.pop(event.item_id, None)

    def close(self, gone: Collection[str]) -> list[ItemDecided]:
        over = [id for id, (one, other) in self._about.items() if one in gone or other in gone]
        for id in over:
            del self._about[id]
        return [ItemDecided(item_id=id, verdict="superseded") for id in over]


def own_entries(
    workspace: str, events: Sequence[Event], time: datetime, ties: Iterable[TextRef] = ()
) -> Iterator[Entry]:
    """Governance's events, in Alaya's own name: no signature could be kept for them."""
    for batch in batched(events, AT_ONCE):
        some = tuple(batch)
        gone = {one.object_id for one in some if isinstance(one, Forgotten)}
        yield Entry(
            id=ids.derive("aftermath", workspace, *(one.model_dump_json() for one in some)),
            workspace=workspace,
            service="governance",
            kind="workspace",
            key=workspace,
            time=time,
            actor=ALAYA,
            events=some,
            texts=tuple(ref for ref in ties if gone.issuperset(ref.about)),
        )


def erasures_in(entry: Entry) -> list[Forgotten]:
    """Without their reasons, which are words that only the other log's store held."""
    return [
        one.model_copy(update={"text": None, "erasure": one.erasure or entry.id})
        for one in entry.events
        if type(one) is Forgotten
    ]


def ends_access(entry: Entry) -> bool:
    return all(isinstance(one, _ENDINGS) for one in entry.events)
