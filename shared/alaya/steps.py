"""Counting what a pass of the garden does, and keeping the first few steps of each kind."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from alaya.operations.garden import Pass, Step

_LISTED = 20


class Steps:
    def __init__(self) -> None:
        self._counts = Counter[str]()
        self._listed: list[Step] = []

    def add(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self._counts[step.action] += 1
            if self._counts[step.action] <= _LISTED:
                self._listed.append(step)

    def reply(self, now: datetime, *, dry_run: bool) -> Pass:
        return Pass(now=now, dry_run=dry_run, counts=dict(self._counts), steps=self._listed)
