"""An open dispute, as one of its sides sees it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from alaya.vocabulary import Origin, Standing


def is_persons_word(origin: Origin, *, by_person: bool) -> bool:
    """Said with their own token, or drawn from their turn."""
    return origin == "transcript" or (by_person and origin in ("stated", "corrected"))


class Side(NamedTuple):
    id: str
    standing: Standing
    origin: Origin | None
    persons_word: bool = False

    @property
    def is_accepted(self) -> bool:
        return self.standing != "draft" and self.casts_doubt

    @property
    def casts_doubt(self) -> bool:
        """In a block. Or an agent could shake any rule in every session, just by denying it."""
        if self.standing == "draft":
            return self.persons_word
        return self.standing == "locked" or self.origin != "speculative"


Disputes = Mapping[str, Sequence[Side]]  # The other sides, by object.
