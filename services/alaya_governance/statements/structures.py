"""Finding the memories whose structure a new one repeats or contradicts."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Column, ForeignKey, Table, select

from alaya import ontology
from alaya.ontology import Structure
from alaya.redaction import redact
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.postgres.changes import Change, put
from alaya.runtime.tables import WORDED, Id, among, required, words
from alaya.runtime.texts import Words
from alaya_governance.lookup import Those
from alaya_governance.rules import structures as rules
from alaya_governance.rules.comparing import Neighbour
from alaya_governance.tables import metadata, objects

_READ = 12

slots = Table(
    "slots",
    metadata,
    Column("text", Id, ForeignKey(words.c.id, ondelete="CASCADE"), primary_key=True),
    required("slot", Id, index=True, info=WORDED),
)


def derive(text_id: str, body: Words) -> Iterator[Change]:
    if structure := Structure.in_words(body):
        yield put(slots, text=text_id, slot=rules.slot(structure))


def storable(at: Decision, structure: Structure | None, text: str) -> Words | None:
    """A name that is a secret only beside the others would be stored unmasked. Then the memory
    keeps just its words."""
    if not structure:
        return None
    named = {one.role: one.name for one in structure.participants}
    for said in (text, ontology.sentence(structure.predicate, named)):
        masked = redact(said, None, at.masking)
        alone = (name for name in named.values() if redact(name, None, at.masking) == name)
        if any(masked.count(name) < said.count(name) for name in alone):
            return None
    return structure._asdict()


async def weighed(
    at: Reading, ours: Structure, by_words: Sequence[Neighbour], those: Those
) -> list[Neighbour]:
    found = {one.id: one for one in by_words}
    read = select(objects.c.id, words.c.body).join(words, words.c.id == objects.c.text)
    sharing = read.join(slots, slots.c.text == objects.c.text)
    sharing = sharing.where(slots.c.slot == rules.slot(ours), those.condition).order_by(
        objects.c.id
    )
    rows = [*await at.db.execute(sharing.limit(_READ), those.values)]
    rows += await at.db.execute(read.where(among(objects.c.id, found)))
    return [
        rules.weighed(
            ours, Structure.in_words(body), found.get(id, Neighbour(id, "related", 1, False))
        )
        for id, body in {row.id: row.body for row in rows}.items()
    ]
