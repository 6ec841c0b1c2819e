"""Working through the review queue."""

from alaya_cli.grammar import Verb

VERBS: tuple[Verb, ...] = ()
