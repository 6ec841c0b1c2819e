"""Stage 5: what fits."""

from collections.abc import Iterable

from alaya.sizes import tokens


def fitting(texts: Iterable[str], max_tokens: int, max_chars: float = float("inf")) -> list[int]:
    """By position. One that is too large does not shut out those after it."""
    kept = []
    for position, text in enumerate(texts):
        if (cost := tokens(text)) <= max_tokens and len(text) <= max_chars:
            kept.append(position)
            max_tokens, max_chars = max_tokens - cost, max_chars - len(text)
    return kept
