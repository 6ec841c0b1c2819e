"""Keeping a token that is limited to one workspace from changing what holds in the others."""

from alaya.errors import Forbidden
from alaya.runtime.decision import Decision
from alaya_governance.lookup import Lookup
from alaya_governance.rules.state import subject_of


async def check(at: Decision) -> None:
    """Judged by what would happen, so that no route misses it. Such a token may still propose."""
    if not at.call.only or not (changed := set(filter(None, map(subject_of, at.events)))):
        return
    memories = (await (await Lookup.open(at)).state(changed)).memories
    for memory in filter(None, map(memories.get, changed)):
        if memory.vouched and memory.is_shared and memory.scope.startswith("global_"):
            raise Forbidden(
                f"A global memory reaches other workspaces, and {at.actor.name} is limited to one.",
                hint="Add `--propose`, or ask a reviewer whose token is not limited.",
            )
