"""What `alaya doctor` looks at."""

from typing import Literal, NamedTuple


class Check(NamedTuple):
    name: str
    state: Literal["ok", "warn", "fail"]
    detail: str
    fix: str = ""


def size(count: int) -> str:
    return f"{count / 10**9:,.1f} GB" if count >= 10**9 else f"{count / 10**6:,.0f} MB"
