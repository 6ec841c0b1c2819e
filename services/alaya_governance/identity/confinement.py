"""Keeping a token that is limited to one workspace from changing what holds in the others."""

from alaya.errors import Forbidden
from alaya.events.repair import MemoryHeld, MemoryReleased
from alaya.runtime.decision import Decision
from alaya_governance.lookup import Lookup
from alaya_governance.rules.state import subject_of


async def check(at: Decision) -> None:
    """Judged by what would happen, so that no route misses it. Such a token may still propose."""
    if not at.call.only:
        return
    moved = {one.memory_id for one in at.events if isinstance(one, MemoryHeld | MemoryReleased)}
    if not (changed := set(filter(None, map(subject_of, at.events)))) and not moved:
        return
    lookup = await Lookup.open(at)
    before = (one.memory for one in (await lookup.placed(changed | moved)).values())
    after = filter(None, map((await lookup.state(changed)).memories.get, changed))
    for memory in (*(one for one in before if one.is_live), *after):
        if memory.vouched and memory.is_shared and memory.scope.startswith("global_"):
            raise Forbidden(
                f"A global memory reaches other workspaces, and {at.actor.name} is limited to one.",
                hint="Ask a reviewer whose token is not limited, or try `--propose`.",
            )
