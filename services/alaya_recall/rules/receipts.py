"""What a receipt may say, and which excerpts are worth mining."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from alaya import ids
from alaya.errors import Invalid
from alaya.vocabulary import Usage

# These figures are those that clients of the `soul.*` tools already expect.
OVERRIDE_LIFE = timedelta(hours=1)
EXCERPT_LIFE = timedelta(days=7)
EXCERPT_SHORTEST = 24
EXCERPT_LONGEST = 800
EXCERPTS_WAITING = 128
READ = 10  # Results. One further down that is not used may never have been looked at.


@dataclass(frozen=True, slots=True)
class Receipt:
    used: tuple[str, ...]
    skipped: tuple[str, ...]

    def without(self, some: Sequence[str]) -> "Receipt":
        used, skipped = (
            tuple(id for id in of if id not in some) for of in (self.used, self.skipped)
        )
        return Receipt(used, skipped)


def delivered_id(delivered: Sequence[str], given: str) -> str:
    prefix = given.strip().lower()
    found = {id for id in delivered if ids.is_prefix(prefix) and id.startswith(prefix)}
    if len(found) != 1:
        name = prefix if ids.is_prefix(prefix) else "One of the ids"
        raise Invalid(
            f"{name} does not name one object of that delivery.",
            hint="Report only ids that this recall returned.",
        )
    return found.pop()


def read(
    delivered: Sequence[str],
    usage: Usage,
    used_ids: Sequence[str],
    statuses: Sequence[tuple[str, Usage]],
) -> Receipt:
    """`used` with no ids is recorded, and credits nothing: it does not say what helped."""
    states: dict[str, Usage] = {}
    claims: list[tuple[str, Usage]] = [(id, "used") for id in used_ids]
    for given, state in (*claims, *statuses):
        id = delivered_id(delivered, given)
        if states.setdefault(id, state) != state:
            raise Invalid(f"{ids.short(id)} has two different states.", hint="Give it one.")
    used = _with(states, "used")
    if used and usage != "used":
        raise Invalid(
            f"Objects are reported as used, but `usage_state` is `{usage}`.",
            hint="Set `usage_state` to `used`, or leave them out.",
        )
    if statuses and not used and usage == "used":
        raise Invalid(
            "`usage_state` is `used`, but no object is reported as used.",
            hint="Name the objects that you used, or set `usage_state` to `skipped`.",
        )
    if usage == "skipped" and not states:
        return Receipt((), tuple(dict.fromkeys(delivered)))
    return Receipt(used, _with(states, "skipped"))


def _with(states: Mapping[str, Usage], wanted: Usage) -> tuple[str, ...]:
    return tuple(id for id, state in states.items() if state == wanted)


def usage_of(
    id: str, usage: Usage | None, skipped: Sequence[str] | None, *, is_used: bool
) -> Usage | None:
    """Of one object, from its delivery's receipts."""
    if is_used:
        return "used"
    return "skipped" if id in (skipped or ()) else usage if usage == "not_applicable" else None
