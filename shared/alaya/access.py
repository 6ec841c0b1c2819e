"""Who is calling, and what they may see. Every service applies this one rule."""

from dataclasses import dataclass

from alaya.vocabulary import Policy, Role, Scope, Sensitivity

EVERYONE = "everyone"
_RANKS: tuple[Role, ...] = ("agent", "reviewer", "admin")


@dataclass(frozen=True, slots=True)
class Actor:
    """A token's name, and the person that it acts for."""

    name: str
    person: str
    role: Role

    @property
    def is_person(self) -> bool:
        return self.role != "agent"

    def holds(self, role: Role) -> bool:
        return _RANKS.index(self.role) >= _RANKS.index(role)


# Signs what Alaya does by itself. No token can take this name.
ALAYA = Actor(name="(alaya)", person="(alaya)", role="agent")


def audience(person: str, scope: Scope = "personal", sensitivity: Sensitivity = "public") -> str:
    """Whom a thing is for. The defaults are those of evidence: one person and their agents."""
    if sensitivity != "public":
        return f"private:{person}"
    return f"person:{person}" if scope == "personal" else EVERYONE


@dataclass(frozen=True, slots=True)
class Viewer:
    actor: Actor
    policy: Policy

    @property
    def audiences(self) -> tuple[str, ...]:
        shared = (EVERYONE, audience(self.actor.person))
        if self.actor.is_person:
            return (*shared, audience(self.actor.person, sensitivity="private"))
        return shared

    @property
    def sees_all_drafts(self) -> bool:
        return self.policy == "solo" or self.actor.is_person
