"""Serving `reason` and `wonder`, which both begin by seeing what is known."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import select

from alaya import anchors, ids
from alaya.access import Viewer
from alaya.events.recall import AxisOpened
from alaya.operations import reasoning as ops
from alaya.runtime.calls import Call
from alaya.runtime.decision import Decision
from alaya.runtime.tables import condemned, mentions
from alaya_recall.answers.context import for_agents
from alaya_recall.graph import showing
from alaya_recall.graph.serving import Browser, browsing
from alaya_recall.graph.tables import axes
from alaya_recall.objects import stale_anchors, worded
from alaya_recall.rules import gist
from alaya_recall.rules.filters import Filter
from alaya_recall.rules.graph import answering, names, questions, walking, wondering
from alaya_recall.rules.graph import reasoning as rules
from alaya_recall.rules.graph.codebase import Link, Said
from alaya_recall.rules.graph.reasoning import Case, Ground
from alaya_recall.rules.graph.walking import Reached, Way
from alaya_recall.rules.ranking import Ranked
from alaya_recall.searching.search import Search

_SEEDS = 5
_WALK = Way(floor=0.3)
_SAME_MEANING = 0.6  # A cosine at which other words still say the same.
_ON_TOPIC = 0.5  # Of its words, by weight.
_RESEARCH = timedelta(days=7)  # As long as any task waits.


async def reason(search: Search, call: Call, request: ops.Reason) -> ops.Reasoned:
    query = request.query.strip()
    # A question's first capital makes no name.
    async with browsing(
        search, call, query[0].lower() + query[1:] if query[1:2].islower() else query
    ) as browser:
        done, graph = browser.done, browser.graph
        seeds = [one.item.id for one in browser.matching[:_SEEDS]]
        named = answering.named_in(graph, request.query)
        asked = questions.read(request.query)
        answer = asked and answering.answer(graph, asked, browser.memories[:1], 0, request.limit)
        links = [*answer.reached.links] if answer else []
        start = [
            *(answer.start if answer else ()),
            *seeds,
            *(n for some in named.values() for n in some),
        ]
        start = list(dict.fromkeys(start))
        reached = walking.expand(graph, start, _WALK, request.hops, request.limit)
        if answer and links:
            reached = Reached(answer.reached.depths | dict.fromkeys(seeds, 0), answer.reached.links)
        saying = (link[4].memory_id for link in links if isinstance(link[4], Said))
        grounds = [*filter(None, saying)] if links else _to_the_point(browser)
        case = await _case(browser, grounds, reached, [*named])
        if links:
            in_code = max((one[3] for one in links if not isinstance(one[4], Said)), default=0)
            case = replace(case, in_code=in_code, cover=1, missing=())
        elif answer:
            case = replace(case, unjoined=answer.note)
        for link in (one for id in grounds for one in graph.between(id) if one[1] == "contradicts"):
            reached.depths |= {end: 1 for end in (link[0], link[2]) if end not in reached.depths}
            reached.links.setdefault(link, 1)
        nodes = await browser.nodes([*dict.fromkeys((*reached.depths, *grounds))])
        shown = {one.id for one in nodes}
        delivery_id = done.deliver("recall", [one.id for one in nodes if one.standing], ())
    verdict, summary = rules.verdict(case)
    return ops.Reasoned(
        verdict=verdict,
        summary=summary,
        start=[id for id in start if id in shown],
        nodes=nodes,
        hops=[
            ops.Hop(**dict(showing.edge(link)), depth=depth)
            for link, depth in sorted(reached.links.items(), key=lambda one: one[1])
            if {link[0], link[2]} <= shown
        ],
        impasses=list(rules.impasses(case)),
        suggested_updates=rules.updates(case),
        delivery_id=delivery_id,
        warnings=done.warnings,
    )


def _to_the_point(browser: Browser) -> list[str]:
    """The best matches, less any that has only some of the words that a better one has."""
    best = browser.matching[:_SEEDS]
    words = [set(browser.done.found.words_in(one.slot)) for one in best]
    return [
        one.item.id
        for place, one in enumerate(best)
        if _is_meant(one) or not any(words[place] < better for better in words[:place])
    ]


def _is_meant(one: Ranked) -> bool:
    return one.signals.get("similarity", 0) >= _SAME_MEANING


async def _case(
    browser: Browser, resting: Sequence[str], reached: Reached, named: Sequence[str]
) -> Case:
    """`named` is the question's words that stand for a node."""
    done, graph, found = browser.done, browser.graph, browser.done.found
    links: list[Link] = [one for id in resting if graph.item(id) for one in graph.between(id)]

    def pair(*two: str) -> tuple[str, str]:
        return max(two, key=graph.age), min(two, key=graph.age)

    opposed = {pair(o[0], o[2]) for o in links if o[1] in ("contradicts", "incompatible_with")}
    ranked = [one for one in done.ranked if one.item.id in resting]
    rivals = {pair(one.item.id, other) for one in ranked for other in one.conflicts} - opposed
    some = [*resting, *(id for two in (*opposed, *rivals) for id in two)]
    rows, items = await worded(done.at, found.only, some), found.corpus.items
    grounds = {
        item.id: Ground(
            item.id,
            item.kind.standing,
            item.believed,
            item.kind.is_speculative,
            anchors.in_words(stale_anchors(rows[item.id])),
        )
        for item in (items[slot] for slot in found.corpus.slots_of(rows))
    }

    def both(pairs: set[tuple[str, str]]) -> list[tuple[Ground, Ground]]:
        in_order = sorted(pairs, key=lambda two: [*map(graph.age, two)])
        return [(grounds[a], grounds[b]) for a, b in in_order if a in grounds and b in grounds]

    slots = found.passing(found.corpus.slots_of((*resting, *reached.depths)))
    known = {term for term, row in zip(found.terms, found.marks, strict=True) if row[slots].any()}
    known.update(gist.of(" ".join(named)).terms.split())
    missing = [term for term in found.asked if term not in known]
    cover = 1 - sum(map(found.asked.__getitem__, missing)) / (sum(found.asked.values()) or 1)
    words = list(dict.fromkeys(found.question.terms[term].word for term in missing))
    return Case(
        [grounds[id] for id in dict.fromkeys(resting) if id in grounds],
        cover=rules.covered(cover, words, is_meant=any(map(_is_meant, ranked))),
        missing=words,
        conflicts=both(opposed),
        rivals=both(rivals),
    )


