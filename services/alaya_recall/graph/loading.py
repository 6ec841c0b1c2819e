"""Keeping each workspace's graph in step with Postgres. It is built when first needed.

There is one for a workspace, whoever asks: a person's own files are swapped in for their call.
"""

import asyncio
import math
from collections import OrderedDict, defaultdict
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import islice
from typing import Any

from sqlalchemy import Row, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya import anchors
from alaya.anchors import Anchor
from alaya.runtime import words as stored
from alaya.runtime.postgres.planned import Planned
from alaya.runtime.tables import WORKSPACE_ITSELF, among, words
from alaya.runtime.visibility import WORKSPACE
from alaya_recall.graph.tables import codebases, files, maskings
from alaya_recall.rules.graph.claims import Claim, Claims
from alaya_recall.rules.graph.codebase import Codebase
from alaya_recall.rules.graph.definitions import File
from alaya_recall.searching.index import LATEST
from alaya_recall.tables import anchoring, objects

_WORKSPACES = 16  # A large project's takes a few hundred megabytes.
_AT_ONCE = 100  # Files, or five times as many memories.
_STRETCH = 0.005  # Seconds of work, after which other calls get the process.

_moved = anchoring.anchors.c
HAS_CODE = select(codebases.c.seq).where(codebases.c.id == WORKSPACE).scalar_subquery()
_STATE = Planned(
    select(
        LATEST,
        HAS_CODE,
        select(maskings.c.seq).where(maskings.c.id == WORKSPACE).scalar_subquery(),
        select(func.max(_moved.seq)).where(_moved.workspace == WORKSPACE).scalar_subquery(),
    )
)


class NotReady(Exception):
    """The time ran out. What was built so far is kept."""


async def paced(work: Iterator[None], until: float = math.inf) -> None:
    clock = asyncio.get_running_loop().time
    rested = clock()
    for _ in work:
        if clock() > rested + _STRETCH:
            _check(until)
            await asyncio.sleep(0)
            rested = clock()


def _check(until: float) -> None:
    if asyncio.get_running_loop().time() > until:
        raise NotReady


