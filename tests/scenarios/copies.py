"""A step of a backup, which is put on record."""

import secrets


def live(owner):
    owner("backup.texts", copy_id=secrets.token_hex(16), keys=["system"])
