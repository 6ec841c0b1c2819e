"""How two statements with structure bear on each other. Their predicate decides."""

from alaya import ids, ontology
from alaya.errors import Invalid
from alaya.ontology import Structure
from alaya_governance.rules.comparing import Neighbour


def checked(predicate: str, named: dict[str, str], *, is_new: bool) -> Structure:
    if ontology.is_misspelt(predicate) and not is_new:
        raise Invalid(
            "That predicate is not in the ontology, and is very like one that is.",
            hint=f"Did you mean {' or '.join(ontology.suggestions(predicate))}? `alaya predicates` "
            "lists them, and `new_predicate` (`--new-predicate`) keeps yours.",
            code="UNKNOWN_PREDICATE",
        )
    for meant in filter(None, map(ontology.type_meant, named.values())):
        raise Invalid(
            "A name starts with what is very like a type, and is none.",
            hint=f"Did you mean `{meant}:`? If it is all one name, put `thing:` before it.",
        )
    return Structure.of(predicate, named)


def _folded(structure: Structure) -> list[tuple[str, str]]:
    """`-v` and `-V` are different flags."""
    named = ((one.role, one.name) for one in structure.participants)
    return [(role, name.casefold() if name[0].isalnum() else name) for role, name in named]


def slot(structure: Structure) -> str:
    """Equal for statements that may repeat or contradict each other."""
    named = _folded(structure)[: 1 if structure.holds_one else None]
    return ids.derive(structure.predicate, *(part for one in named for part in one))


def weighed(ours: Structure, theirs: Structure | None, by_words: Neighbour) -> Neighbour:
    id, similarity = by_words.id, by_words.similarity
    if theirs and slot(ours) == slot(theirs):
        is_same = _folded(ours) == _folded(theirs)
        return Neighbour(id, "duplicate" if is_same else "conflict", similarity, not is_same)
    # Folding it into a memory with another structure, or with none, would lose its own.
    if by_words.relation == "duplicate" or (theirs and theirs.predicate == ours.predicate):
        return Neighbour(id, "related", similarity, False)
    return by_words
