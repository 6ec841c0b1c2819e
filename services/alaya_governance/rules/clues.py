"""A few pieces of a statement, by which the database finds the memories that may be like it."""

import re

_MOST = 8
_STEM = 5  # Letters, so that "deploys" finds "deployed".
_PIECE = re.compile(r"[\u3400-\u9fff]{2}|[^\W\u3400-\u9fff]{3,}")


def of(text: str) -> list[str]:
    """The longest words, which are the rarest, and pairs of Chinese characters."""
    pieces = sorted(_PIECE.findall(text.lower()), key=len, reverse=True)
    return list(dict.fromkeys(piece[:_STEM] for piece in pieces))[:_MOST]
