"""Reading beyond one workspace."""

from tests.support import Caller, unique


def live(owner):
    other = Caller(owner.url, owner.token, unique("w"))
    other.remember("The ledger closes at midnight")
    owner.recall("when does the ledger close?", from_workspaces=[other.workspace])
    kept, left = unique("kept"), unique("left")
    owner("domain.join", domain=kept)
    owner("domain.join", domain=left)
    owner("domain.leave", domain=left)
