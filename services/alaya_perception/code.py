"""Storing what was read of a project's files."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Row, select

from alaya import code, ids
from alaya.errors import Refused
from alaya.events.code import CodeChanged, FileDropped, FileRead
from alaya.operations import code as ops
from alaya.redaction import redact
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among, condemned, mentions
from alaya.runtime.texts import Words
from alaya.runtime.visibility import held_in
from alaya_perception.tables import files, trunks

routes = Routes()


@routes.query(ops.EXTRACT)
async def extract(_: Reading, __: ops.Extract) -> ops.Extracted:
    raise Refused(
        "Files are read where they are, and a gateway has none of yours.",
        hint="Run `alaya extract` in the project, or call this tool by way of `alaya mcp stdio`.",
        code="NOT_HERE",
    )


@routes.command(ops.STORE)
async def store(at: Decision, request: ops.Store) -> ops.Stored:
    held = await held_in(at, at.workspace)
    if at.actor.name in held:
        raise Refused(
            f"The agent {at.actor.name} is in quarantine, so it cannot store code.",
            hint="Ask the person to run `alaya extract`.",
            code="QUARANTINED",
        )
    key = await at.store.key(at.workspace)
    person = None if request.branch is None else at.actor.person
    project, change_id = (
        ids.derive(request.project, key=key),
        request.change_id or at.new_id("code"),
    )
    # Nothing could find such a file again, to replace it.
    named = [one for one in request.files if redact(one.path, None, at.masking) == one.path]
    given = {ids.derive(project, person or "", one.path, key=key): one for one in named}
    dropped = {ids.derive(project, at.actor.person, path, key=key) for path in request.dropped}
    known = await _known(at, (*given, *dropped))
    for id, file in given.items():
        content, old = ids.derive(file.digest, request.reader, key=key), known.get(id)
        if old and old.content == content and not (old.is_erased or old.agent in held):
            continue
        if person or not file.gone or old:
            text = at.write(_words(file, request), about=[at.new_id("file", id)])
            at.events.append(
                FileRead(
                    file_id=id,
                    text=text.id,
                    project=project,
                    person=person,
                    content=content,
                    replaces=old.text if old else None,
                    change_id=change_id,
                    gone=file.gone,
                )
            )
    stored = len(at.events)
    at.record(FileDropped(file_id=id, replaces=known[id].text) for id in sorted(dropped & {*known}))
    reached = select(trunks.c.commit).where(trunks.c.id == project)
    commit = request.commit if request.commit != await at.db.scalar(reached) else None
    if at.events or commit:
        # One from the future would make every clone seem to be behind.
        made = datetime.fromtimestamp(min(request.committed_at or 0, at.now.timestamp()), UTC)
        at.events.append(
            CodeChanged(
                change_id=change_id,
                project=project,
                person=person,
                commit=commit,
                committed_at=made if commit else None,
            )
        )
    return ops.Stored(change_id=change_id, stored=stored, unnamed=len(request.files) - len(named))


async def _known(at: Reading, some: Iterable[str]) -> dict[str, Row[Any]]:
    is_erased = condemned.where(mentions.c.text_id == files.c.text).exists().label("is_erased")
    rows = await at.db.execute(select(files, is_erased).where(among(files.c.id, some)))
    return {row.id: row for row in rows}


def _words(file: ops.File, request: ops.Store) -> Words:
    facts = code.packed(file.symbols, file.facts)
    about = file.model_dump(exclude={"symbols", "facts"}, exclude_defaults=True)
    return {**about, **facts, "reader": request.reader, "branch": request.branch}
