"""Sharing out the queue, and settling what is in dispute."""

from datetime import UTC, datetime, timedelta


def live(owner):
    owner = type(owner)(owner.url, owner.token, f"{owner.workspace}-team")
    agent = owner.invite("agent")
    first, second = (owner.invite("reviewer", person) for person in ("first", "second"))
    owner("policy.set", preset="team", quorum=2)
    owner("agent.trust", agent=agent.name, score=0.9)
    rule = agent("lock", text="The upload limit is 25 MB")["object_id"]
    owner.remember("The upload limit is 25 MB")
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    owner("review.assign", id=rule, person="first", deadline=tomorrow)
    first("review.defer", id=rule, reason="After lunch")
    for reviewer in (first, second):
        reviewer("review.accept", id=rule)
    (dispute,) = agent("remember", text="The upload limit is 50 MB")["disputes"]
    first("review.settle", id=dispute, keep=rule)
    first("promote", object_id=agent.remember("Uploads over the limit are refused with status 413"))
