"""Which terms of one statement the other has too, and which are left over."""

from dataclasses import dataclass

from alaya_governance.rules.comparing import lexicon
from alaya_governance.rules.comparing.reading import Statement, Term

_SAME_ROOT, _AKIN = 0.8, 0.5
_MATCHED = 0.6
_ROOT = 4  # Letters.


@dataclass(frozen=True, slots=True)
class Side:
    statement: Statement
    matches: list[float]  # For each term, from 0 to 1.
    left: list[Term]  # What the other lacks. Rejected alternatives only stress the rest.
    shared: list[Term]

    @property
    def terms(self) -> list[Term]:
        return self.statement.terms

    @property
    def marks(self) -> set[str]:
        return self.statement.marks

    @property
    def cover(self) -> float:
        """The share of it that the other has."""
        kept = [
            (t.weight, m)
            for t, m in zip(self.terms, self.matches, strict=True)
            if m or not t.is_rejected
        ]
        return sum(weight * match for weight, match in kept) / (sum(w for w, _ in kept) or 1)

    @property
    def solid(self) -> list[Term]:
        """What is left over, without the words that say little."""
        return [term for term in self.left if term.key not in lexicon.LIGHT]


def align(first: Statement, second: Statement) -> tuple[Side, Side]:
    return _side(first, second), _side(second, first)


def _side(own: Statement, other: Statement) -> Side:
    keys, own_keys = ({term.key for term in one.terms} for one in (other, own))
    spare = [term for term in other.terms if term.key not in own_keys]
    matches = [1.0 if term.key in keys else _match(term, spare, keys) for term in own.terms]
    paired = list(zip(own.terms, matches, strict=True))
    left = [term for term, match in paired if match < _MATCHED and not term.is_rejected]
    return Side(own, matches, left, [term for term, match in paired if match >= _MATCHED])


def _match(term: Term, spare: list[Term], keys: set[str]) -> float:
    if term.kind == "name":  # `MAX_UPLOAD_MB` is "the max upload size".
        spelled = {key.strip() for key in keys}
        return _SAME_ROOT * len(term.parts & spelled) / (len(term.parts) or 1)
    best = 0.0
    for other in spare:
        if term.key.strip() in other.parts:
            return _SAME_ROOT
        if term.kind == other.kind == "word" and not are_opposed(term.key, other.key):
            short, long = sorted((term.key, other.key), key=len)
            if len(short) >= _ROOT and long.startswith(short) and not long.endswith("less"):
                return _SAME_ROOT
            if lexicon.together(lexicon.AKIN, term.key, other.key):
                best = _AKIN
    return best


def are_opposed(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    if len(short) >= _ROOT and long in (f"un{short}", f"non{short}", f"in{short}", f"dis{short}"):
        return True
    groups = (lexicon.OPPOSITES, lexicon.RIVALS, lexicon.SETTINGS)
    return any(lexicon.together(one, first, second) for one in groups)
