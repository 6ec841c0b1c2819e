"""An open dispute, as one of its sides sees it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from alaya.vocabulary import Origin, Standing

_PERSONS_WORD: tuple[Origin, ...] = ("stated", "corrected", "validated")


class Side(NamedTuple):
    id: str
    standing: Standing
    origin: Origin | None

    @property
    def casts_doubt(self) -> bool:
        """In a block. Or an agent could shake any rule in every session, just by denying it."""
        if self.standing == "draft":
            return self.origin in _PERSONS_WORD
        return self.standing == "locked" or self.origin != "speculative"


Disputes = Mapping[str, Sequence[Side]]  # The other sides, by object.
