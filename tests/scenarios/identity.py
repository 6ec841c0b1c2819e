"""Somebody is invited, holds a key, loses it, and leaves."""

import secrets

from tests.support import unique


def live(owner):
    name = unique("guest")
    guest = owner.admit(name, only=owner.workspace)
    guest("key.add", key=f"ed25519:{secrets.token_hex(32)}")
    guest("key.revoke")
    owner("people.remove", person=name)
