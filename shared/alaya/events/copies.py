"""What maintenance records when words are taken out."""

from typing import ClassVar

from alaya.events.envelope import Event
from alaya.vocabulary import ServiceName


class TextsCopied(Event):
    """An admin was given stored texts, for a backup or an export."""

    TYPE = "texts.copied"
    WRITER: ClassVar[ServiceName] = "maintenance"
    copy_id: str
