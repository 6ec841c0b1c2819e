"""From a phrase, a session, a person or a workspace, to the plan of what goes."""

from dataclasses import replace

from sqlalchemy import ColumnElement, and_, or_, select, true

from alaya import ids
from alaya.errors import NotFound
from alaya.operations.erasure import Selection
from alaya.redaction import redact
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.service import Service
from alaya.runtime.tables import among
from alaya.runtime.visibility import visible
from alaya_governance import writings
from alaya_governance.erasure.provenance import Plan, Trail
from alaya_governance.lookup import Lookup
from alaya_governance.review import capsules
from alaya_governance.rules import erasing
from alaya_governance.tables import items, objects
from alaya_governance.tables import writings as written


async def widely(service: Service, call: Call, chosen: Selection) -> Plan:
    authority, matching = erasing.authority(call.actor, chosen), list[str]()
    if chosen.phrase:
        matching = await _matching(service, call, chosen.phrase, everyone=chosen.everyone)
    async with service.reading(call) as at:
        trail = Trail(at, await Lookup.open(at), authority)
        if chosen.phrase:
            trail.ask(await trail.holders(matching), "named")
            return await trail.finish()
        if chosen.session:
            await _ask_for(at, trail, await _of_session(at, chosen.session))
        else:
            whose = [] if chosen.everything else [written.c.person == chosen.person]
            texts = (await at.db.scalars(writings.held(at, *whose))).all()
            trail.keep(await trail.holders(texts))
            # Others' memories that are in their words.
            updated = select(items.c.object_id).where(
                items.c.kind == "update",
                items.c.verdict == "accepted",
                items.c.person == chosen.person,
            )
            trail.keep(await trail.find(objects.c.id.in_(updated)))
            await _ask_for(
                at, trail, true() if chosen.everything else objects.c.person == chosen.person
            )
        if chosen.everything:
            return replace(trail.plan, kept=set())
        await trail.down()
        return await trail.finish()


async def _ask_for(at: Reading, trail: Trail, those: ColumnElement[bool]) -> None:
    trail.ask(await trail.find(those), "named")
    if quoting := await capsules.quoting_the_pruned(at, those):
        trail.ask(await trail.find(among(objects.c.id, quoting)), "copy")


async def _matching(service: Service, call: Call, phrase: str, *, everyone: bool) -> list[str]:
    async with service.reading(call) as at:
        own = [] if everyone else [written.c.person == at.actor.person]
        texts = set(await at.db.scalars(writings.held(at, *own)))
        seen = visible(objects, at.workspace, (await Lookup.open(at)).viewer)
        texts.update(await at.db.scalars(select(objects.c.text).where(seen, objects.c.text != "")))
        masking = await service.masking(call, at.db)
    # As a token it is found too. As a mask it is not: that would match every other masked value.
    tokens = {kind: how for kind, how in masking.treatments.items() if how == "token"}
    as_token = redact(phrase, None, masking._replace(treatments=tokens))
    phrases = [phrase, *[as_token] * (as_token != redact(phrase) == phrase)]
    return await writings.holding(service.texts, texts, phrases)


async def _of_session(at: Reading, name: str) -> ColumnElement[bool]:
    """Its turns, and what the person's tokens stated under its name."""
    is_own = (objects.c.workspace == at.workspace, objects.c.person == at.actor.person)
    authors = await at.db.scalars(select(objects.c.author).where(*is_own).distinct())
    calls = [ids.of_session(author, at.workspace, name) for author in authors if author]
    conversation = ids.of_conversation(at.actor.person, name, await at.store.key(at.workspace))
    is_its = or_(objects.c.conversation == conversation, among(objects.c.source, calls))
    if not await at.db.scalar(select(objects.c.id).where(*is_own, is_its).limit(1)):
        raise NotFound(
            "You have no session with that id in this workspace.",
            hint="`alaya continuity list` shows the captured ones, and `alaya show ID` a turn's.",
        )
    return and_(*is_own, is_its)
