"""A year in the garden."""

from tests.gardening import tend, unsourced, with_a_capsule
from tests.support import Caller, unique


def live(owner):
    there = Caller(owner.url, owner.token, unique("w"))
    with_a_capsule(there)
    stray = unsourced(there, "The kettle is on the third floor")
    there.settle()
    for days in (3, 100, 102):
        tend(there, days)
    there("keep", object_id=stray)
    tend(there)
    there("checkpoint.finish")
    checked = there.remember("Invoices are numbered by year")
    there("promote", object_id=checked)
    tend(there, 90)
    there("keep", object_id=checked)
