"""Serving `import` and `hook.capture`, which differ in who brings the turns and when."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from alaya import limits
from alaya.errors import AlayaError, TooLarge
from alaya.events.perception import ExtractionDeferred, SignalEmitted, TaskOpened, TurnCaptured
from alaya.operations import perception as ops
from alaya.operations.shapes import validated
from alaya.runtime.decision import Decision
from alaya.runtime.routes import Routes
from alaya_perception import heuristics, notes, turns

routes = Routes()
Model = TypeVar("Model", ops.Turn, ops.Note)


@routes.command(ops.IMPORT)
async def import_(at: Decision, request: ops.Import) -> ops.Imported:
    import_id = request.import_id or at.new_id("import")
    reply = await _take(
        at,
        request,
        import_id,
        live=False,
        extract=request.extract,
        may_defer=not request.dry_run,
        classify=request.classify,
    )
    if request.dry_run:
        at.events.clear()
    return reply


@routes.command(ops.CAPTURE)
async def capture(at: Decision, request: ops.Capture) -> ops.Imported:
    return await _take(at, request, at.new_id("import"), live=True, extract=True)


async def _take(
    at: Decision,
    request: ops.Capture,
    import_id: str,
    *,
    live: bool,
    extract: bool,
    may_defer: bool = False,
    classify: Sequence[str] = (),
) -> ops.Imported:
    problems: list[ops.BadTurn] = []
    said = list(_valid(ops.Turn, request.turns, 0, problems))
    held = list(_valid(ops.Note, request.memories, len(request.turns), problems))
    fresh = await turns.store(at, said, import_id, live=live, classify=classify)
    unread = len(fresh) * (extract and may_defer and len(fresh) > heuristics.AT_ONCE)
    if unread:
        at.events.append(ExtractionDeferred(task_id=at.new_id("extraction")))
    elif extract:
        await heuristics.draw(at, fresh)
    await notes.store(at, held, import_id)
    roles = Counter[str](one.role for one in at.events if isinstance(one, TurnCaptured))
    signals = Counter(bool(one.note) for one in at.events if isinstance(one, SignalEmitted))
    imported = roles.total() + signals[True]
    return ops.Imported(
        import_id=import_id,
        imported=imported,
        skipped=len(request.turns) + len(request.memories) - imported,
        by_role={"user": 0, "assistant": 0, **roles},
        problems=problems,
        memories=signals[True],
        drafts=signals[False],
        unread=unread,
        tasks=len({one.evidence_id for one in at.events if isinstance(one, TaskOpened)}),
    )


def _valid(
    model: type[Model], given: Sequence[Any], first: int, problems: list[ops.BadTurn]
) -> Iterator[Model]:
    for index, value in enumerate(given, first):
        try:
            one = validated(model, value, hint="")
            if (size := len(one.text.encode())) > limits.TURN_BYTES:
                limit = f"the limit is {limits.TURN_BYTES:,}"
                raise TooLarge(f"`text` is {size:,} bytes, and {limit}. Split the turn.", hint="")
        except AlayaError as error:
            problems.append(ops.BadTurn(index=index, message=error.message))
        else:
            yield one
