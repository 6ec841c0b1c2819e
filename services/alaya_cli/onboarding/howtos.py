"""The commands that a page shows or mentions, each with what it is for."""

import re
from collections.abc import Iterator
from dataclasses import replace

from alaya_cli.onboarding import commands
from alaya_cli.onboarding.commands import Command
from alaya_cli.onboarding.drafts import Draft, coded
from alaya_cli.onboarding.markup import Block
from alaya_cli.onboarding.pages import Page
from alaya_cli.onboarding.sentences import can_open, force, is_clean, length

_SCORES = {"test": 3.6, "lint": 3, "build": 3, "format": 3, "setup": 3, "types": 3, "": 1}
_CONFIGURES = re.compile(r"\./(configure|autogen|bootstrap)|autoreconf|cmake|meson")
_MANNER = re.compile(
    r"(?i)(using|with|or|via|by|includes|same) [^,]*$"
)  # How, with no word of what.
_MANIFESTS = ("package.json", "Makefile", "Cargo.toml", "pyproject.toml", "go.mod")


def shown(page: Page, block: Block, intro: str) -> Iterator[Draft]:
    """From a block of code. `intro` is the sentence before it."""
    lines = list(commands.lines_of(block.code, block.language))
    ours = [one for one in lines if commands.is_for_developers(one.text)]
    ours = [_placed(page, one, lines) for one in ours if is_clean(f"`{one.text}`")]
    if 1 < len(ours) <= 6 and any(_CONFIGURES.match(one.text) for one in ours):
        steps = [
            one.text for one in lines if one in ours or re.match("mkdir|cd |git sub", one.text)
        ]
        text = f"To build from source, run {coded(steps, 'then')}"
        if "path/to" not in text and "${" not in text:
            yield replace(_draft(page, block, block.code_line, text, steps), topic="build")
        return
    if ours and _is_missing(page, ours[0].text):
        return
    is_whole = 0 < len(ours) == len(lines) <= 3 and not any(one.comment for one in ours[1:])
    if is_whole and (purpose := _purpose(page, intro, ours[-1].text)):
        found = [one.text for one in ours]
        # After “pass:”, masking would take the command for a password.
        text = f"{purpose}{', with' if purpose.endswith('pass') else ':'} {coded(found, 'then')}"
        yield _draft(page, block, block.code_line + ours[0].offset, text, found)
        return
    for one in ours:
        line, is_known = block.code_line + one.offset, commands.purpose_of(one.text)
        is_said = re.match(r"[^\W\d_][^=]{5,120}$", one.comment) and length(one.comment) >= 2
        is_said = is_said and not _MANNER.match(one.comment)
        if is_said and can_open(one.comment) and (page.is_rules or is_known):
            yield _draft(page, block, line, f"{one.comment.rstrip('.:')}: `{one.text}`", [one.text])
        else:
            yield from _bare(page, line, one.text)


def mentioned(page: Page, block: Block, said: list[tuple[int, str]], lead: str) -> Iterator[Draft]:
    """A command in a sentence, or beside a few words on what it does."""
    for offset, sentence in said:
        spans = re.findall(r"`([^`]+)`", sentence)
        ours = [one for one in spans if commands.is_for_developers(one)]
        if (
            not ours
            or not (page.is_rules or commands.purpose_of(ours[0]))
            or not can_open(sentence)
        ):
            continue
        if all(map(commands.is_obvious, ours)):
            continue
        is_bare = not lead and re.fullmatch(r"(\w+: )?`[^`]+`\.?", sentence)
        if is_bare and (bare := list(_bare(page, block.line + offset, ours[0]))):
            yield from bare
            continue
        is_labelled = re.match(r"[^`]{3,60}: `|`[^`]+` ?[-–—:(] ?\w", sentence)
        is_told = re.search(r"(?i)\b(run|running|use|using|with|via) `", sentence)
        is_brief = len(sentence) <= 200 and length(lead) <= 6
        if (is_labelled or (is_told and " " in ours[0])) and is_brief and length(sentence) > 2:
            text = f"{lead}: {sentence}" if lead else sentence
            yield _draft(page, block, block.line + offset, text, ours)


def _is_missing(page: Page, command: str) -> bool:
    """A script that is not here is another project's, or the page is out of date."""
    script = re.match(r"(?:\./|(?=scripts?/))(?!configure|gradlew|mvnw|vendor/)(\S+)", command)
    return bool(script and not any(one.endswith(script[1]) for one in page.file.paths))


def _placed(page: Page, command: Command, lines: list[Command]) -> Command:
    """With the `cd` before it, unless that only enters the clone."""
    moves = (re.fullmatch(r"cd ([\w./-]+)", one.text) for one in lines if one < command)
    folder = [one[1].strip("./") for one in moves if one][-1:]
    names = (*_MANIFESTS, *command.text.split())
    is_there = folder and any(f"{folder[0]}/{name}" in page.file.paths for name in names)
    if is_there or (page.is_rules and "/" in "".join(folder)):
        return command._replace(text=f"cd {folder[0]} && {command.text}")
    return command


def _purpose(page: Page, intro: str, command: str) -> str:
    """The sentence before a command, if it says what that is for."""
    is_told = intro.endswith(":") or force(intro) > 1 or intro.startswith("To ")
    intro = re.sub(r"(?i)(the )?(following|this|these)( commands?)?(?=\W*$)", "", intro)
    intro = re.sub(r"(?i)^(lastly|finally|first|then|next|now|also),? ", "", intro)
    intro = re.sub(r"(?i),? (like( so| this)?|as follows)\W*$", "", intro).rstrip(" :.")
    says_why = commands.names_purpose(intro.lower()) or intro.startswith(("To ", "For "))
    is_wanted = bool(says_why and commands.purpose_of(command)) or page.is_rules or force(intro) > 1
    is_wanted = is_wanted and not _MANNER.match(intro)
    is_whole = 3 <= length(intro) <= 25 and can_open(intro) and f"`{command}`" not in intro
    return intro if is_told and is_wanted and is_whole else ""


def _bare(page: Page, line: int, command: str) -> Iterator[Draft]:
    """Nothing says what it is for, so it has to be plain from its name."""
    if commands.is_usual(command) and commands.purpose_of(command) not in ("release", "run"):
        for draft in commands.draft(page.file, line, command, bonus=1 + page.is_rules):
            yield replace(draft, is_scoped=page.is_rules)


def _draft(page: Page, block: Block, line: int, text: str, found: list[str]) -> Draft:
    purpose = commands.purpose_of(found[-1])
    is_usual = any(commands.is_usual(one) for one in found if commands.purpose_of(one) == purpose)
    score = _SCORES.get(purpose, 2) + (not page.is_rules) - (not is_usual) - len(found[-1]) / 100
    draft = page.quoted(block, line, text, "procedure", score)
    topic = purpose if is_usual or not purpose else f"{purpose}, another way"
    return replace(draft, commands=tuple(map(commands.plain, found)), topic=topic)