def _for_research(viewer: Viewer) -> Filter:
    return replace(for_agents(viewer), governed_only=False)


async def wonder(search: Search, call: Call, request: ops.Wonder) -> ops.Wondered:
    async with browsing(search, call, request.topic, _for_research) as browser:
        at, graph = browser.done.at, browser.graph
        on_it = (o for o in browser.matching if o.signals["cover"] > _ON_TOPIC or _is_meant(o))
        known = [one.item.id for one in on_it if graph.item(one.item.id)]
        about = answering.meant(graph, request.topic)
        known = list(dict.fromkeys([*known, *answering.bearing(graph, about, Reached())]))[
            : 2 * _SEEDS
        ]
        case = await _case(browser, known, Reached(), [*answering.named_in(graph, request.topic)])
        tests = Way(frozenset(["tests"]), "inbound")
        code = (
            one for one in about if names.is_node(one) and not names.is_test(names.parts_of(one)[0])
        )
        untested = [
            anchors.label(one)
            for one in code
            if not walking.around(graph, [one], tests, 1, 3).links
        ]
        dimensions = {
            item.kind.dimension for item in map(graph.item, known) if item and item.kind.is_sound
        }
        topic = " ".join(request.topic.split())
        found = wondering.axes(topic, case, dimensions, untested, request.max_axes)
        if not request.dry_run:
            found = [
                one.model_copy(update={"task_id": await _open(at, topic, one)}) for one in found
            ]
        nodes = await browser.nodes(known)
    return ops.Wondered(
        known=nodes,
        axes=found,
        expires_at=None if request.dry_run else at.now + _RESEARCH,
        warnings=browser.done.warnings,
        masked=sorted({kind for text in at.texts for kind in text.masked}),
    )


async def _open(at: Decision, topic: str, axis: ops.Axis) -> str:
    """A question that waits already is not asked again."""
    id = at.new_id("axis", axis.kind)
    text = at.write(
        {"text": axis.question, "topic": topic, "why": axis.why}, [id, *axis.object_ids]
    )
    question = ids.derive(at.actor.person, text.words["text"], key=await at.store.key(at.workspace))
    is_erased = condemned.where(mentions.c.text_id == axes.c.text).exists()
    waiting = select(axes.c.id).where(
        axes.c.question == question, axes.c.expires > at.now, ~is_erased
    )
    if earlier := await at.db.scalar(waiting.limit(1)):
        return str(earlier)
    expires = at.now + _RESEARCH
    at.events.append(
        AxisOpened(
            task_id=id,
            text=text.id,
            question=question,
            memories=tuple(axis.object_ids),
            expires=expires,
        )
    )
    return id
