"""The accepted rules as a fenced block of an instructions file, such as AGENTS.md."""

import re
from collections.abc import Iterable
from pathlib import Path

from alaya import ids
from alaya.errors import Invalid
from alaya_cli import terminal
from alaya_cli.hosts import files, marks
from alaya_cli.rulefiles.folder import FOLDER
from alaya_cli.rulefiles.format import RuleFile

_MARKERS = re.compile(r"^([<=>])\1{6}(?= |\r?$)", re.M)


def body(rules: Iterable[RuleFile]) -> str:
    """It has no ids, so stores that hold the same rules write the same block. Within a folder the
    order is a hash's, so that two new rules seldom land side by side, where git would conflict."""
    ordered = sorted(rules, key=lambda one: (not one.locked, one.path, ids.derive(one.text)))
    items = "".join(map(_item, ordered)) or "None yet.\n"
    return (
        f"\n## Project rules\n\nThe team has accepted these. Locked rules always hold.\n\n{items}\n"
    )


def _item(rule: RuleFile) -> str:
    """No line of a rule starts a line of the file, and it can open no comment."""
    notes = ["locked"] * rule.locked + [f"only in ./{rule.path}"] * bool(rule.path)
    text = f"({'; '.join(notes)}) {rule.text}" if notes else rule.text
    first, *rest = terminal.safe(text).replace("<!--", "&lt;!--").splitlines() or [""]
    return "".join([f"- {first}\n", *(f"  {line}\n" if line else "\n" for line in rest)])


def refreshed(before: bytes | None, rules: Iterable[RuleFile]) -> bytes:
    """A conflict that lies wholly within the block goes with the rest of it."""
    text = files.decode(before)
    span = marks.span_of(text, marks.RULES)
    if span and "".join(_MARKERS.findall(text[span[0] : span[1]])).replace("<=>", ""):
        raise ValueError("a merge's conflict runs across the edge of its block")
    return files.encode(marks.add_block(text, body(rules), marks.RULES), before)


def change(root: Path, given: Path, rules: Iterable[RuleFile]) -> files.Change:
    """A link is followed only within the repository, as from AGENTS.md to CLAUDE.md."""
    path = files.real(given)
    is_inside = path.is_relative_to(root) and not path.is_relative_to(root / FOLDER)
    if not is_inside or ".git" in (part.lower() for part in path.relative_to(root).parts):
        raise Invalid(
            f"{given} leads outside the repository, or into .git or {FOLDER}.",
            hint="Nothing was changed. Give `--agents-md` a file of the repository.",
        )
    try:
        before = files.read(path)
        return files.Change(path, before, refreshed(before, rules))
    except ValueError as error:
        raise Invalid(
            f"{given} cannot be refreshed: {error}.",
            hint="Nothing was changed. Mend it, or delete the whole block, and export again.",
        ) from None
