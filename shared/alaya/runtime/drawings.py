"""Which memories a signal was drawn from, by the deliveries that it names. Governance and recall
each keep this, and must agree."""

from collections.abc import Iterator

from sqlalchemy import Column, MetaData, Subquery, Table, Text, and_, func, select
from sqlalchemy.dialects.postgresql import ARRAY

from alaya.events import Entry, Event
from alaya.events.perception import SignalEmitted
from alaya.events.recall import Delivered, ReceiptGiven
from alaya.runtime.postgres.changes import Change, patch, put
from alaya.runtime.tables import Id, key, required


class Drawings:
    """Of a delivery, what was reported used counts; or its result, if it had only one."""

    def __init__(self, metadata: MetaData, deliveries: Table) -> None:
        deliveries.append_column(Column("telling", ARRAY(Text)))
        self._deliveries = deliveries
        self._named = Table(
            "drawings", metadata, key("object_id"), key("delivery_id"), required("agent", Text)
        )

    def project(self, entry: Entry, event: Event) -> Iterator[Change]:
        """After the service's own changes, which put the delivery's row."""
        if type(event) is SignalEmitted:
            for id in event.deliveries:
                yield put(
                    self._named, object_id=event.signal_id, delivery_id=id, agent=entry.actor.name
                )
        elif type(event) is Delivered and len(event.objects) == 1:
            yield patch(self._deliveries, id=event.delivery_id, telling=event.objects)
        elif type(event) is ReceiptGiven and event.used:
            yield patch(self._deliveries, id=event.delivery_id, telling=event.used)

    @property
    def pairs(self) -> Subquery:
        """`object_id` and `source`. A signal may name a delivery by the start of its id."""
        named, made = self._named.c, self._deliveries.c
        is_its = and_(
            made.id >= named.delivery_id,
            made.id < named.delivery_id + "g",
            made.agent == named.agent,
        )
        each = func.unnest(made.telling, type_=Id).collate("C").label("source")
        return (
            select(named.object_id, each)
            .join_from(self._named, self._deliveries, is_its)
            .subquery()
        )
