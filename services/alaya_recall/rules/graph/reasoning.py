"""From what a walk has found, to a verdict, its impasses, and the feedback that would follow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from alaya import ids
from alaya.operations.reasoning import Conclusion, Impasse, Update
from alaya.vocabulary import Standing

_SURE = 0.5
_COVERED = 0.65  # Of the question's words, by weight. A question has a few that no answer needs.


@dataclass(frozen=True, slots=True)
class Ground:
    """A memory or a turn that the answer rests on."""

    id: str
    standing: Standing
    confidence: float
    is_guess: bool = False
    stale: str = ""  # Why, if it is.

    @property
    def is_sound(self) -> bool:
        is_sure = self.standing == "active" and self.confidence >= _SURE and not self.is_guess
        return (self.standing == "locked" or is_sure) and not self.stale


@dataclass(frozen=True, slots=True)
class Case:
    grounds: Sequence[Ground] = ()
    in_code: float = 0  # How sure the code's own answer is, if it has one.
    cover: float = 1
    missing: Sequence[str] = ()  # The question's words that nothing reached has.
    unjoined: str = ""  # Why the graph has no answer to a question about structure.
    conflicts: Sequence[tuple[Ground, Ground]] = ()  # On record.
    rivals: Sequence[tuple[Ground, Ground]] = ()  # These only read as if they differed.


def verdict(case: Case) -> tuple[Conclusion, str]:
    if case.conflicts:
        return "CONTRADICTORY", "Memories that bear on it contradict each other."
    if not (case.grounds or case.in_code):
        return "INSUFFICIENT", "Nothing that is known bears on it."
    if not (case.in_code >= _SURE or any(one.is_sound for one in case.grounds)):
        return "UNCERTAIN", "What bears on it is unreviewed, doubted or stale."
    if case.rivals:
        return "UNCERTAIN", "Two memories seem to answer it differently."
    if case.unjoined or case.cover < _COVERED or any(one.stale for one in case.grounds):
        return "PARTIAL", "Accepted memories or the code answer part of it."
    return "SUFFICIENT", "Accepted memories or the code answer it, and nothing stands against them."


def impasses(case: Case) -> Iterator[Impasse]:
    for one, other in (*case.conflicts, *case.rivals):
        yield _of_pair(one, other, is_recorded=(one, other) in case.conflicts)
    for one in (one for one in case.grounds if one.stale):
        name = ids.short(one.id)
        yield Impasse(
            kind="constraint_failure",
            role="verifier",
            summary=f"{name} rests on code that has changed: {one.stale}.",
            next_step=f"Check it against the code, then supersede, retract or keep {name}.",
            object_ids=[one.id],
        )
    unsure = [one.id for one in case.grounds if not (one.is_sound or one.stale)]
    if unsure and not any(one.is_sound for one in case.grounds):
        yield Impasse(
            kind="gap",
            role="verifier",
            summary="No accepted memory says so with confidence.",
            next_step="Check these. Promote a memory that holds, and remember what a turn says.",
            object_ids=unsure,
        )
    lacking = f"Nothing is known of: {', '.join(case.missing)}." if case.missing else ""
    is_empty = not (case.grounds or case.in_code)
    gaps = (case.unjoined, lacking * (case.cover < _COVERED or is_empty))
    for gap in [*filter(None, gaps)] or ["Nothing matches the question."] * is_empty:
        step = "Run `wonder` on it, or find out and `remember` it."
        yield Impasse(kind="gap", role="researcher", summary=gap, next_step=step)


def _of_pair(one: Ground, other: Ground, *, is_recorded: bool) -> Impasse:
    one, other = sorted((one, other), key=lambda side: side.standing == "locked")
    first, second = ids.short(one.id), ids.short(other.id)
    is_bound = other.standing == "locked" != one.standing
    how = "contradicts" if is_recorded else "seems to differ from"
    return Impasse(
        kind="constraint_failure" if is_bound else "tie",
        role="reviewer",
        summary=f"{first} {how} {'the lock ' * is_bound}{second}.",
        next_step=("Follow the lock meanwhile. " * is_bound)
        + (
            "Settle it in `alaya review`." if is_recorded else "Supersede one, or use `contradict`."
        ),
        object_ids=[one.id, other.id],
    )


def updates(case: Case) -> list[Update]:
    """Nothing is suggested for either side of a tie: that is a reviewer's to settle."""
    found = {}
    if verdict(case)[0] in ("SUFFICIENT", "PARTIAL"):
        for one in (one for one in case.grounds if one.is_sound):
            found[one.id] = Update(
                object_id=one.id, verdict="used", reason="The answer rests on it."
            )
    wrong = {one.id: "The code that it names has changed." for one in case.grounds if one.stale}
    for pair in case.conflicts:
        for one, other in (pair, pair[::-1]):
            if other.standing == "locked" != one.standing:
                wrong[one.id] = f"It contradicts the lock {ids.short(other.id)}."
    found |= {id: Update(object_id=id, verdict="harmful", reason=why) for id, why in wrong.items()}
    return list(found.values())
