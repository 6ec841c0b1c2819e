"""Code that moves under a memory, and research."""

from tests.support import Caller, unique


def live(owner):
    owner = Caller(owner.url, owner.token, unique("w"))

    def store(digest, **more):
        file = {"path": "pay.py", "digest": digest * 40, "gone": digest == "0"}
        owner("code.store", project="shop", files=[file], **more)

    store("a", commit="c" * 40, committed_at=10**20)
    owner.remember("Amounts in pay.py are in cents")
    store("b", branch="refunds")
    owner("code.store", project="shop", branch="", dropped=["pay.py"])
    store("0")
    owner("remember", subject="service:checkout", predicate="depends_on", object="redis")
    owner("wonder", topic="refunds")
