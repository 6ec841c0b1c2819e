"""Serving `code.files`, from which a client tells what it has to read."""

from sqlalchemy import func, select

from alaya import ids
from alaya.operations import code as ops
from alaya.runtime.decision import Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import WORKSPACE_ITSELF, among
from alaya.runtime.visibility import held_in, viewer_of, visible
from alaya_recall.graph.tables import digests, files, trunks
from alaya_recall.tables import objects

routes = Routes()

_PAGE, _PAGE_BYTES = 20_000, 2_000_000


@routes.query(ops.FILES)
async def listed(at: Reading, request: ops.ListFiles) -> ops.Files:
    project = ids.derive(request.project, key=await at.store.key(at.workspace))
    held = await held_in(at, at.workspace)
    is_teams = files.c.person == WORKSPACE_ITSELF
    query = (
        select(files.c.id, is_teams, *digests.c["path", "digest", "reader"])
        .join(digests, digests.c.text == files.c.text)
        .where(files.c.workspace == at.workspace, files.c.id > (request.after or ""))
        .where(files.c.project == project, ~among(files.c.agent, held))
        .where((is_teams & ~files.c.gone) | (files.c.person == at.actor.person))
        .order_by(files.c.id)
    )
    own, team, size, after = dict[str, str](), dict[str, str](), 0, None
    for id, is_shared, path, digest, reader in await at.db.execute(query.limit(_PAGE)):
        (team if is_shared else own)[path] = digest * (reader >= request.reader)
        size += len(path.encode()) + _PAGE_BYTES // _PAGE
        if size >= _PAGE_BYTES:
            after = id
            break
    trunk = (await at.db.execute(select(trunks).where(trunks.c.id == project))).first()
    oldest = select(func.min(objects.c.created_at)).where(objects.c.dimension.is_not(None))
    oldest = oldest.where(visible(objects, at.workspace, await viewer_of(at)))
    return ops.Files(
        team=team,
        own=own,
        after=after,
        commit=trunk.commit if trunk else None,
        committed_at=trunk.committed_at if trunk else None,
        since=None if trunk else await at.db.scalar(oldest),
    )
