"""Serving `revert` and its preview. Both take the same steps, and the preview records none."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import Any

from sqlalchemy import select

from alaya import ids
from alaya.batching import batched
from alaya.errors import Forbidden, Refused
from alaya.events.governance import REVERT, ItemDecided, RevertTerms
from alaya.events.repair import Reverted
from alaya.operations import repair as ops
from alaya.runtime import words
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.service import Service
from alaya.runtime.tables import among
from alaya_governance import consequences
from alaya_governance.lookup import Lookup
from alaya_governance.repair import spans
from alaya_governance.rules import effects, policy, undoing, wording
from alaya_governance.rules.state import Act, State, subject_of
from alaya_governance.tables import objects

routes = Routes()

_GROUPS, _TURNS = 100, 1000  # In one entry.


class _Done(ops.Reverted):
    """With every step of one entry."""


_Part = Callable[[Decision], Awaitable[_Done]]


@routes.serves(ops.REVERT)
async def revert(service: Service, call: Call, request: ops.Revert) -> ops.Reverted:
    """In several decisions, if it is large. If it is cut short, asking again finishes it."""
    async with service.reading(call) as at:
        selected = await spans.selected(at, request)
    done = []
    for names, part in _parts(selected, request.reason):
        step = call.model_copy(update={"command": ids.derive(call.command, *names)})
        done.append(await service.decide(step, part, _Done))
    masked = sorted({kind for one in done for kind in one.masked})
    return ops.Reverted(**_summed(done), masked=masked)


@routes.query(ops.PREVIEW)
async def preview(at: Reading, request: ops.PreviewRevert) -> ops.RevertPreview:
    selected, done = await spans.selected(at, request), []
    for _, part in _parts(selected, None):
        trial = Decision(at.db, at.call, at.now, at.settings, at.store)
        done.append(await part(trial))
        await consequences.follow(trial)  # It may refuse.
    summed = _summed(done)
    named = select(objects.c.id, objects.c.text)
    named = named.where(among(objects.c.id, (step.object_id for step in summed["steps"])))
    texts = {row.id: row.text for row in await at.db.execute(named)}
    for terms in selected.plan.groups.values():
        texts |= {one.memory_id: one.wording for one in terms.restorations if one.wording}
    said = await words.read(at.db, texts.values())

    def worded(step: ops.Step) -> ops.PreviewedStep:
        text = said.get(texts.get(step.object_id), {}).get("text")
        fields = step.model_dump(exclude={"review_id"})
        return ops.PreviewedStep(**fields, text=text and wording.start(text))

    summed["steps"] = list(map(worded, summed["steps"]))
    return ops.RevertPreview(**summed, of=selected.of)


def _summed(done: Sequence[_Done]) -> dict[str, Any]:
    steps = [step for one in done for step in one.steps]
    return {
        "steps": steps[: ops.LISTED],
        "counts": Counter(step.action for step in steps),
        "waiting": sum(step.waits for step in steps),
        "turns": sum(one.turns for one in done),
    }


def _parts(selected: spans.Selected, reason: str | None) -> Iterator[tuple[list[str], _Part]]:
    """Each with what tells it from the others."""

    def batches(name: str, some: Sequence[str], size: int) -> Iterator[tuple[list[str], list[str]]]:
        for batch in batched(some, size):
            yield [name, *batch], list(batch)

    plan = selected.plan
    for names, some in batches("requests", selected.requests, _GROUPS):
        yield names, partial(_close, some)
    for names, some in batches("groups", list(plan.groups), _GROUPS):
        yield names, partial(_put_back, {id: plan.groups[id] for id in some}, reason)
    for names, some in batches("turns", selected.turns, _TURNS):
        yield names, partial(_set_aside, some)
    for names, some in batches("kept", list(plan.kept), _TURNS):
        yield names, partial(_keep, {id: plan.kept[id] for id in some})


def _step(state: State, id: str, action: ops.Action, **more: Any) -> ops.Step:
    standing = state.memories[id].standing
    return ops.Step(object_id=id, action=action, standing=standing, **{"becomes": standing, **more})


async def _put_back(groups: dict[str, RevertTerms], reason: str | None, at: Decision) -> _Done:
    lookup, steps, turns = await Lookup.open(at), list[ops.Step](), 0
    state = await lookup.state(id for terms in groups.values() for id in terms.named)
    for lead, terms in groups.items():
        act = Act(at.actor, at.now, at.new_id(lead), at.call.session)
        note = at.note(terms.memories or [lead], reason=reason)
        try:
            outcome = undoing.put_back(state, act, lead, terms, note)
        except (Forbidden, Refused) as error:
            steps.append(_step(state, lead, "keep", why=error.message))
            continue
        waits = {"waits": bool(outcome.waiting), "review_id": outcome.waiting}
        for one in terms.restorations:
            if state.memories[one.memory_id].dimension:
                action: ops.Action = "retract" if one.standing == "retired" else "restore"
                steps.append(_step(state, one.memory_id, action, becomes=one.standing, **waits))
            else:
                turns += 1
        steps += [_step(state, source, "unlink", **waits) for _, source, _ in terms.edges]
        at.record(outcome.events)
        state = state.after(act, outcome.events)
    if any(map(subject_of, at.events)):
        at.record([Reverted()])
    return _Done(steps=steps, turns=turns)


async def _close(requests: list[str], at: Decision) -> _Done:
    lookup, steps = await Lookup.open(at), []
    for item in [await lookup.item(id) for id in requests]:
        state, id = await lookup.state(item.ends), item.change.object_id
        try:
            if item.change.kind == "dispute":
                policy.check_settler(state, at.actor, item, None)
        except Forbidden as error:
            steps.append(_step(state, id, "keep", why=error.message))
            continue
        if not item.verdict:
            at.record([ItemDecided(item_id=item.id, verdict="superseded")])
            steps.append(_step(state, id, "close"))
    return _Done(steps=steps)


async def _set_aside(turns: list[str], at: Decision) -> _Done:
    """They are the caller's own, or the caller would not see them."""
    state = await (await Lookup.open(at)).state(turns)
    for turn in (state.memories[id] for id in turns):
        if turn.standing == "evidence":
            at.record(effects.retire(state, turn, "retracted", REVERT))
    return _Done(turns=len(at.events))


async def _keep(kept: dict[str, str], at: Decision) -> _Done:
    state = await (await Lookup.open(at)).state(kept)
    return _Done(steps=[_step(state, id, "keep", why=why) for id, why in kept.items()])
