"""Serving `hook.editing`: the hazards and rules of the files that are about to change."""

from collections.abc import Iterator, Sequence

from alaya import block
from alaya.operations.context import Editing, Injected
from alaya.places import is_within
from alaya.runtime.calls import Call
from alaya_recall.answers import caveats, context
from alaya_recall.graph import showing
from alaya_recall.objects import worded
from alaya_recall.rules import budget, passages
from alaya_recall.rules.corpus import Item
from alaya_recall.rules.graph import names
from alaya_recall.rules.graph.definitions import folders_of
from alaya_recall.rules.graph.view import Graph
from alaya_recall.searching.search import Search, Wanted

_KINDS = ("hazard", "constraint", "procedure", "preference", "decision")  # The most urgent first.


def _tied(graph: Graph, paths: Sequence[str]) -> Iterator[tuple[Item, bool]]:
    """Each with whether it is only about a folder above. No extraction is needed for a path."""
    for path in paths:
        file = graph.code.files.get(path)
        own = [*file.nodes] if file else [names.of_file(path)]
        for node in (*own, *map(names.of_file, folders_of(path))):
            for id in graph.naming(node):
                item, moved = graph.item(id), graph.anchors.get(id, {})
                holds = item and (is_within(path, item.kind.path) or item.kind.path in moved)
                if item and holds and graph.is_tied(id, node):
                    yield item, node not in own


async def offer(search: Search, call: Call, request: Editing) -> Injected:
    call = context.in_session(call, request.session)
    async with search(call, Wanted("", context.for_agents, 0, browsing=True)) as done:
        at, only = done.at, done.found.only
        async with showing.opened(search.graphs, at, done.found, {}, edges=False) as graph:
            tied = list(_tied(graph, request.paths))
        # What is said of this very file is worth saying again, just before it is changed.
        told = set(
            await at.db.scalars(context.TOLD, {"session": call.session})
            if tied and request.session
            else ()
        )
        order = {
            item.id: (
                item.kind.standing != "locked",
                is_above,
                _place(item),
                -item.created_at,
                item,
            )
            for item, is_above in sorted(tied, key=lambda one: not one[1])
            if (item.kind.standing == "locked" or item.kind.dimension in _KINDS)
            and not (is_above and item.id in told)
        }
        best = [one[-1] for one in sorted(order.values(), key=lambda one: one[:-1])][
            : request.max_memories
        ]
        rows = await worded(at, only, (one.id for one in best))
        rules = context.rule_lines(
            done, [one for one in best if one.kind.standing == "locked"], rows
        )
        lines = {
            one.id: block.line(
                one.id,
                done.quoted(row, passages.preview(row.body["text"], 0)),
                caveats.in_block(done, one, row),
            )
            for one in best
            if one.id not in rules and (row := rows.get(one.id))
        }
        fitting = budget.fitting(lines.values(), request.max_chars, request.max_chars)
        notes = dict(map(list(lines.items()).__getitem__, fitting))
        delivery_id = done.deliver("context", list(notes), list(rules)) if rules or notes else ""
    text = block.of(list(rules.values()), list(notes.values()))
    why_empty = "No hazard or rule is tied to those files."
    return done.injected(text, [*rules, *notes], delivery_id, why_empty)


def _place(item: Item) -> int:
    return _KINDS.index(item.kind.dimension) if item.kind.dimension in _KINDS else 0
