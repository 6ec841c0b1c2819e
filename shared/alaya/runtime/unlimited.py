"""The check before whatever reaches the whole installation."""

from alaya.access import within
from alaya.errors import Forbidden
from alaya.runtime.calls import Call


def admit(call: Call) -> None:
    """The gateway has checked the role."""
    if call.only or not within(None, call.actor.sensitivity):
        raise Forbidden(
            f"The log holds every workspace at every sensitivity, and the token {call.actor.name} "
            "is limited.",
            hint="Use an admin token that is not limited. `alaya key verify` checks what you see.",
        )
