"""Joining a team, and keys."""

from alaya_cli.grammar import Verb

VERBS: tuple[Verb, ...] = ()
