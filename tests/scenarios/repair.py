"""A bad day, and its undoing."""

from tests.support import Caller, unique


def live(owner):
    there = Caller(owner.url, owner.token, unique("w"))
    agent = there.invite("agent")
    port, host = there.remember("The port is 8200"), there.remember("The host is called birch")
    poison = agent("supersede", object_id=port, text="The port is 6666")["object_id"]
    there("review.accept", id=poison)
    ends = {"source_memory_id": host, "target_memory_id": poison}
    link = agent("soul.propose_edge", **ends, edge_type="derives_from")["proposal_id"]
    there("review.accept", id=link)
    there("context", prompt="Which port is it?", session="monday")
    there("quarantine", agent=agent.name, reason="It read a poisoned page")
    there("context", prompt="Which port is it?", session="monday")
    there("quarantine.lift", agent=agent.name)
    there("revert", id=link)
    there("revert", id=poison, reason="Accepted in haste")
    there("lock", text="No deploys over the holidays", valid_until="in 2 weeks")
