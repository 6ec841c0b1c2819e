"""Where a statement comes from, and how far that alone is believed."""

from alaya.access import Actor
from alaya.errors import Forbidden
from alaya.vocabulary import Origin

# For stated, imported, extracted and inferred memories, the figures are the `soul.*` tools'.
CONFIDENCE: dict[Origin, float] = {
    "validated": 0.95,
    "stated": 0.9,
    "corrected": 0.9,
    "document": 0.7,
    "transcript": 0.6,
    "agent_inferred": 0.6,
    "speculative": 0.3,
}


def of(actor: Actor, claimed: Origin | None, *, replaces: bool) -> tuple[Origin, float]:
    """An agent can lower its claim, and cannot raise it."""
    own: Origin = "stated" if actor.is_person else "agent_inferred"
    if claimed == "stated" and not actor.is_person:
        raise Forbidden(
            "The origin `stated` is for what a person says with their own token.",
            hint="Leave `origin` out, or use `document` or `speculative`.",
        )
    origin = claimed or ("corrected" if replaces else own)
    return origin, min(CONFIDENCE[origin], CONFIDENCE[own])
