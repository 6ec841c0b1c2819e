"""Serving `hook.duplicates`: whether an issue that is about to be filed is known already."""

from dataclasses import replace

from alaya import block
from alaya.access import Viewer
from alaya.operations.context import Duplicates, Injected
from alaya.runtime.calls import Call
from alaya.vocabulary import FILER
from alaya_recall.answers import caveats
from alaya_recall.answers.context import for_agents
from alaya_recall.objects import worded
from alaya_recall.rules import passages
from alaya_recall.rules.filters import Filter
from alaya_recall.rules.ranking import Ranked, Tuning
from alaya_recall.searching.search import Search, Wanted

_SEARCHED = 30
_SHOWN = 3
_COVER, _COSINE = 0.5, 0.6  # Either is enough: half of the title's words, or its meaning.
_REMARK = "The issue that is being filed may repeat one of these. `gh issue list` can tell."


def _with_evidence(viewer: Viewer) -> Filter:
    return replace(for_agents(viewer), governed_only=False)


def _is_like(one: Ranked) -> bool:
    """Not just any turn: the one that asked for this issue would always match."""
    is_close = one.signals["cover"] >= _COVER or one.signals.get("similarity", 0) >= _COSINE
    return is_close and (one.item.kind.is_governed or one.item.speaker == FILER)


async def find(search: Search, call: Call, request: Duplicates) -> Injected:
    unfolded = Tuning(without=frozenset({"currency"}))  # Or that turn could stand for the issue.
    async with search(
        call, Wanted(request.title, _with_evidence, _SEARCHED, None, unfolded)
    ) as done:
        like = list(filter(_is_like, done.ranked))[:_SHOWN]
        rows = await worded(done.at, done.found.only, (one.item.id for one in like))
        lines = {
            id: block.line(
                id,
                done.quoted(rows[id], passages.preview(rows[id].body["text"], one.passage)),
                caveats.of_place(done, one.item) * one.item.kind.is_governed,
            )
            for one in like
            if (id := one.item.id) in rows
        }
        delivery_id = done.deliver("context", list(lines), ())
    text = block.of((), list(lines.values()), _REMARK) if lines else ""
    return done.injected(text, lines, delivery_id, "Nothing remembered is like it.")
