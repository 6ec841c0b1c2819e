"""How sensitive the personal details in some words make them."""

from alaya.access import highest
from alaya.redaction import readable
from alaya.vocabulary import Personal, Sensitivity

# What is left readable, by the privacy terms or as a bracket. A masked detail raises nothing, and
# nor do ways to reach somebody, which a team's agents need.
_LEVELS: dict[Personal, Sensitivity] = {
    "health": "sensitive",
    "compensation": "private",
    "birth_date": "private",
}


def found_in(stored: str) -> Sensitivity:
    return highest(_LEVELS[kind] for kind in readable(stored, _LEVELS))
