"""The graph as one caller sees it: the code, and the memories that pass their filter.

A triple is an edge between its two ends. A statement with other participants is a hyperedge, in
which its memory is the node that joins them.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain

from alaya import ids, ontology
from alaya.anchors import Anchor
from alaya.ontology import Participant
from alaya_recall.rules.corpus import Corpus, Item
from alaya_recall.rules.disputes import Disputes
from alaya_recall.rules.filters import Filter, Kind
from alaya_recall.rules.graph import names
from alaya_recall.rules.graph.claims import ENTITY, Claims, entity
from alaya_recall.rules.graph.codebase import EXTERNAL, Codebase, Link, Said

Anchors = Mapping[str, Mapping[str, Anchor]]  # By memory, and then by name.

_VAGUE = 5  # A name that more definitions have is tied to none of them.
_DISPUTED = 0.5


def is_memory(node: str) -> bool:
    return ":" not in node


class Graph:
    def __init__(
        self,
        code: Codebase,
        claims: Claims,
        anchors: Anchors,
        corpus: Corpus,
        only: Filter,
        disputes: Disputes,
    ) -> None:
        self.code, self.claims, self.anchors, self.corpus = code, claims, anchors, corpus
        self._only, self._disputes = only.unnarrowed, disputes
        self._passes: dict[Kind, bool] = {}
        self._stated: dict[str, list[Link]] = {}
        self._found: dict[str, list[str]] = {}

    def item(self, id: str) -> Item | None:
        """The memory, if the caller may have it."""
        item = self.corpus.items[self.corpus.slots.get(id, 0)]
        if item.kind not in self._passes:
            self._passes[item.kind] = bool(item.kind.dimension) and not self._only.objection(
                item.kind
            )
        return item if self._passes[item.kind] else None

    def age(self, id: str) -> int:
        """Ids are random, so memories are put in the order that they came in."""
        return self.corpus.slots.get(id, 0)

    def memories(self) -> Iterator[str]:
        return filter(self.item, self.claims.of)

    def naming(self, node: str) -> Iterator[str]:
        """The memories that may be tied to a node."""
        keys = names.keys_of(node) if names.is_node(node) else (node,)
        some = [
            one for key in keys for by in (self.claims.naming, self._moved) if (one := by.get(key))
        ]
        return filter(self.item, some[0] if len(some) == 1 else dict.fromkeys(chain(*some)))

    @cached_property
    def _moved(self) -> dict[str, dict[str, None]]:
        moved: dict[str, dict[str, None]] = defaultdict(dict)
        for id, anchors in self.anchors.items():
            for key in (key for one in anchors.values() for key in names.keys_of(one.node)):
                moved[key][id] = None
        return moved

    def tied_to(self, id: str, name: str) -> list[str]:
        """The code that a name in a memory stands for. A file that it names settles a doubt."""
        if anchor := self.anchors.get(id, {}).get(name):
            return [anchor.node] * self.code.has(anchor.node)
        if name not in self._found:
            self._found[name] = self.code.find(name)
        found = self._found[name]
        if len(found) > 1:
            others = [one for one in self.claims.of[id].named if one != name]
            files = ((node, names.of_file(names.parts_of(node)[0])) for node in found)
            found = [n for n, file in files if any(names.fits(o, file) for o in others)] or found
        return found if len(found) <= _VAGUE else []

    def is_tied(self, id: str, node: str) -> bool:
        """Also for a file that is not in the graph."""
        its = self.anchors.get(id, {})
        return any(
            its[name].node == node
            if name in its
            else node in self.tied_to(id, name)
            if self.code.has(node)
            else names.fits(name, node)
            for name in self.claims.of[id].named
        )

    def node_of(self, id: str, one: Participant) -> str:
        if one.type in ("file", "symbol") or (one.type == "thing" and names.is_code(one.name)):
            found = self.tied_to(id, names.plain(one.name))
            if len(found) == 1:
                return found[0]
        return entity(one.name)

    def stated_by(self, id: str) -> list[Link]:
        """The edges that follow from one memory's words."""
        if id not in self._stated:
            self._stated[id] = list(dict.fromkeys(self._state(id)))
        return self._stated[id]

    def _state(self, id: str) -> Iterator[Link]:
        claim, item = self.claims.of.get(id), self.item(id)
        if not (claim and item):
            return
        sure, said, ends = round(item.believed, 2), Said(item.kind.standing, id), []
        if structure := claim.structure:
            ends = [self.node_of(id, one) for one in structure.participants]
            if structure.is_triple:
                yield ends[0], structure.predicate, ends[1], sure, said
                yield from ((id, "about", end, sure, said) for end in ends)
            else:
                for end, one in zip(ends, structure.participants, strict=True):
                    yield id, structure.predicate, end, sure, said._replace(role=one.role)
        for predicate, some in (("about", claim.named), ("cites", claim.cited)):
            for found in (self.tied_to(id, name) for name in some):
                for node in (one for one in found if one not in ends):
                    yield id, predicate, node, round(sure / len(found), 2), said
        yield from ((id, "about", entity(name), sure, said) for name in claim.topics)
        yield entity(claim.person), "stated", id, 1.0, said

    def said_of(self, node: str, *, authorship: bool = False) -> Iterator[Link]:
        """The edges at a node that are not the code's. A person's edges to all that they have
        stated would put any two memories side by side, so those come only when asked for."""
        if is_memory(node):
            yield from self.between(node)
        for id in (node,) if is_memory(node) else self.naming(node):
            claim = self.claims.of.get(id)
            has_no_entity = claim and not (claim.structure or claim.topics)
            if authorship or not (has_no_entity and node.startswith(ENTITY)):
                for link in self.stated_by(id):
                    if node in (link[0], link[2]) and (authorship or link[1] != "stated"):
                        yield link

    def may_be_named(self, node: str) -> bool:
        """A quick no for most symbols, of which a walk may pass thousands."""
        if not node.startswith(names.SYMBOL):
            return True
        key = node[max(node.rfind("."), node.rfind(":")) + 1 :]
        return key in self.claims.naming or key in self._moved

    def between(self, id: str) -> Iterator[Link]:
        opposed = set()
        links = self.corpus.links.get(id, ())
        for other, type, outbound in sorted(links, key=lambda one: (self.age(one[0]), one[1:])):
            if self.item(other):
                ends = (id, other) if outbound else (other, id)
                opposed |= {other} if type in ontology.closure("contradicts") else set()
                yield ends[0], type, ends[1], self.corpus.sureness[*ends, type], Said("active")
        for side in sorted(self._disputes.get(id, ()), key=lambda one: self.age(one.id)):
            if side.id not in opposed and self.item(side.id):
                older, newer = sorted((id, side.id), key=self.age)
                yield newer, "contradicts", older, _DISPUTED, Said("draft")

    def describe(self, node: str) -> tuple[str, str] | None:
        """An entity's type and name. Of several types, the first that was given counts."""
        found = None
        for id in self.naming(node):
            for one in self.claims.of[id].entities:
                if entity(one[1]) == node:
                    found = found or one
                    if one[0] != "thing":
                        return one
        return found

    def find(self, given: str) -> list[str]:
        """What a caller may mean by an id or a name."""
        given = given.strip()
        if names.is_node(given) and self.code.has(given):
            return [given]
        if given.startswith((ENTITY, EXTERNAL)):
            return [given] * bool(given in self.code.arriving or self.describe(given))
        type, name = ontology.entity(given.removeprefix("memory:"))
        if ids.is_prefix(start := name.lower()):
            some = [start] if len(start) == ids.LENGTH else self.claims.of
            if found := [id for id in some if id.startswith(start) and self.item(id)]:
                return sorted(found)
        plain = names.plain(name)
        of_code = self._in_code(plain) if plain and type in ("thing", "file", "symbol") else []
        if of_code and names.is_code(plain):
            return of_code
        named = [node for node in {entity(name), entity(plain)} if self.describe(node)]
        outside = (one for one in self.code.externals.get(plain, ()) if one in self.code.arriving)
        return [*sorted(named), *(of_code or sorted(outside) * (type == "thing"))]

    def _in_code(self, name: str) -> list[str]:
        """Failing that, a module by its bare name; or what an old name has become."""
        if found := self.code.find(name):
            return found
        modules = (names.of_file(path) for path in self.code.named.get(name, ()))
        moved = (
            its[name].node for id, its in self.anchors.items() if name in its and self.item(id)
        )
        return sorted(set(filter(self.code.has, (*modules, *moved))))
