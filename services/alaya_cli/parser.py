"""From the words of a command to the one verb that they name, with its arguments."""

import argparse
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from alaya import __version__
from alaya.errors import Invalid
from alaya_cli.grammar import Verb
from alaya_cli.overview import GROUPS, OTHER_NAMES, first_sentence, listing, overview

# What a group does by itself.
_BARE = {
    "review": "pending",
    "policy": "show",
    "agent": "list",
    "people": "list",
    "token": "list",
    "privacy": "show",
    "embeddings": "show",
    "extraction": "show",
    "erasure": "list",
    "quarantine": "list",
    "garden": "status",
    "checkpoint": "list",
    "extract": "facts",
}
_WALKS = {"review": "reviewing:walk", "checkpoint": "gardening:checkpoint"}  # At a terminal.
# What a group does with a word that is none of its verbs.
_USUAL = {"quarantine": "add", "extract": "facts"}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(formatter_class=layout, allow_abbrev=False, **options)
        # Suppressed, or a verb's default would undo what was given before the verb.
        absent = argparse.SUPPRESS
        self.add_argument(
            "--json", action="store_true", default=absent, help="Print one JSON value."
        )
        self.add_argument(
            "--workspace", metavar="NAME", default=absent, help="In place of this folder's."
        )

    def error(self, message: str) -> NoReturn:
        raise Invalid(f"{message[0].upper()}{message[1:]}.", hint=f"See `{self.prog} --help`.")


def build(all_verbs: Sequence[Verb]) -> argparse.ArgumentParser:
    import textwrap

    root = _Parser(prog="alaya")
    root.add_argument("--version", action="version", version=f"alaya {__version__}")
    top = root.add_subparsers(metavar="VERB", required=True)
    groups: dict[str, Any] = {}
    for verb in all_verbs:
        first, *rest = verb.words
        if rest and first not in groups:
            group = top.add_parser(first, help=GROUPS[first], description=GROUPS[first])
            if bare := _BARE.get(first):
                group.epilog = f"With no VERB, it takes the options of `alaya {first} {bare}`."
            if usual := _USUAL.get(first):
                group.epilog = f"{group.epilog}\n`{usual}` may be left out."
            groups[first] = group.add_subparsers(metavar="VERB", required=True)
        command = (groups[first] if rest else top).add_parser(
            verb.words[-1],
            help=first_sentence(verb.summary),
            description=textwrap.fill(verb.summary, 78),
            epilog=verb.example and f"Example:\n  alaya {' '.join(verb.words)} {verb.example}",
        )
        for name, options in verb.arguments:
            command.add_argument(name, **options)
        command.set_defaults(
            handler=verb.handler, operation=verb.operation, verb=" ".join(verb.words)
        )
        if rest == [_USUAL.get(first)]:
            group = top.choices[first]
            group.epilog = f"{group.epilog}\n\n{command.format_help()}"
    return root


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Builds the parser of the one verb that is named."""
    argv, options = list(argv), set(argv)
    if options <= {"help", "-h", "--help"}:
        print(overview())
        raise SystemExit(0)
    from alaya_cli.catalogue import verbs

    all_verbs = verbs()
    words = [
        word
        for before, word in zip(["", *argv], argv, strict=False)
        if not word.startswith("-") and before != "--workspace"
    ]
    if (
        words
        and (parts := tuple(words[0].split(".")))[1:]
        and parts in {v.words for v in all_verbs}
    ):
        at = _place(argv, words[0])  # An operation's own name, such as `quarantine.lift`.
        argv[at : at + 1] = words[:1] = parts
    if words[:1] == ["help"]:
        words = words[1:]
        argv = [*words, "--help"]
    if not words and "--version" not in argv:
        print(listing(all_verbs) if "--all" in options else overview())
        raise SystemExit(0)
    chosen = [verb for verb in all_verbs if verb.words[:1] == tuple(words[:1])]
    if words and not chosen:
        known = {verb.words[0] for verb in all_verbs}
        meant = OTHER_NAMES.get(words[0]) or _closest(words[0], known)
        raise Invalid(
            f"There is no verb called {words[0]!r}.",
            hint=f"Did you mean `alaya {meant}`?" if meant else "See `alaya --help`.",
        )
    if words[1:] and words[0] in _USUAL and all(verb.words[1] != words[1] for verb in chosen):
        argv.insert(_place(argv, words[0]) + 1, _USUAL[words[0]])
    is_bare = bool(words) and words[0] in _BARE and _is_bare(argv, words[0])
    if is_bare:
        argv.insert(_place(argv, words[0]) + 1, _BARE[words[0]])
    elif words[1:] and words[0] in GROUPS and words[0] not in _USUAL:
        _check_in_group(words[0], words[1], [verb.words[1] for verb in chosen])
    args, unknown = build(chosen).parse_known_args(argv)
    if is_bare:
        args.handler = _WALKS.get(words[0], args.handler)
    if unknown:
        flags = [
            name for one in chosen if " ".join(one.words) == args.verb for name, _ in one.arguments
        ]
        hint = f"Put text of several words in quotes, or see `alaya {args.verb} --help`."
        if unknown[0].startswith("--"):
            meant = _closest(unknown[0], [*flags, "--json", "--workspace"])
            hint = f"Did you mean {meant}?" if meant else f"See `alaya {args.verb} --help`."
        raise Invalid(f"`alaya {args.verb}` does not take {unknown[0]!r}.", hint=hint)
    return args


def _closest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, list(known), n=1, cutoff=0.7)), None)


def _check_in_group(group: str, word: str, known: Sequence[str]) -> None:
    if word not in known:
        meant = _closest(word, known)
        raise Invalid(
            f"`alaya {group}` has no verb called {word!r}.",
            hint=f"Did you mean `alaya {group} {meant}`?"
            if meant
            else f"It has: {', '.join(known)}.",
        )


def _place(argv: list[str], group: str) -> int:
    pairs = enumerate(zip(["", *argv], argv, strict=False))
    return next(at for at, (before, word) in pairs if word == group and before != "--workspace")


def _is_bare(argv: list[str], group: str) -> bool:
    """Whether no verb follows it. In `review --kind draft`, the last word is no verb."""
    rest = argv[_place(argv, group) + 1 :]
    while rest and rest[0].partition("=")[0] in ("--json", "--workspace"):
        rest = rest[2 if rest[0] == "--workspace" else 1 :]
    return not rest or (rest[0].startswith("-") and rest[0] not in ("-h", "--help"))
