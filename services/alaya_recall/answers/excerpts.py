"""Keeping what an agent shows of its conversation, so that a task can mine it."""

from collections.abc import Iterable, Sequence

from sqlalchemy import bindparam, func, select

from alaya import ids
from alaya.events.recall import ExcerptOffered
from alaya.redaction import redact
from alaya.runtime.decision import Decision
from alaya.runtime.postgres.planned import Planned
from alaya.runtime.tables import words
from alaya.runtime.visibility import PERSON, WORKSPACE
from alaya_recall.rules import receipts
from alaya_recall.tables import objects, waiting_excerpts

_its = waiting_excerpts.c
_WAITING_AND_EARLIER = Planned(
    select(
        select(func.count())
        .where(_its.workspace == WORKSPACE, _its.person == PERSON, _its.expires > bindparam("now"))
        .where(select(words.c.id).where(words.c.id == _its.text).scalar_subquery().is_not(None))
        .scalar_subquery(),
        select(objects.c.text).where(objects.c.id == bindparam("id")).scalar_subquery(),
    )
)


async def offer(
    at: Decision, messages: Sequence[tuple[str, str]], turn_index: int, about: Iterable[str]
) -> None:
    """`about` is what was delivered for it: the excerpt may repeat that, so they go together."""
    if at.call.read_only:
        return
    if sum(len(text.strip()) for _, text in messages) < receipts.EXCERPT_SHORTEST:
        return
    # Masked before it is cut: half of a secret would no longer be recognised.
    kept = [
        (role, redact(text, None, at.masking)[: receipts.EXCERPT_LONGEST])
        for role, text in messages
    ]
    text = "\n".join(f"{role}: {said}" for role, said in kept)
    id = ids.derive(at.call.session or "", text, key=await at.store.key(at.workspace))
    whose = {"workspace": at.workspace, "person": at.actor.person}
    ((count, stored),) = await _WAITING_AND_EARLIER(at.db, id=id, now=at.now, **whose)
    if stored:
        if about := tuple(about):
            at.link(stored, about)
    elif count < receipts.EXCERPTS_WAITING:
        digest = [{"role": role, "content_excerpt": said} for role, said in kept]
        at.events.append(
            ExcerptOffered(
                excerpt_id=id,
                text=at.write({"text": text, "messages": digest}, about=[id, *about]).id,
                turn_index=turn_index,
                expires=at.now + receipts.EXCERPT_LIFE,
            )
        )
