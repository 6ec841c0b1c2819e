"""What is said beside a memory: in a result's warnings, and in a few words in the block."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Row

from alaya import ids
from alaya.operations import recall as ops
from alaya_recall.answers import corrections
from alaya_recall.objects import moves_of
from alaya_recall.rules import notices, precedence
from alaya_recall.rules.corpus import Item
from alaya_recall.rules.disputes import Side
from alaya_recall.rules.ranking import Ranked
from alaya_recall.searching.searched import Searched

_NAMED = 3


def naming(relation: str, others: Sequence[str]) -> str:
    some = list(dict.fromkeys(others))[:_NAMED]
    return f"{relation} {', '.join(map(ids.short, some))}" if some else ""


def exceptions(done: Searched, item: Item) -> list[Item]:
    """Those on record, then this project's own rules that seem to go against a global one."""
    corpus = done.found.corpus
    recorded = precedence.exceptions_to(corpus, done.found.only, item)
    ranked = done.ranked if item.kind.outside else ()
    return [*recorded, *(own for one in ranked if one.item.id == item.id for own in one.yields_to)]


def of_place(done: Searched, item: Item) -> str:
    """Where it holds, and where it does not."""
    parts = [
        precedence.where(item.kind.place, item.kind.validity, is_outside=bool(item.kind.outside)),
        *(
            naming(f"overridden {precedence.where_overridden(one.kind, item.kind)} by", [one.id])
            for one in exceptions(done, item)[:_NAMED]
        ),
    ]
    return "; ".join(filter(None, parts))


def _of_code(row: Row[Any]) -> tuple[str, str]:
    stale, renamed = moves_of(row)
    return stale and f"stale: {stale}", renamed


def in_block(done: Searched, item: Item, row: Row[Any], *others: str) -> str:
    corpus, only = done.found.corpus, done.found.only
    sides = [one for one in done.disputes.get(item.id, ()) if one.casts_doubt]
    locks = [one.id for one in sides if one.standing == "locked" != item.kind.standing]
    opposed = [id for one in done.ranked if one.item.id == item.id for id in one.conflicts]
    rivals = [id for id in (*opposed, *(one.id for one in sides)) if id not in locks]
    caveats = (
        of_place(done, item),
        naming("an exception to", [one.id for one in precedence.overridden(corpus, only, item)]),
        naming("disputed: follow the lock", locks),
        naming("disputed by", [id for id in rivals if id != row.challenger]),
        *others,
        *_of_code(row),
        "in review again: its source was taken back" * row.is_shaken,
        naming("a correction waits for review:", [row.challenger] if row.challenger else []),
    )
    return "; ".join(filter(None, caveats))


def overriding(done: Searched, item: Item) -> list[ops.Overriding]:
    return [
        ops.Overriding(
            object_id=one.id,
            where=precedence.where_overridden(one.kind, item.kind),
            here=precedence.holds_here(one.kind, done.found.only),
        )
        for one in exceptions(done, item)
    ]


def _warning(
    done: Searched, kind: Any, summary: str, target: str, *options: str, blocks: bool = False
) -> ops.StagedWarning:
    return ops.StagedWarning(
        kind=kind,
        severity="blocking" if blocks else "warning",
        policy=done.found.only.viewer.policy,
        summary=summary,
        target_object_id=target,
        resolution_options=list(options or ["escalate_human"]),
    )


def disputed(done: Searched, id: str) -> list[ops.StagedWarning]:
    def warning(other: Side) -> ops.StagedWarning:
        name, is_lock = ids.short(other.id), other.standing == "locked"
        summary = (
            f"It conflicts with the lock {name}, which binds until a reviewer decides."
            if is_lock
            else f"It conflicts with {'draft' if other.standing == 'draft' else 'memory'} {name}, "
            "and a reviewer has yet to decide."
        )
        return _warning(done, "contradiction_pending", summary, other.id, blocks=is_lock)

    return list(map(warning, done.disputes.get(id, ())))


def staged(
    done: Searched, one: Ranked, row: Row[Any], supersedes: str | None
) -> Iterator[ops.StagedWarning]:
    if row.standing == "draft":
        replaces = f" It would replace {ids.short(supersedes)}." if supersedes else ""
        summary = f"A draft that nobody has accepted yet.{replaces}"
        options = ("accept_pending", "reject_pending", "defer") * (not done.lender)
        yield _warning(done, "low_confidence", summary, row.id, *options)
    if row.origin == "speculative":
        yield _warning(done, "low_confidence", "It is a guess that nobody has checked.", row.id)
    yield from (open_ := disputed(done, row.id))
    for other in one.conflicts:
        if all(warning.target_object_id != other for warning in open_):
            summary = f"It conflicts with memory {ids.short(other)}."
            yield _warning(done, "contradiction_pending", summary, other)
    for other in dict.fromkeys(filter(None, [*one.replaced_by, row.challenger])):
        if all(warning.target_object_id != other for warning in open_):
            summary = f"It may be replaced by {ids.short(other)}."
            yield _warning(done, "supersede_candidate", summary, other)
    yield from shaken(done, row)
    if one.is_withdrawn:
        summary = "A memory drawn from it was since retracted or superseded."
        yield _warning(done, "supersede_candidate", summary, row.id)


def shaken(done: Searched, row: Row[Any]) -> Iterator[ops.StagedWarning]:
    stale, renamed = _of_code(row)
    if stale:
        yield _warning(done, "evidence_missing", f"It may be {stale}.", row.id)
    if renamed:
        moved = _warning(done, "supersede_candidate", f"{renamed}.", row.id)
        yield moved.model_copy(update={"severity": "info"})
    if row.is_shaken:
        summary = "Its source was taken back, so it is in review again."
        yield _warning(done, "low_confidence", summary, row.id)
    for one in corrections.since_then([row] if done.as_of else ()):
        summary = f"Since then it {notices.fate(one.kind)}"
        yield _warning(done, "supersede_candidate", summary, row.id)
