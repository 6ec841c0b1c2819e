"""The odds that two statements conflict or say the same, from their words alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alaya_governance.rules.comparing import differences, lexicon
from alaya_governance.rules.comparing.aligning import Side, align
from alaya_governance.rules.comparing.reading import legible, read

Floats = NDArray[np.float32]

_TERMS = 32


class Odds(NamedTuple):
    conflict: float
    duplicate: float
    compatible: float


@dataclass(frozen=True)
class Pair:
    texts: tuple[str, str]
    sides: tuple[Side, Side]
    signs: differences.Signs

    @property
    def numbers(self) -> Floats:
        return np.array(list(self.signs.values()), np.float32)

    @property
    def legible(self) -> tuple[str, str]:
        return legible(self.texts[0]), legible(self.texts[1])

    @cached_property
    def odds(self) -> Odds:
        weights = fitted("words")
        hidden = np.maximum(self.numbers @ weights["in"] + weights["in.bias"], 0)
        return odds_of(hidden @ weights["out"] + weights["out.bias"])


@cache
def fitted(name: str) -> dict[str, Floats]:
    """`make fit-pairs` writes them."""
    with files(__package__).joinpath(f"{name}.npz").open("rb") as file:
        return {name: one.astype(np.float32) for name, one in np.load(file).items()}


def odds_of(scores: Floats) -> Odds:
    shares = np.exp(scores - scores.max())
    return Odds(*(shares / shares.sum()).tolist())


def weigh(text: str, known: Mapping[str, str]) -> dict[str, Pair]:
    new = read(text)
    aligned = {id: align(new, read(other)) for id, other in known.items()}
    return {id: Pair((text, known[id]), two, differences.of(*two)) for id, two in aligned.items()}


def terms(text: str) -> list[str]:
    """What a statement is found by. Rivals share a term, so that "use black" finds "use yapf"."""
    found = []
    for term in sorted(read(text).terms, key=lambda term: term.key in lexicon.LIGHT):
        rivals = (f"<{line}>" for line in sorted(lexicon.RIVALS.get(term.key, ())))
        found += [term.key.strip(), *sorted(term.parts), *rivals]
    return list(dict.fromkeys(found))[:_TERMS]
