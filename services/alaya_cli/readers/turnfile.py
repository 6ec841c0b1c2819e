"""Alaya's own turn format. The server checks each turn."""

from collections.abc import Iterator

from alaya import inbound
from alaya.errors import Invalid
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Json, Malformed, Record, each


def recognises(value: Json) -> bool:
    return "text" in value and ("speaker" in value or "session" in value)


def read(source: Source) -> Iterator[Record]:
    return each(source, _turn)


def _turn(line: int, value: Json) -> list[Record]:
    try:
        return [Record(line, inbound.clean(value))]
    except Invalid as error:
        raise Malformed(error.message) from None
