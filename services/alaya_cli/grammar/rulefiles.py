"""Rules in the repository."""

from alaya_cli.grammar import Verb

VERBS: tuple[Verb, ...] = ()
