"""The predicates that Alaya knows, and the structure that a memory may carry."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, Literal, NamedTuple, cast, get_args

from alaya.vocabulary import EntityType

SUBJECT, OBJECT = "subject", "object"
ENTITY_TYPES: tuple[EntityType, ...] = get_args(EntityType)
_MISSPELT = 0.85  # As `difflib` counts: a letter or two in a word of ten.


class Predicate(NamedTuple):
    """Its lists are words with spaces between."""

    aliases: str = ""
    inverses: str = ""
    covers: str = ""
    holds: Literal["one", "many"] = "many"


PREDICATES = {
    "depends_on": Predicate(
        "relies_on", "dependency_of", "calls imports requires uses extends implements runs_on"
    ),
    "calls": Predicate("invokes", "called_by", "tests"),
    "imports": Predicate("includes", "imported_by"),
    "requires": Predicate("needs", "required_by"),
    "uses": Predicate("references", "used_by"),
    "extends": Predicate("inherits inherits_from subclasses", "extended_by"),
    "implements": Predicate("conforms_to", "implemented_by"),
    "tests": Predicate("exercises", "tested_by"),
    "defines": Predicate("declares", "defined_in defined_by"),
    "runs_on": Predicate("deployed_to hosted_on", "hosts"),
    "is_a": Predicate("instance_of kind_of"),
    "part_of": Predicate("belongs_to", "contains", "member_of"),
    "member_of": Predicate("", "has_member"),
    "works_on": Predicate("contributes_to", "", "maintains"),
    "maintains": Predicate("", "maintained_by"),
    "prefers": Predicate("likes", "preferred_by"),
    "decided": Predicate("chose", "decided_by"),
    "causes": Predicate("leads_to", "caused_by"),
    "blocks": Predicate("", "blocked_by"),
    "fixes": Predicate("resolves", "fixed_by"),
    "owned_by": Predicate("has_owner", "owns", holds="one"),
    "assigned_to": Predicate("has_assignee", holds="one"),
    "reports_to": Predicate("", "manages", holds="one"),
    "located_in": Predicate("lives_in based_in", holds="one"),
    "due_on": Predicate("has_deadline", holds="one"),
    "has_version": Predicate("version", holds="one"),
    "has_status": Predicate("status", holds="one"),
    "has_value": Predicate("equals set_to", holds="one"),
    "related_to": Predicate("relates_to linked_to", "", "recalls"),
    # The links between memories.
    "supports": Predicate("confirms", "supported_by"),
    "derives_from": Predicate("follows_from"),
    "recalls": Predicate(),
    "supersedes": Predicate("replaces", "superseded_by replaced_by"),
    "contradicts": Predicate("conflicts_with disputes", "contradicted_by", "incompatible_with"),
    "incompatible_with": Predicate(),
    "exception_to": Predicate("overrides", "overridden_by"),
    # From a memory to what it names and to the files that it cites; and to it from its person.
    "about": Predicate("mentions concerns"),
    "cites": Predicate("", "cited_by"),
    "stated": Predicate("said", "stated_by"),
}
MUTUAL = frozenset(("contradicts", "incompatible_with", "related_to", "recalls"))

_FORMS = {
    form: (name, is_inverse)
    for name, one in PREDICATES.items()
    for is_inverse, forms in ((False, f"{name} {one.aliases}"), (True, one.inverses))
    for form in forms.split()
}


def spelled(given: str) -> str:
    """`Depends on`, `depends-on` and `dependsOn` are `depends_on`."""
    if given.islower() and given.isascii() and given.replace(" ", "").isalpha():
        return "_".join(given.split())  # A question's every word is tried, and most are plain.
    return "_".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", given).lower()))


def known(given: str) -> tuple[str, bool] | None:
    """The predicate that this is a form of, and whether its ends are swapped."""
    form = spelled(given)
    return _FORMS.get(form) or _FORMS.get(form.removeprefix("is_"))


@cache
def closure(name: str) -> frozenset[str]:
    covered = PREDICATES[name].covers.split()
    return frozenset((name, *(one for narrower in covered for one in closure(narrower))))


def suggestions(given: str, others: Iterable[str] = (), *, likeness: float = 0.4) -> list[str]:
    return get_close_matches(spelled(given), [*_FORMS, *others], 3, likeness)


def is_misspelt(given: str) -> bool:
    return not known(given) and bool(suggestions(given, likeness=_MISSPELT))


class Participant(NamedTuple):
    role: str
    type: EntityType
    name: str


def entity(given: str) -> tuple[EntityType, str]:
    """`person:Ada` has a type. What else has a colon, such as a URL, is all name."""
    start, _, rest = (one.strip() for one in given.partition(":"))
    if start.lower() in ENTITY_TYPES and rest and rest[0] != ":":
        return cast(EntityType, start.lower()), " ".join(rest.split())
    return "thing", " ".join(given.split())


def type_meant(given: str) -> str | None:
    """The type that `servce:billing` was to have."""
    start, _, rest = given.partition(":")
    if not rest or rest[0] in ":/" or start.strip().lower() in ENTITY_TYPES:
        return None
    return next(iter(get_close_matches(start.strip().lower(), ENTITY_TYPES, 1, _MISSPELT)), None)


class Structure(NamedTuple):
    """A triple has the two roles `subject` and `object`, in that order."""

    predicate: str
    participants: tuple[Participant, ...]

    @classmethod
    def of(cls, predicate: str, named: Mapping[str, str]) -> "Structure":
        name, is_inverse = known(predicate) or (spelled(predicate), False)
        swapped = {SUBJECT: OBJECT, OBJECT: SUBJECT} if is_inverse else {}
        roles = {swapped.get(role, role): entity(one) for role, one in named.items()}
        in_order = sorted(roles, key=lambda role: (role != SUBJECT, role != OBJECT, role))
        return cls(name, tuple(Participant(role, *roles[role]) for role in in_order))

    @classmethod
    def in_words(cls, body: Mapping[str, Any]) -> "Structure | None":
        if not (stored := body.get("structure")):
            return None
        return cls(stored["predicate"], tuple(Participant(*one) for one in stored["participants"]))

    @property
    def is_triple(self) -> bool:
        return [one.role for one in self.participants] == [SUBJECT, OBJECT]

    @property
    def holds_one(self) -> bool:
        return self.is_triple and PREDICATES.get(self.predicate, Predicate()).holds == "one"


def sentence(predicate: str, named: Mapping[str, str]) -> str:
    """The words of a statement that came with none, in the form that it was given in."""
    words, names = spelled(predicate).split("_"), {r: entity(one)[1] for r, one in named.items()}
    ends = [names.pop(role) for role in (SUBJECT, OBJECT) if role in names]
    is_passive = words[-1] in ("by", "to", "in", "of", "on", "with") and words[0][-1:] != "s"
    verb = " ".join(["is"] * (is_passive and SUBJECT in named) + words)
    said = [*ends[:1], verb, *ends[1:]] if SUBJECT in named else [verb.capitalize(), *ends]
    others = "; ".join(f"{role}: {name}" for role, name in names.items())
    return " ".join(said) + f" ({others})" * bool(others)
