"""Masking secrets and personal details before they are stored or served.

The floor (`floor`) is always masked. Personal details (`personal`) are treated as a `Masking`
says, and that module is imported only then, because hooks import this package on every call.
`scanning` says why the time is linear, and `settling` why redacting twice changes nothing.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from alaya.redaction import fields, floor, marks
from alaya.redaction.scanning import Span, compiled, folded
from alaya.redaction.settling import Finder, chosen, settled
from alaya.vocabulary import Personal, Treatment


class Masking(NamedTuple):
    """What is done with each kind of personal detail. A missing kind is allowed."""

    treatments: Mapping[Personal, Treatment]
    key: bytes = b""  # Of tokens. Without one, a token could confirm a guess at its value.


FLOOR = Masking({})
_STRICTEST = Masking(dict.fromkeys(marks.PERSONAL_KINDS, "mask"))


def redact(text: str, found: set[str] | None = None, masking: Masking = FLOOR) -> str:
    """The text with a mark for each secret. The kinds that were changed are added to `found`."""
    if floor.is_inert(text):
        return text
    text = _replaced(text, _secrets, found, masking)
    if masking.treatments and (kinds := _treated(masking)):
        from alaya.redaction import personal

        find = partial(chosen, kinds=kinds, floor=floor.find, personal=personal.find)
        text = _replaced(text, find, found, masking)
    return text


def redact_json(value: Any, found: set[str], name: str = "", masking: Masking = FLOOR) -> Any:
    """Redact every string in a JSON value. A key such as `password` or `dob` names its value."""
    if isinstance(value, dict):
        return _redact_object(value, found, name, masking)
    if isinstance(value, list):
        return [redact_json(item, found, name, masking) for item in value]
    if not isinstance(value, str | int | float) or isinstance(value, bool):
        return value
    if fields.kinds_named(name) and len(marks.split(text := str(value))) == 1:
        kind = fields.kind_of(name, folded(text))
        if kind and (kind in marks.FLOOR_KINDS or kind in _treated(masking)):
            found.add(kind)
            return _mark(kind, text, masking)
    return redact(value, found, masking) if isinstance(value, str) else value


def readable(text: str, kinds: Iterable[Personal]) -> set[Personal]:
    """Which of these kinds can still be read in a redacted text. A bracket can be."""
    kinds = set(kinds)
    if not kinds:
        return kinds
    from alaya.redaction import personal

    seen = {span[2] for one in marks.split(text)[::2] for span in settled(one, personal.find)}
    if compiled(marks.BRACKET).search(text):
        seen.add("compensation")
    return {kind for kind in kinds if kind in seen}


def blanked(text: str) -> str:
    """The one form that a text has, whichever masking it was given."""
    pieces = marks.split(redact(text, None, _STRICTEST))
    pieces[1::2] = [marks.mask(marks.kind_of(mark)) for mark in pieces[1::2]]
    return "".join(pieces)


def has_personal_marks(text: str) -> bool:
    """Whether it holds a mask, a token or a bracket of a personal kind."""
    return any(marks.kind_of(mark) in marks.PERSONAL_KINDS for mark in marks.split(text)[1::2])


def _redact_object(
    value: dict[str, Any], found: set[str], name: str, masking: Masking
) -> dict[str, Any]:
    safe: dict[str, Any] = {}
    for given, item in value.items():
        key = redact(given, found, masking)
        if key in safe:
            key = f"{key} ({len(safe)})"  # Two keys with one mask must not lose a value.
        named = key
        if key == "value":  # As in `{"name": "DB_PASSWORD", "value": …}`.
            label = value.get("name", value.get("key"))
            named = redact(label, None, masking) if isinstance(label, str) else name
        safe[key] = redact_json(item, found, named, masking)
    return safe


def _treated(masking: Masking) -> set[str]:
    return {kind for kind, treatment in masking.treatments.items() if treatment != "allow"}


def _secrets(text: str) -> list[Span]:
    return settled(text, floor.find)


def _replaced(text: str, find: Finder, found: set[str] | None, masking: Masking) -> str:
    pieces, is_mark = [], False
    for piece in marks.split(text):
        done = 0
        for start, end, kind in () if is_mark else find(piece):
            pieces += [piece[done:start], _mark(kind, piece[start:end], masking)]
            done = end
            if found is not None:
                found.add(kind)
        pieces.append(piece[done:])
        is_mark = not is_mark
    return "".join(pieces)


def _mark(kind: str, value: str, masking: Masking) -> str:
    if kind not in marks.PERSONAL_KINDS:
        return marks.mask(kind)
    from alaya.redaction import personal

    if masking.treatments.get(kind) == "token":
        return personal.token(kind, value, masking.key)
    return personal.mask(kind, value)
