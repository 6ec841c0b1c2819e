"""Serving the privacy terms, and applying them to what is already stored."""

from collections import Counter
from functools import partial

from sqlalchemy import select

from alaya import ids, privacy
from alaya.access import EVERYONE
from alaya.errors import Forbidden, Invalid
from alaya.events.privacy import PrivacySet, TextMasked
from alaya.operations import privacy as ops
from alaya.privacy import PrivacyTerms
from alaya.runtime import masks, texts
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.service import Done, Service
from alaya.runtime.tables import WORKSPACE_ITSELF, among, mentions
from alaya.vocabulary import PrivacyPreset
from alaya_governance import tables, writings
from alaya_governance.erasure.forgetting import AT_ONCE
from alaya_governance.tables import objects

routes = Routes()


@routes.query(ops.SHOW)
async def show(at: Reading, _: ops.ShowPrivacy) -> ops.Privacy:
    return _described(at, await masks.terms_of(at.db, at.workspace))


@routes.command(ops.SET)
async def set_terms(at: Decision, request: ops.SetPrivacy) -> ops.Privacy:
    if not (request.mine or at.actor.holds("admin")):
        raise Forbidden(
            "Only an admin can set a workspace's privacy terms.",
            hint="Add `--mine` to be stricter with what you and your agents write.",
        )
    if not (asked := request.model_dump(exclude={"mine"}, exclude_none=True)):
        raise Invalid(
            "Nothing was given to set.",
            hint="Give a preset or a term. `alaya privacy show` says how things stand.",
        )
    terms = await masks.terms_of(at.db, at.workspace)
    whose = at.actor.person if request.mine else WORKSPACE_ITSELF
    terms[whose] = terms[whose].changed(asked)
    at.events.append(PrivacySet(person=whose or None, terms=terms[whose]))
    return _described(at, terms)


def _described(at: Reading, terms: masks.Terms) -> ops.Privacy:
    def one(its: PrivacyTerms, default: PrivacyPreset) -> ops.Terms:
        return ops.Terms(
            preset=its.preset or default, treatments=its.resolved(default), turn_days=its.turn_days
        )

    ours, own = terms[WORKSPACE_ITSELF], terms[at.actor.person]
    return ops.Privacy(
        treatments=privacy.treatments(at.settings.privacy, ours, own),
        turn_days=privacy.turn_days(ours, own),
        of_workspace=one(ours, at.settings.privacy),
        own=None if own == PrivacyTerms() else one(own, "personal"),
    )


@routes.serves(ops.SCAN)
async def scan(service: Service, call: Call, request: ops.Scan) -> ops.Scanned:
    """Each text by its writer's terms. If it is cut short, running it again finishes it."""
    async with service.reading(call) as at:
        writers = await _whose_terms(at)
        logged = {row.id: row.revision for row in await at.db.execute(select(tables.revisions))}
        terms = await masks.terms_of(at.db, at.workspace)
    masking = {
        person: await masks.masking(terms, person, call.workspace, service.settings, service.texts)
        for person in set(writers.values())
    }
    kinds, changed, batch = Counter[str](), 0, list[tuple[texts.Text, int]]()
    async for id, record in writings.records(service.texts, list(writers)):
        stored = record.get("revision", 0)
        text = texts.prepare(record["words"], None, masking[writers[id]], revises=(id, record))
        if text.words == record["words"] and stored == logged.get(id, 0):
            continue
        changed += 1
        kinds.update(text.masked)
        if not request.dry_run and await service.texts.revise(text):
            batch.append((text, stored + 1))
        if len(batch) == AT_ONCE:
            await _announce(service, call, batch)
            batch.clear()
    await _announce(service, call, batch)
    return ops.Scanned(
        changed=changed,
        kinds=kinds,
        dry_run=request.dry_run,
        erasure_id=call.command if changed and not request.dry_run else None,
    )


async def _whose_terms(at: Reading) -> dict[str, str]:
    """For each text to read. What the team has accepted is no longer its writer's to change."""
    own = [] if at.actor.holds("admin") else [tables.writings.c.person == at.actor.person]
    writers = {row.id: row.person for row in await at.db.execute(writings.held(at, *own))}
    accepted = select(objects.c.text, objects.c.scope).where(
        objects.c.workspace == at.workspace, objects.c.vouched, objects.c.audience == EVERYONE
    )
    for text, scope in await at.db.execute(accepted):
        if writers.pop(text, None) and not (at.call.only and scope.startswith("global_")):
            writers[text] = WORKSPACE_ITSELF
    return writers


async def _announce(service: Service, call: Call, revised: list[tuple[texts.Text, int]]) -> None:
    if revised:
        command = ids.derive(call.command, *(text.digest for text, _ in revised))
        step = call.model_copy(update={"command": command})
        await service.decide(step, partial(_record, revised, call.command), Done)


async def _record(revised: list[tuple[texts.Text, int]], erasure: str, at: Decision) -> Done:
    about: dict[str, list[str]] = {text.id: [] for text, _ in revised}
    for text_id, id in await at.db.execute(
        select(mentions).where(among(mentions.c.text_id, about))
    ):
        about[text_id].append(id)
    at.record(
        TextMasked(
            text_id=text.id,
            revision=number,
            digest=text.digest,
            objects=tuple(sorted(about[text.id])),
            erasure=erasure,
        )
        for text, number in revised
    )
    return Done()
