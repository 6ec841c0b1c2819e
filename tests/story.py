"""A little history with known words, for the tests of backups and exports to look for."""

from types import SimpleNamespace

from tests.support import turn

LOCK = "Never deploy on a Friday"
APPROVED = "Refunds need two approvals"
OLD, NEW = "The request timeout is 30 seconds", "The request timeout is 5 seconds"
SAID = "The quokka dashboard was slow again this morning"
CHINESE = "金额一律以分为单位"
ADDRESS = "ops@example.org"
DOOMED = "The launch is codenamed wombat"
FORGOTTEN = "The vault phrase is zanzibar"


def tell(owner, agent):
    """Returns the ids."""
    told = SimpleNamespace(lock=owner("lock", text=LOCK)["object_id"])
    told.approved = agent.remember(APPROVED)
    owner("review.accept", id=told.approved, reason="Finance asked for it")
    told.old = owner.remember(OLD)
    told.new = owner("supersede", object_id=told.old, text=NEW)["object_id"]
    told.chinese = owner.remember(CHINESE)
    owner("import", turns=[turn(1, SAID, session="standup")])
    given = agent.recall("how many approvals do refunds need?")
    used = {"usage_state": "used", "used_object_ids": [told.approved]}
    agent("soul.report_context_usage", delivery_id=given["delivery_id"], **used)
    told.forgotten = owner.remember(FORGOTTEN)
    owner("forget", object_id=told.forgotten)
    told.doomed = agent.remember(DOOMED)
    told.address = owner.remember(f"Write to {ADDRESS} about outages")
    owner.settle()
    return told


def regret(owner, agent, told):
    """What a restore of an earlier backup must not undo, and one thing that it loses."""
    owner("review.accept", id=told.doomed)
    owner("forget", object_id=told.doomed)
    owner("forget", phrase="quokka")
    owner("forget", object_id=owner.remember("Said and forgotten since"))
    owner("privacy.set", email="mask")
    owner("privacy.scan")
    owner("token.revoke", name=agent("whoami")["name"])
    owner.remember("Said since")
    owner.settle()