class Index:
    def __init__(self, workspace: str) -> None:
        self.lock = asyncio.Lock()
        self.viewer: tuple[str, Collection[str]] = (WORKSPACE_ITSELF, ())  # The last.
        self._workspace = workspace
        self._start(None)

    def _start(self, masked: int | None) -> None:
        self.code, self.claims = Codebase(), Claims()
        self.read: dict[str, File] = {}  # By text.
        self.rows: Sequence[Row[Any]] = ()
        self._unread: dict[str, tuple[str, str]] = {}  # The text and person of claims to come.
        self._people: set[str] = set()
        self._anchors: dict[str, dict[str, dict[str, Anchor]]] = {}  # By person, memory and name.
        self._masked, self._said_at = masked, 0
        self._code_at: int | None = None
        self._moved_at: object = None
        self._shown: object = None

    async def catch_up(self, db: AsyncConnection, until: float, *, claims: bool) -> None:
        ((latest, code, masked, moved),) = await _STATE(db, workspace=self._workspace)
        if masked != self._masked:
            self._start(masked)
        if claims:
            if self._said_at < latest:
                await self._list_claims(db)
                self._said_at = latest
            await self._load_claims(db, until)
        if self._code_at != code:
            await self._load_files(db, until)
            self._code_at = code
        if self._moved_at != (moved, code):
            query = select(_moved.person, _moved.object_id, words.c.body)
            query = query.join(words, words.c.id == _moved.text)
            self._anchors = defaultdict(dict)
            for person, id, body in await db.execute(
                query.where(_moved.workspace == self._workspace)
            ):
                self._anchors[person][id] = anchors.all_in(body)
            self._moved_at = moved, code

    async def _list_claims(self, db: AsyncConnection) -> None:
        query = select(*objects.c["id", "text", "person", "standing"]).order_by(objects.c.seq)
        query = query.where(
            objects.c.workspace == self._workspace, objects.c.changed > self._said_at
        )
        for row in await db.execute(query.where(objects.c.dimension.is_not(None))):
            id, text, person, standing = row
            self._unread.pop(id, None)
            if standing == "retired":
                self.claims.put(id, None)
            elif id not in self.claims.of or self.claims.of[id].text != text:
                self._unread[id] = text, person

    async def _load_claims(self, db: AsyncConnection, until: float) -> None:
        while some := list(islice(self._unread.items(), 5 * _AT_ONCE)):
            said = await stored.read(db, (text for _, (text, _) in some))
            for id, (text, person) in some:
                self.claims.put(id, Claim.of(text, person, said[text]) if text in said else None)
                del self._unread[id]
            _check(until if self._unread else math.inf)

    async def _load_files(self, db: AsyncConnection, until: float) -> None:
        query = select(files).join(words, words.c.id == files.c.text)
        # Of two projects' files with one path, the later is shown.
        query = query.order_by(files.c.person, files.c.gone.desc(), files.c.seq)
        rows = (await db.execute(query.where(files.c.workspace == self._workspace))).all()
        new = [row.text for row in rows if row.text not in self.read]
        for start in range(0, len(new), _AT_ONCE):
            _check(until if start else math.inf)
            some = select(words.c.id, words.c.body).where(
                among(words.c.id, new[start : start + _AT_ONCE])
            )
            self.read |= {id: File.of(body) for id, body in await db.execute(some)}
        self.rows = [row for row in rows if row.text in self.read]
        self.read = {row.text: self.read[row.text] for row in self.rows}
        self._people, self._shown = {row.person for row in rows}, None

    async def show(self, person: str, held: Collection[str], until: float = math.inf) -> None:
        """The team's files, and this person's in their places; none from an agent in quarantine."""
        self.viewer = person, held
        view = (person if person in self._people else WORKSPACE_ITSELF, frozenset(held))
        if self._shown != view:
            self._shown = None
            rows = (row for row in self.rows if row.person in (WORKSPACE_ITSELF, view[0]))
            seen = {
                (file := self.read[row.text]).path: file for row in rows if row.agent not in held
            }
            await paced(
                self.code.show({p: file for p, file in seen.items() if not file.is_gone}), until
            )
            self._shown = view

    def recorded(self, person: str) -> dict[str, dict[str, Anchor]]:
        """By memory, and then by name."""
        return self._anchors.get(person, {})

    def anchors_for(self, person: str) -> dict[str, dict[str, Anchor]]:
        """Those that they are shown."""
        team, own = self.recorded(WORKSPACE_ITSELF), self.recorded(person)
        shown = {id: anchors.shown(team.get(id, {}), own.get(id, {})) for id in {*team, *own}}
        return {id: its for id, its in shown.items() if its}


class Graphs:
    def __init__(self) -> None:
        self._open: OrderedDict[str, Index] = OrderedDict()
        self.expected: asyncio.Queue[str] = asyncio.Queue(_WORKSPACES)

    def expect(self, workspace: str) -> None:
        """A question is likely soon, so `warming` should build its graph."""
        with suppress(asyncio.QueueFull):
            self.expected.put_nowait(workspace)

    @asynccontextmanager
    async def __call__(
        self, db: AsyncConnection, workspace: str, until: float = math.inf, *, claims: bool = True
    ) -> AsyncIterator[Index]:
        """It is the caller's alone meanwhile. `until` is by the loop's clock. Without `claims`,
        only the code is brought up to date."""
        index = self._open.pop(workspace, None) or Index(workspace)
        self._open[workspace] = index
        if len(self._open) > _WORKSPACES:
            self._open.popitem(last=False)
        try:
            async with asyncio.timeout_at(None if until == math.inf else until):
                await index.lock.acquire()
        except TimeoutError:
            raise NotReady from None
        try:
            await index.catch_up(db, until, claims=claims)
            yield index
        finally:
            index.lock.release()
