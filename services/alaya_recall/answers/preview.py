"""Serving `recall.preview`: the same choice as `context` or `soul.recall` makes, undelivered."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from alaya.access import Viewer
from alaya.operations import browsing as ops
from alaya.operations.context import Context
from alaya.operations.recall import Recall
from alaya.runtime.calls import Call
from alaya_recall.answers import context, results
from alaya_recall.history.events import start_of
from alaya_recall.objects import worded
from alaya_recall.rules import reasons
from alaya_recall.rules.filters import Filter
from alaya_recall.searching import explanations
from alaya_recall.searching.search import Search, Wanted
from alaya_recall.searching.searched import Searched

_MISSES = 10
_UNFILTERED = 6


class _Choice(NamedTuple):
    block: str
    given: dict[str, str | None]  # With the passage, where there is no block to read it in.
    leading: list[str]
    hurdles: dict[str, tuple[str, str]]
    why_empty: str


async def preview(search: Search, call: Call, request: ops.Preview) -> ops.Previewed:
    call = context.in_session(call, call.command)  # One that has been told nothing.
    as_of = request.as_of and min(request.as_of, search.now())
    prompt, path, why_not = request.prompt, request.path, request.why_not
    asked: Context | Recall
    if request.via == "context":
        asked = Context(prompt=prompt, path=path, why_not=why_not)
        wanted = replace(context.wanted(asked), as_of=as_of, today=as_of and as_of.date())
    else:
        asked = Recall(query=prompt, path=path, why_not=why_not, as_of=as_of)
        usual = results.wanted(asked, search.now())
        wanted = replace(usual, only=lambda viewer: usual.only(context.as_agent(viewer)))
    viewer, matching = await _unfiltered(search, call, prompt, as_of)
    async with search(call, wanted) as done:
        choice = await _choose(done, asked)
        near = dict.fromkeys([*matching, *(one.item.id for one in done.ranked if one.lanes)])
        misses = [id for id in near if id not in choice.given][:_MISSES]
        wider = replace(done.found.only, viewer=viewer)
        rows = await worded(done.at, wider, [*choice.given, *misses])
    if row := done.asked_about:
        rows[row.id] = row
        misses = [row.id, *(id for id in misses if id != row.id)]
    why = {one.item.id: reasons.selection(done.found, one) for one in done.ranked if one.lanes}

    def candidate(id: str) -> ops.Candidate:
        row = rows[id]
        fate = explanations.fate(done, row, [*choice.given], choice.leading, choice.hurdles)
        if id in choice.given:
            fate = fate.model_copy(update={"reason": why.get(id) or _unranked(row.standing)})
        text = choice.given.get(id) or start_of(row.body)
        return ops.Candidate(
            **dict(fate), text=text, standing=row.standing, dimension=row.dimension
        )

    return ops.Previewed(
        block=choice.block,
        given=[candidate(id) for id in choice.given if id in rows],
        left_out=[candidate(id) for id in misses if id in rows and id not in choice.given],
        empty_reason=None if choice.given else choice.why_empty,
        explanation=explanations.reading(done),
        warnings=done.warnings,
        as_of=as_of,
    )


def _unranked(standing: str) -> str:
    if standing == "locked":
        return "A lock is given whatever the prompt."
    return "It comes along: it binds, or it must be read with another that is given."


async def _unfiltered(
    search: Search, call: Call, prompt: str, as_of: datetime | None
) -> tuple[Viewer, list[str]]:
    """Drafts and private memories are filtered out before any score, so they take a search of
    their own."""
    wanted = Wanted(prompt, lambda who: Filter(who, memories_only=True), _UNFILTERED, as_of=as_of)
    async with search(call, wanted) as done:
        good = (one for one in done.ranked[:_UNFILTERED] if one.lanes and not reasons.is_weak(one))
        return done.found.only.viewer, [one.item.id for one in good]


async def _choose(done: Searched, asked: Context | Recall) -> _Choice:
    if isinstance(asked, Context):
        made = await context.compose(done, asked, told=set())
        given = dict[str, str | None].fromkeys(made.given)
        return _Choice(made.block, given, made.leading, made.hurdles, made.why_empty)
    chosen = await results.choose(done, asked)
    given = {one.object_id: one.content_preview for one in chosen.results}
    given |= {one.object_id: one.content for one in chosen.constraints}
    return _Choice("", given, chosen.leading, {}, chosen.why_empty)
