"""Making a text or a name fit where it is stored."""

from collections.abc import Iterator

from alaya import ids, inbound

_ID_LENGTH = 240  # Of the 256 allowed, which leaves room to number the pieces.
_BREAKS = ("\n\n", "\n", ". ", "。", " ")


def masking(text: str) -> tuple[str, frozenset[str]]:
    """For text that is about to be cut: the server would not know half of a key for a secret."""
    from alaya.redaction import redact

    found: set[str] = set()
    return redact(text, found), frozenset(found)


def pieces(text: str, length: int) -> Iterator[str]:
    """Together they are the text. Each ends at the best break in its second half."""
    start = 0
    while len(text) - start > length:
        half, end = start + length // 2, start + length
        ends = (at + len(mark) for mark in _BREAKS if (at := text.rfind(mark, half, end)) >= 0)
        cut = next(ends, end)
        yield text[start:cut]
        start = cut
    yield text[start:]


def short_id(name: object) -> str:
    whole: str = inbound.clean(str(name))
    if len(whole) <= _ID_LENGTH:
        return whole
    return f"{ids.short(ids.derive(whole))}…{whole[ids.SHORT + 1 - _ID_LENGTH :]}"
