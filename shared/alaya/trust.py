"""How far an agent is trusted: as an admin set it, or as its record has earned."""

from dataclasses import dataclass

_RETRACTED = 3  # It was served as true, so it costs more than a draft that was stopped.

CREDIBLE = 0.25  # The least trust at which a receipt counts as a voice, and not only by its weight.


@dataclass(frozen=True, slots=True)
class Record:
    """What people decided about the shared memories that it proposed."""

    person: str = ""
    accepted: int = 0
    rejected: int = 0
    retracted: int = 0
    waiting: int = 0
    fixed: float | None = None

    @property
    def earned(self) -> float:
        """The share accepted, counting from one acceptance and one rejection."""
        wrong = self.rejected + _RETRACTED * self.retracted
        return round((self.accepted + 1) / (self.accepted + wrong + 2), 4)

    @property
    def trust(self) -> float:
        return self.earned if self.fixed is None else self.fixed
