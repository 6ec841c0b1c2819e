"""The Librarian's tasks on memories: those that are worded alike, and those used together."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from sqlalchemy import select

from alaya import likeness
from alaya.access import EVERYONE
from alaya.communities import Graph
from alaya.events.garden import Cluster, GraphSnapshot
from alaya.paths import FAINT
from alaya.vocabulary import AGREEING_EDGES
from alaya_maintenance.garden import loading
from alaya_maintenance.garden import tables as t
from alaya_maintenance.garden.planning import Idea, Look, Plan, groups, suggest
from alaya_maintenance.rules import clustering
from alaya_maintenance.rules.clustering import CAPSULE_SIZE, CAPSULE_WEIGHT
from alaya_maintenance.rules.memories import DAY, Memory

_SAME, _SAME_SUBJECT = 0.85, 0.5  # Similarity.
_TEMPLATE = 3  # The fewest statements that make one.
_MEMBERS = 12  # The most in a capsule or a template.
_HOPS = 2
_ACCEPTED = 0.5  # The weight of an accepted edge, which is the most that a proposal may claim.


def _is_awake(memory: Memory) -> bool:
    return memory.is_governed and not memory.quarantined and memory.presence != "dormant"


def _may_be_a_member(memory: Memory) -> bool:
    """A capsule is for everybody, always, and binds nobody."""
    is_plain = memory.scope == "project" and not (memory.valid_from or memory.valid_until)
    is_free = not (memory.is_vital or memory.is_disputed or memory.members)
    is_sound = _is_awake(memory) and memory.origin != "speculative"
    return is_sound and is_plain and is_free and memory.audience == EVERYONE


async def alike(look: Look, changed: Sequence[str]) -> Plan:
    """Governance noted each memory's neighbours when it was stated, so no search is needed."""
    near, reached = defaultdict[str, set[str]](set), set(changed)
    for _ in range(_HOPS):
        for tie in await loading.ties_of(look.at, reached, "neighbour"):
            near[tie.source].add(tie.target)
            near[tie.target].add(tie.source)
        reached = set(near)
    found = await loading.governed(look.at, near)
    found = {id: one for id, one in found.items() if _is_awake(one) and not one.members}
    bodies = await loading.words_of(look.at, [one.text for one in found.values()])
    said = {id: bodies[one.text]["text"] for id, one in found.items() if one.text in bodies}
    plan, ideas, taken = Plan(), list[Idea](), set[str]()
    taken.update(*await groups(look, said, "capsule", "template"))
    for id in filter(said.__contains__, changed):
        beside = sorted(near[id] & said.keys())
        ideas += _pairs(found[id], [found[other] for other in beside], said)
        around = sorted({*beside, *(far for one in beside for far in near[one])} & said.keys())
        free = [one for one in (id, *around) if one not in taken and _may_be_a_member(found[one])]
        if id in free and len(family := _family(list(dict.fromkeys(free)), said)) >= _TEMPLATE:
            ideas.append(Idea("template", sorted(family, key=lambda o: found[o].created_at), 0))
            taken.update(family)
    await suggest(look, plan, ideas)
    return plan


def _pairs(memory: Memory, others: Sequence[Memory], said: Mapping[str, str]) -> Iterator[Idea]:
    for other in others:
        if (memory.audience, memory.scope) == (other.audience, other.scope):
            ends, texts = (memory.id, other.id), (said[memory.id], said[other.id])
            if (similarity := likeness.similarity(*texts)) >= _SAME:
                yield Idea("merge", ends, similarity)
            elif similarity >= _SAME_SUBJECT and memory.uses and other.uses:
                yield from [Idea("neighbours", ends, similarity)] * (not likeness.template(texts))


def _family(some: Sequence[str], said: Mapping[str, str]) -> list[str]:
    """The first, and those of the others that share one frame with it."""
    family = [some[0]]
    for id in some[1 : 4 * _MEMBERS]:
        if len(family) < _MEMBERS and likeness.template([said[one] for one in (*family, id)]):
            family.append(id)
    return family


async def cluster(look: Look, changed: Sequence[str]) -> Plan:
    """Only the parts of the graph that hold something changed are cut again."""
    graph, old = await _graph_around(look, changed)
    new, plan = await asyncio.to_thread(clustering.clusters, graph), Plan()
    news = tuple(one for one in new if not (one.id in old and clustering.is_same(old[one.id], one)))
    gone = tuple(sorted(old.keys() - {one.id for one in new}))
    foreseen = (one for one in look.foreseen if isinstance(one, GraphSnapshot))
    told = {cluster.id for one in foreseen for cluster in one.clusters}
    if (news := tuple(one for one in news if one.id not in told)) or gone:
        plan.events.append(GraphSnapshot(clusters=news, dissolved=gone, at=look.now))
    plan.again = {min(one.members): look.now + DAY for one in new}  # Its links fade meanwhile.
    ideas = [Idea("shortcut", (a, b), weight) for a, b, weight in clustering.shortcuts(graph)]
    large = [id for one in new if len(one.members) >= CAPSULE_SIZE for id in one.members]
    found = await loading.governed(look.at, large)
    taken = set[str]().union(*await groups(look, large, "capsule"))
    free = {id for id, one in found.items() if id not in taken and _may_be_a_member(one)}
    for one in new:
        members = [id for id in one.members if id in free][:_MEMBERS]
        weight = clustering.mean_weight(graph, set(members))
        if len(members) >= CAPSULE_SIZE and weight > CAPSULE_WEIGHT:
            ideas.append(Idea("capsule", members, weight))
    await suggest(look, plan, ideas)
    return plan


async def _graph_around(look: Look, start: Collection[str]) -> tuple[Graph, dict[str, Cluster]]:
    """The links among shared memories, as far as they reach; and the clusters that were there."""
    graph, old = defaultdict[str, dict[str, float]](dict), dict[str, Cluster]()
    visited, frontier, known = set[str](), set(start), dict[str, Memory]()
    while frontier:
        visited |= frontier
        links = await _links(look, frontier)
        known |= await loading.bare(look.at, {id for *ends, _ in links for id in ends} - {*known})
        fit = {
            id
            for id, one in known.items()
            if _is_awake(one) and one.audience == EVERYONE and not one.members
        }
        for a, b, weight in links:
            if a in fit and b in fit:
                graph[a][b] = graph[b][a] = max(weight, graph[a].get(b, 0))
        held = select(*t.clusters.c[tuple(Cluster.model_fields)])
        for row in await look.at.db.execute(held.where(t.clusters.c.members.overlap([*frontier]))):
            old[row.id] = Cluster(**row._asdict())
        frontier = {*graph, *(id for one in old.values() for id in one.members)} - visited
    return graph, old


async def _links(look: Look, some: Collection[str]) -> list[tuple[str, str, float]]:
    edges = await loading.ties_of(look.at, some, *AGREEING_EDGES)
    learned = (
        (one.source, one.target, round(one.weight_at(look.now), 4))
        for one in (await look.paths_of(some)).values()
        if one.kind == "together" and not one.is_barred
    )
    accepted = ((tie.source, tie.target, _ACCEPTED) for tie in edges)
    return [*accepted, *(link for link in learned if link[2] > FAINT)]
