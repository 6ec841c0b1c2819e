"""Choosing which models a workspace's words are put to."""

from tests.support import Caller, unique


def live(owner):
    for last in ("on", "off"):
        there = Caller(owner.url, owner.token, unique("w"))
        there.remember("The ledger closes at midnight")
        there.recall("when does the ledger close?")
        there("embeddings.set", embeddings="off")
        there.remember("Invoices go out on Mondays")
        there("embeddings.set", embeddings=last)
    there("extraction.set", mode="local_heuristics")
