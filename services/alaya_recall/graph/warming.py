"""Building a graph before anybody asks. A large one takes seconds, which no hook would wait."""

import asyncio
from contextlib import suppress

from sqlalchemy import select

from alaya.runtime.failures import explain
from alaya.runtime.service import Service
from alaya_recall.graph.loading import Graphs, NotReady, paced
from alaya_recall.graph.tables import codebases

_WARMED = 2  # The workspaces whose code changed last.
_QUIET = 1.0  # Seconds with no change, so that an extraction ends first.
_TURN = 0.2  # Then whoever is waiting for the graph has it.


async def after_extractions(service: Service, graphs: Graphs) -> None:
    projector = service.projector
    while True:
        await projector.until_following()
        try:
            async with projector.at_head(0) as (db, _):
                latest = select(codebases.c.id).order_by(codebases.c.seq.desc()).limit(_WARMED)
                workspaces = (await db.scalars(latest)).all()
            for workspace in workspaces:
                await _build(service, graphs, workspace)
        except Exception as error:  # The first question builds it, or says what is wrong.
            explain(error, "warming the graph")
        while not await projector.added_to(codebases, 3600):
            pass
        while await projector.added_to(codebases, _QUIET):
            pass


async def when_expected(service: Service, graphs: Graphs) -> None:
    while True:
        workspace = await graphs.expected.get()
        try:
            await _build(service, graphs, workspace)
        except Exception as error:
            explain(error, "warming the graph")


async def _build(service: Service, graphs: Graphs, workspace: str) -> None:
    while not await _take_a_turn(service, graphs, workspace):
        await service.projector.moved(_TURN / 4)


async def _take_a_turn(service: Service, graphs: Graphs, workspace: str) -> bool:
    until = asyncio.get_running_loop().time() + _TURN
    async with service.projector.at_head(0) as (db, _):
        with suppress(NotReady):
            async with graphs(db, workspace, until) as index:
                await index.show(*index.viewer, until)
                await paced(index.code.match(), until)
                return True
    return False
