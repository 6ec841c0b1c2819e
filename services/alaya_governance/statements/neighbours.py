"""The live memories that a new statement repeats, contradicts, or stands beside."""

from alaya.redaction import redact
from alaya.runtime.calls import Call
from alaya.runtime.decision import Reading
from alaya.runtime.service import Service
from alaya_governance.lookup import Lookup, Those
from alaya_governance.rules import comparing
from alaya_governance.rules.comparing import Neighbour, Pair
from alaya_governance.statements import clues, second_opinion

_COMPARED = 12


async def around(
    at: Reading, text: str, among: Those, *, corrects: bool, in_haste: bool
) -> tuple[list[Neighbour], bool]:
    """Closest first; and whether haste left the model out, which was busy."""
    pairs = await _pairs(at, text, among)
    model, doubtful = second_opinion.of(at.settings), comparing.doubtful(pairs)
    is_unread = in_haste and model.is_busy and not model.has_read(doubtful)
    opinions = {} if is_unread else await model.on(doubtful)
    return comparing.judge(pairs, opinions, corrects=corrects), is_unread


async def _pairs(at: Reading, text: str, among: Those) -> dict[str, Pair]:
    return comparing.weigh(text, await clues.closest(at.db, text, among, _COMPARED))


async def prepare(service: Service, call: Call, text: str) -> None:
    """Asks the model before an agent's turn in the workspace, so that nobody waits on it there."""
    model = second_opinion.of(service.settings)
    if call.actor.is_person or not model.is_ready or model.is_crowded:
        return
    async with model.in_line():
        async with service.reading(call) as at:
            lookup, text = (
                await Lookup.open(at),
                redact(text, None, await service.masking(call, at.db)),
            )
            found = [await _pairs(at, text, those) for those in lookup.comparable]
        for pairs in found:
            await model.on(comparing.doubtful(pairs))
