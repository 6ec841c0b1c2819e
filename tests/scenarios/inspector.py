"""A browser signs in, takes a decision back, and signs out."""

from tests.browsing import Visitor


def live(owner):
    visitor, id = Visitor(owner), owner.invite("agent").remember("Ferries are listed by pier")
    for operation in ("review.reject", "review.undo"):
        assert visitor.call(operation, id=id)["ok"]
    assert visitor.post("sign-out").status_code == 200
