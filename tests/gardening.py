"""Giving the garden something to do."""

from datetime import UTC, datetime, timedelta

RELEASE = (
    "The release train leaves from the stable branch.",
    "Release notes are drafted by the changelog bot.",
    "Each release needs a signed tag.",
    "Smoke tests run against the release candidate.",
    "The mirror publishes a release within an hour.",
)


def later(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


def tend(caller, days=0, **body):
    """One pass, with what governance makes of it. Returns its counts."""
    reply = caller("garden.run", now=later(days) if days else None, **body)
    assert (reply["done"], reply["failures"]) == (True, [])
    caller.settle()
    return reply["counts"]


def use(caller, query, *used, times=1):
    for _ in range(times):
        given = caller.recall(query)["delivery_id"]
        caller(
            "soul.report_context_usage", delivery_id=given, usage_state="used", used_object_ids=used
        )


def unsourced(owner, text, **body):
    """An agent's word, which a rule lets in and no person reads."""
    owner("policy.allow", name="facts", kinds=["fact", "episode"])
    return owner.invite("agent").remember(text, **body)


def suggested(caller, kind):
    return [one for one in caller("review.pending")["items"] if one["suggested_as"] == kind]


def state(caller, id):
    shown = caller("show", object_id=id)
    return shown["presence"], shown["retention"]


def with_a_capsule(owner):
    """An accepted capsule, and its members."""
    members = [owner.remember(text) for text in RELEASE]
    use(owner, "release", *members, times=4)
    tend(owner)
    (item,) = suggested(owner, "capsule")
    owner("review.accept", id=item["id"])
    owner.settle()
    return item["id"], members


def prune(owner, some=None):
    """Accept the erasure of these tombstones, or of all."""
    tend(owner, 400)
    tend(owner, 402)
    for item in suggested(owner, "erasure"):
        if some is None or item["object_id"] in some:
            owner("review.accept", id=item["id"])
    owner.settle()
