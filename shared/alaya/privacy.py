"""What a workspace's and a person's privacy terms come to. A person can only be stricter."""

from collections.abc import Mapping
from typing import Any, get_args

from pydantic import BaseModel

from alaya.vocabulary import Personal, PrivacyPreset, Treatment

KINDS: tuple[Personal, ...] = get_args(Personal)
_BY_STRICTNESS: tuple[Treatment, ...] = get_args(Treatment)
_ALL_MASKED: dict[Personal, Treatment] = dict.fromkeys(KINDS, "mask")
PRESETS: dict[PrivacyPreset, Mapping[Personal, Treatment]] = {
    "personal": dict.fromkeys(KINDS, "allow"),
    "professional": {**_ALL_MASKED, "email": "allow"},  # Colleagues are named by their addresses.
    "regulated": {**_ALL_MASKED, "email": "token", "phone": "token"},
}


class PrivacyTerms(BaseModel, frozen=True):
    preset: PrivacyPreset | None = None
    treatments: dict[Personal, Treatment] = {}  # In place of the preset's.
    turn_days: float = 0  # After which a raw turn is forgotten. With 0, never.

    def resolved(self, default: PrivacyPreset) -> dict[Personal, Treatment]:
        return {**PRESETS[self.preset or default], **self.treatments}

    def changed(self, asked: Mapping[str, Any]) -> "PrivacyTerms":
        """By the given fields of a `privacy.set`. A preset starts the treatments afresh."""
        chosen = {kind: asked[kind] for kind in KINDS if kind in asked}
        return PrivacyTerms(
            preset=asked.get("preset", self.preset),
            treatments={**({} if "preset" in asked else self.treatments), **chosen},
            turn_days=asked.get("turn_days", self.turn_days),
        )


def treatments(
    default: PrivacyPreset, workspace: PrivacyTerms, person: PrivacyTerms
) -> dict[Personal, Treatment]:
    ours, own = workspace.resolved(default), person.resolved("personal")
    return {kind: max(ours[kind], own[kind], key=_BY_STRICTNESS.index) for kind in KINDS}


def turn_days(workspace: PrivacyTerms, person: PrivacyTerms) -> float:
    return min(filter(None, (workspace.turn_days, person.turn_days)), default=0)
