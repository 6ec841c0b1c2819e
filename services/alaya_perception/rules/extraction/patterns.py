"""Patterns that are compiled on first use. Compiling them all would slow every start of Alaya."""

import re
from typing import cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        # Kept on the instance, so that the next call goes straight to the compiled pattern.
        found = vars(self)[name] = getattr(re.compile(self._source, self._flags), name)
        return found


def lazy(source: str, flags: int = 0) -> re.Pattern[str]:
    return cast("re.Pattern[str]", _Lazy(source, flags))
