"""Serving `context`: every lock once, a few memories that bear on the prompt, or nothing."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Row, bindparam, func, select

from alaya import block, ids, sizes
from alaya.access import Viewer
from alaya.operations.context import Context, Injected
from alaya.operations.recall import Correction
from alaya.places import Walk
from alaya.runtime.calls import Call
from alaya.vocabulary import Miss
from alaya_recall.answers import caveats, corrections
from alaya_recall.objects import worded
from alaya_recall.rules import budget, gate, notices, passages, precedence, reasons
from alaya_recall.rules.corpus import Item
from alaya_recall.rules.filters import Filter
from alaya_recall.rules.matches import Matches
from alaya_recall.searching import explanations
from alaya_recall.searching.search import Search, Wanted
from alaya_recall.searching.searched import Searched
from alaya_recall.tables import AFRESH, given, objects

_SESSION = given.c.session == bindparam("session")
_AFRESH = select(func.max(given.c.seq)).where(_SESSION, given.c.object_id == AFRESH).correlate(None)
TOLD = (
    select(given.c.object_id)
    .join(objects, objects.c.id == given.c.object_id)
    .where(_SESSION, given.c.seq > objects.c.restated)
    .where(given.c.seq >= func.coalesce(_AFRESH.scalar_subquery(), 0))
)
_PATIENCE = 0.15  # Seconds. A hook gives up after half of one.
_SILENT = "Nothing fits the prompt well enough to be given unasked."
_REPEATED = "This session has been given it already."


def as_agent(viewer: Viewer) -> Viewer:
    return Viewer(replace(viewer.actor, role="agent"), viewer.policy)


def for_agents(viewer: Viewer) -> Filter:
    """Whoever asks, it is for an agent to read, so nothing private goes in."""
    return Filter(as_agent(viewer), governed_only=True)


def in_session(call: Call, name: str | None) -> Call:
    session = ids.of_session(call.actor.name, call.workspace, name) if name else call.session
    return call.model_copy(update={"session": session, "session_name": name or call.session_name})


def at_place(path: str, walk: Walk | None) -> Callable[[Viewer], Filter]:
    return lambda viewer: for_agents(viewer).at(path, walk)


def locks_version(found: Matches) -> str:
    """Of the locks at every path, with their exceptions."""
    corpus, anywhere = found.corpus, found.only.unnarrowed
    return ids.derive(
        *(
            one.text
            for lock in corpus.binding(anywhere, locks_only=True)
            for one in (lock, *precedence.exceptions_to(corpus, anywhere, lock))
        )
    )


def companions(done: Searched, item: Item) -> list[Item]:
    """What must be read with it: its exceptions, and the accepted sides of its disputes."""
    corpus, only = done.found.corpus, done.found.only
    rivals = corpus.slots_of(side.id for side in done.disputes.get(item.id, ()))
    others = (*caveats.exceptions(done, item), *(corpus.items[slot] for slot in rivals))
    notes = (one for one in others if one.kind.standing == "active" and one.kind.is_sound)
    return [one for one in notes if not only.hides(one.kind) and only.concerns(one.kind.path)]


def _groups(done: Searched, leading: list[Item], rules: list[Item], most: int) -> list[list[Item]]:
    """The notes, with those that belong together in one group. Only the first is ever cut."""
    groups: list[list[Item]] = []
    taken: set[str] = set()
    for item in (*leading, *rules):
        together = [item] * (item.kind.standing != "locked") + companions(done, item)
        group = list({one.id: one for one in together if one.id not in taken}.values())
        if group := group[:most] if not groups else group * (len(taken) + len(group) <= most):
            groups.append(group)
            taken.update(one.id for one in group)
    return groups


@dataclass(frozen=True, slots=True)
class Composed:
    rules: dict[str, str]  # With the next, the block's lines by memory.
    notes: dict[str, str]
    news: list[Correction]
    leading: list[str]  # What was chosen before the budget.
    hurdles: dict[str, tuple[str, str]]
    miss: Miss | None
    why_empty: str

    @property
    def given(self) -> list[str]:
        return [*self.rules, *self.notes]

    @property
    def block(self) -> str:
        rules, notes = list(self.rules.values()), list(self.notes.values())
        return block.of(rules, notes, corrections=corrections.lines(self.news))


def wanted(request: Context) -> Wanted:
    only = at_place(request.path, request.walk)
    return Wanted(
        request.prompt, only, request.max_memories, why_not=request.why_not, patience=_PATIENCE
    )


async def inject(search: Search, call: Call, request: Context) -> Injected:
    call = in_session(call, request.session)
    is_named = call.session != ids.of_session(call.actor.name, call.workspace, "")
    async with search(call, wanted(request)) as done:
        remembers = is_named and not request.afresh
        told = set(await done.at.db.scalars(TOLD, {"session": call.session}) if remembers else ())
        made = await compose(done, request, told)
        delivery_id = done.deliver(
            "context",
            list(made.notes),
            list(made.rules),
            made.miss,
            afresh=request.afresh,
            told=made.news,
            overridden=True,
        )
    return done.injected(
        made.block,
        made.given,
        delivery_id,
        made.why_empty,
        left_out=explanations.left_out(done, made.given, made.leading, made.hurdles),
        locks_version=locks_version(done.found),
        corrections=made.news,
    )


async def compose(done: Searched, request: Context, told: set[str]) -> Composed:
    """`told` is what the session has been given already."""
    found, ranked = done.found, done.ranked
    is_open = gate.opens(found, ranked, done.meant)
    objections = {
        one.item.id: gate.objection(one, ranked[0]) if is_open else _SILENT for one in ranked
    }
    matching = [one for one in ranked if not objections[one.item.id]]
    fitting = [one.item for one in matching]
    news = await done.corrections(again=request.afresh)
    heirs = _standing_in(done, news)

    # A lock comes with a session's first context, and again whenever it bears on the prompt.
    locks = [one for one in fitting if one.kind.standing == "locked"]
    binding = found.corpus.binding(found.only, locks_only=True)
    bearing = [one for one in locks if not (request.locks_once and one.id in told)]
    due = list({o.id: o for o in (*bearing, *(o for o in binding if o.id not in told))}.values())
    # Cut before the repeats are dropped, or worse memories would move up to fill their places.
    best = [one for one in (*heirs, *fitting) if one.kind.standing != "locked"]
    best = list({one.id: one for one in best}.values())[: request.max_memories]
    groups = _groups(done, best, due, request.max_memories)
    leading = [one.id for group in groups for one in group]
    fresh = [id for id in leading if id not in told]
    rows = await worded(done.at, found.only, [*(one.id for one in due), *fresh])
    rules = rule_lines(done, due, rows)
    notes = _notes(done, request, [[o for o in group if o.id in rows] for group in groups], rows)
    hurdles = {id: ("gate", why) for id, why in objections.items() if why}
    hurdles |= dict.fromkeys(told.intersection(leading), ("session", _REPEATED))
    hurdles |= {one.id: ("session", _REPEATED) for one in binding if one.id in told}
    miss = reasons.miss(found, matching, len(notes) or len(locks) or len(leading) - len(fresh))
    why_empty = _why_empty(done, bool(fitting), bool(leading and not fresh))
    return Composed(rules, notes, news, leading, hurdles, miss, why_empty)


def _standing_in(done: Searched, news: list[Correction]) -> list[Item]:
    """What holds in place of what is corrected comes with the correction, whatever the prompt."""
    found, named = done.found, (notices.stands_now(o.object_id, o.kind, o.successor) for o in news)
    slots = found.passing(found.corpus.slots_of(filter(None, named))) if news else ()
    return [found.corpus.items[slot] for slot in slots]


def rule_lines(done: Searched, locks: list[Item], rows: Mapping[str, Row[Any]]) -> dict[str, str]:
    return {
        one.id: block.line(one.id, row.body["text"], caveats.in_block(done, one, row))
        for one in locks
        if (row := rows.get(one.id))
    }


def _notes(
    done: Searched, request: Context, groups: list[list[Item]], rows: Mapping[str, Row[Any]]
) -> dict[str, str]:
    chosen = {item.id: item for group in groups for item in group}
    lines = {id: _note(done, item, rows[id], chosen) for id, item in chosen.items()}
    room = (request.max_tokens - sizes.tokens(block.FRAME), request.max_chars - len(block.FRAME))
    # Where no group fits whole, one side is given, and its caveat names the other.
    for some in (groups, [[item] for item in chosen.values()]):
        texts = ("".join(f"{lines[item.id]}\n" for item in group) for group in some)
        if kept := [item.id for place in budget.fitting(texts, *room) for item in some[place]]:
            return {id: lines[id] for id in kept}
    return {}


def _note(done: Searched, item: Item, row: Row[Any], chosen: Container[str]) -> str:
    one = next((one for one in done.ranked if one.item.id == item.id), None)
    correction = done.overrides.get(item.id)
    # The session may have been told the older one, which is not sent again.
    older = [o.item.id for o in done.ranked if item.id in o.replaced_by and o.item.id not in chosen]
    caveat = caveats.in_block(
        done,
        item,
        row,
        "corrected for this session" * bool(correction),
        caveats.naming("may be replaced by", one.replaced_by if one else ()),
        caveats.naming("older than", one.older_than if one else ()),
        caveats.naming("may replace", older),
        "reported as harmful" * (item.harms > item.uses),
        "open goal" * item.kind.is_open_goal,
    )
    text = correction.said if correction else row.body["text"]
    preview = passages.preview(text, one.passage if one and not correction else 0)
    return block.line(item.id, done.quoted(row, preview), caveat)


def _why_empty(done: Searched, any_fits: bool, all_told: bool) -> str:
    if not done.found.count:
        return "This workspace has no active or locked memory yet."
    if all_told:
        return "This session has already been given what fits."
    return "Something fits the prompt, but not the budget." if any_fits else _SILENT
