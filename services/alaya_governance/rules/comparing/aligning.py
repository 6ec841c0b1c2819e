"""Which terms of one statement the other has too, and which are left over."""

from dataclasses import dataclass

from alaya_governance.rules.comparing import lexicon
from alaya_governance.rules.comparing.reading import Statement, Term

_SAME_ROOT, _AKIN = 0.8, 0.5
_MATCHED = 0.6
_ROOT = 4  # Letters.
_NEGATING = ("un", "non", "in", "dis")
_GROUPS = (lexicon.OPPOSITES, lexicon.RIVALS, lexicon.SETTINGS)
_CONTRASTED = frozenset(meaning for groups in _GROUPS for meaning in groups)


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
    best, has_kin = 0.0, term.key in lexicon.AKIN
    for other in spare:
        if term.key.strip() in other.parts:
            return _SAME_ROOT
        if term.kind != "word" or other.kind != "word":
            continue
        has_root = term.key[:_ROOT] == other.key[:_ROOT] and _share_a_root(term.key, other.key)
        is_akin = has_kin and lexicon.together(lexicon.AKIN, term.key, other.key)
        if (has_root or is_akin) and not are_opposed(term.key, other.key):
            if has_root:
                return _SAME_ROOT
            best = _AKIN
    return best


def _share_a_root(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    return len(short) >= _ROOT and long.startswith(short) and not long.endswith("less")


def are_opposed(first: str, second: str) -> bool:
    short, long = (first, second) if len(first) < len(second) else (second, first)
    if long.endswith(short) and len(short) >= _ROOT and long[: -len(short)] in _NEGATING:
        return True
    return first in _CONTRASTED and any(lexicon.together(one, first, second) for one in _GROUPS)
