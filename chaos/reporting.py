"""A run's outcome, as Markdown."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from chaos.history import Erasure, Look, Verdict, Write
from chaos.running import Outcome, Recovery

_LISTED = 20  # Of each kind.


def line(recovery: Recovery) -> str:
    fault = recovery.fault
    lasting = f" for {fault.seconds:.1f} s" if fault.seconds else ""
    others = f"taken over in {recovery.taken_over:.1f} s, " if recovery.taken_over else ""
    healthy = f"healthy in {recovery.healthy:.1f} s" + f" ({recovery.last})" * bool(recovery.last)
    served = f"served in {recovery.served:.1f} s"
    return f"{fault.kind} of {fault.victim}{lasting}: {others}{served}, {healthy}"


def _row(name: str, recoveries: Sequence[Recovery]) -> str:
    outages, seconds = [one.outage for one in recoveries], [one.seconds for one in recoveries]
    figures = (f"{figure(times):.1f} s" for times in (outages, seconds) for figure in (median, max))
    return f"| {name} | {len(seconds)} | {' | '.join(figures)} |"


def report(outcome: Outcome) -> Iterator[str]:
    by_kind = defaultdict(list)
    for recovery in outcome.recoveries:
        by_kind[recovery.fault.kind].append(recovery)
    yield "| Fault | Times | Serving, p50 | Longest | Recovered, p50 | Longest |"
    yield "|---|--:|--:|--:|--:|--:|"
    yield from (_row(kind.capitalize(), by_kind[kind]) for kind in sorted(by_kind))
    yield _row("All", outcome.recoveries)

    history = outcome.history
    told = Counter(
        (type(one), one.outcome) for one in history if isinstance(one, Write | Verdict | Erasure)
    )
    looks = Counter(one.after for one in history if isinstance(one, Look))
    races = len({one.item for one in history if isinstance(one, Verdict)})
    yield (
        f"\nAcknowledged: {told[Write, 'acknowledged']:,} writes, "
        f"{told[Verdict, 'acknowledged']:,} verdicts in {races:,} races, and "
        f"{told[Erasure, 'acknowledged']:,} erasures. "
        f"{told[Write, 'unknown']:,} writes were left unknown."
    )
    yield (
        f"Reads: {looks['write']:,} after a write, {looks['erasure']:,} after an erasure, and "
        f"{looks['revocation']:,} with a revoked token."
    )
    if outcome.compacted:
        yield f"The Raft logs held erased text for {outcome.compacted:.0f} s more."
    if planted := outcome.planted:
        caught = planted - len(outcome.missed)
        yield f"Planted afterwards: {planted} violations, of which the checker caught {caught}."
    else:
        yield "It never recovered from the last fault, so only the stores were checked."
    yield from (f"- missed: {kind} {subject}" for kind, subject in outcome.missed)
    kinds = Counter(one.kind for one in outcome.violations)
    yield f"Violations: {', '.join(f'{n:,} {kind}' for kind, n in kinds.items()) or 'none'}."
    for kind in kinds:
        for one in [one for one in outcome.violations if one.kind == kind][:_LISTED]:
            yield f"- {kind}: {one.subject}: {one.detail}"
