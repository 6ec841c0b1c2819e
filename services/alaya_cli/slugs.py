"""Words as part of a file's name."""

import re
import unicodedata

_LONGEST = 48  # Characters. At four bytes each, a name still fits every file system.


def of(text: str) -> str:
    """Composed and in lower case, so that every file system and git agree on it."""
    slug = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text[:400]).lower()))
    if len(slug) > _LONGEST:
        return slug[: _LONGEST + 1].rpartition("-")[0] or slug[:_LONGEST]
    return slug
