"""Reading a workspace's texts from the text store, where alone all of them are."""

from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, func, select, true

from alaya.access import levels_within
from alaya.batching import batched
from alaya.runtime.decision import Reading
from alaya.runtime.tables import among, condemned, mentions
from alaya.runtime.texts import Texts
from alaya_governance.rules import erasing
from alaya_governance.tables import objects, writings

_AT_ONCE = 100  # Other calls are served between two such reads.


def held(at: Reading, *conditions: ColumnElement[bool]) -> Select[Any]:
    """The `id` and the `person` of each text here that is not forgotten, and is about nothing
    above the token's sensitivity."""
    each = func.unnest(writings.c.texts).table_valued("id").render_derived("each")
    is_gone = condemned.where(mentions.c.text_id == each.c.id.collate("C")).exists()
    query = select(each.c.id, writings.c.person).select_from(writings).join(each, true())
    if at.actor.sensitivity:
        is_above = ~among(objects.c.sensitivity, levels_within(at.actor.sensitivity))
        about = (mentions.c.text_id == each.c.id.collate("C"), objects.c.id == mentions.c.object_id)
        query = query.where(~exists().where(*about, is_above))
    return query.where(writings.c.workspace == at.workspace, ~is_gone, *conditions)


async def records(store: Texts, ids: Sequence[str]) -> AsyncIterator[tuple[str, dict[str, Any]]]:
    for some in batched(ids, _AT_ONCE):
        for found in (await store.records(some)).items():
            yield found


async def holding(store: Texts, ids: Iterable[str], phrases: Sequence[str]) -> list[str]:
    """Those in which any field has one of the phrases, whatever its case and spacing."""
    wanted = [erasing.plain(phrase) for phrase in phrases]
    found = []
    async for id, record in records(store, list(ids)):
        said = erasing.all_of(record["words"])
        found += [id] * any(phrase in said for phrase in wanted)
    return found
