"""Everything that the log can hold. Importing this package registers each event type."""

from alaya.events import (
    code,
    copies,
    garden,
    governance,
    identity,
    judging,
    maintenance,
    oauth,
    perception,
    privacy,
    recall,
    repair,
)
from alaya.events.envelope import TYPES, Entry, Event, TextRef, UnknownFormat, Worded

__all__ = [
    "TYPES",
    "Entry",
    "Event",
    "TextRef",
    "UnknownFormat",
    "Worded",
    "code",
    "copies",
    "garden",
    "governance",
    "identity",
    "judging",
    "maintenance",
    "oauth",
    "perception",
    "privacy",
    "recall",
    "repair",
]
