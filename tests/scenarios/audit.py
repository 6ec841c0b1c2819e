"""A check of the log, which leaves it sealed."""


def live(owner):
    owner.remember("The audit sees this")
    assert owner("audit.verify")["findings"] == []
