"""Attaching agents, and installing."""

from alaya_cli.grammar import Verb

VERBS: tuple[Verb, ...] = ()
