"""What each memory names: code, entities, topics and its person."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from alaya.ontology import Structure
from alaya_recall.rules.graph import names

ENTITY = "entity:"


def entity(name: str) -> str:
    return ENTITY + name.casefold()


class Claim(NamedTuple):
    text: str  # The id of its words.
    person: str
    named: tuple[str, ...]  # Files and symbols, perhaps.
    cited: tuple[str, ...]
    topics: tuple[str, ...]
    structure: Structure | None

    @classmethod
    def of(cls, text: str, person: str, body: Mapping[str, Any]) -> "Claim":
        structure = Structure.in_words(body)
        named = [*names.in_text(body.get("text") or ""), *filter(None, [body.get("path")])]
        for one in structure.participants if structure else ():
            named += [names.plain(one.name)] * (one.type in ("file", "symbol"))
        cited = (names.plain(one) for one in body.get("evidence") or () if "://" not in one)
        topics = (*(body.get("tags") or ()), *filter(None, [body.get("domain")]))
        files = dict.fromkeys(one for one in cited if names.is_code(one) and one not in named)
        return cls(text, person, tuple(dict.fromkeys(named)), tuple(files), topics, structure)

    @property
    def entities(self) -> Iterator[tuple[str, str]]:
        """Each one's type and name."""
        for one in self.structure.participants if self.structure else ():
            yield one.type, one.name
        yield from (("topic", name) for name in self.topics)
        yield "person", self.person

    @property
    def keys(self) -> set[str]:
        of_code = (key for name in (*self.named, *self.cited) for key in names.keys(name))
        return {*of_code, *(entity(name) for _, name in self.entities)}


class Claims:
    def __init__(self) -> None:
        self.of: dict[str, Claim] = {}
        self.naming: dict[str, dict[str, None]] = defaultdict(dict)  # Memories, by a key.

    def put(self, id: str, claim: Claim | None) -> None:
        for key in self.of.pop(id).keys if id in self.of else ():
            del self.naming[key][id]
            if not self.naming[key]:
                del self.naming[key]
        if claim:
            self.of[id] = claim
            for key in claim.keys:
                self.naming[key][id] = None
