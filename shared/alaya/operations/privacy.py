"""Operations on what is masked, beyond the floor, and on how long turns are kept."""

from typing import Annotated

from pydantic import Field

from alaya.operations.erasure import READING_ALL
from alaya.operations.shapes import Operation, Reply, Request
from alaya.vocabulary import Personal, PrivacyPreset, Treatment


class SetPrivacy(Request):
    """Choose what personal details are masked here, and how long turns are kept. A preset starts
    afresh; whatever else you leave out stays as it is."""

    preset: PrivacyPreset | None = None
    email: Annotated[Treatment | None, Field(description="Email addresses.")] = None
    phone: Annotated[Treatment | None, Field(description="Phone numbers.")] = None
    address: Annotated[Treatment | None, Field(description="Street addresses.")] = None
    birth_date: Annotated[Treatment | None, Field(description="Dates of birth.")] = None
    compensation: Annotated[Treatment | None, Field(description="Pay; masked as a bracket.")] = None
    health: Annotated[Treatment | None, Field(description="A person's health.")] = None
    turn_days: float | None = Field(
        None, ge=0, le=36_500, description="Forget raw turns after so many days; 0 for never."
    )
    mine: bool = Field(False, description="Only for what you and your agents write.")


class ShowPrivacy(Request):
    """Say what is masked in what you write here, and how long your turns are kept."""


class Terms(Reply):
    preset: PrivacyPreset
    treatments: dict[Personal, Treatment]
    turn_days: float


class Privacy(Reply):
    treatments: dict[Personal, Treatment] = Field(description="The stricter of the two below.")
    turn_days: float
    of_workspace: Terms
    own: Terms | None


class Scan(Request):
    """Mask what is stored by today's rules, and erase its earlier form. An admin's scan reads the
    whole workspace, and anybody else's what they and their agents wrote."""

    dry_run: bool = Field(False, description="Only count.")


class Scanned(Reply):
    changed: int = Field(description="Texts.")
    kinds: dict[str, int] = Field(description="For each kind, the texts that held it.")
    dry_run: bool
    erasure_id: str | None = None


SET = Operation(
    "privacy.set",
    SetPrivacy,
    Privacy,
    "governance",
    role="reviewer",
    followed_by="recall",
    tool=False,
    positional=("preset",),
    example="professional --email token --turn-days 90",
)
SHOW = Operation("privacy.show", ShowPrivacy, Privacy, "governance", tool=False, effect="reads")
SCAN = Operation(
    "privacy.scan",
    Scan,
    Scanned,
    "governance",
    role="reviewer",
    tool=False,
    effect="removes",
    example="--dry-run",
    patience=READING_ALL,
)
