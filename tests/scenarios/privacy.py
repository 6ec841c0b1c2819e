"""Stricter terms, a scan, and turns that expire."""

from tests.support import Caller, turn, unique, until


def live(owner):
    there = Caller(owner.url, owner.token, unique("w"))
    there.remember("Ask ops@example.org about deploys")
    there("import", turns=[turn(1, "Good morning")])
    there("privacy.set", preset="regulated")
    there("privacy.scan")
    there("privacy.set", turn_days=1e-9, mine=True)
    until(lambda: not there("status")["counts"]["evidence"])
