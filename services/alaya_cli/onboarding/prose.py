"""The rules in rule files and guides, and in what a README tells contributors."""

import re
from collections.abc import Iterator
from dataclasses import replace

from alaya_cli.onboarding import commands, globs, howtos, markup, sentences
from alaya_cli.onboarding.drafts import Draft, File, coded
from alaya_cli.onboarding.markup import Block
from alaya_cli.onboarding.pages import AGAINST, Page
from alaya_cli.onboarding.sentences import can_open, closed, force, is_clean, length

_LONGEST = 400  # Characters. A reviewer reads a draft at a glance.
_LONGEST_LIST = 700
_WORDS = 40  # A longer sentence in a guide is an explanation.
_STYLE = re.compile(r"(?i)\b(style|conventions?|standards|naming|commit messages?)\b")
_RULE_LIKE = re.compile(
    r"\b(rules?|conventions?|style|standards|guidelines|constraints|gotchas?|pitfalls|invariants"
    r"|boundaries|naming|important|caveats|don.ts?|do not|never|always|avoid|forbidden)\b"
    r"|规范|规则|约定",
    re.I,
)
_GIT_LESSON = re.compile(
    r"`git (clone|checkout|switch|push|pull|remote|add|fetch|config|branch|commit -[am]|merge"
    r"|reset|status)\b"
)
_RELEASING = re.compile(r"(?i)\b(releas(e|es|ing)|publishing)\b(?! notes?| builds?)")
_CONDITION = re.compile(r"(?i)(if|when|unless|before|after|for|in|on)\b")

Said = list[tuple[int, str]]


def read(file: File, kind: str) -> Iterator[Draft]:
    folder, pattern = globs.scope_of(file) if kind == "rules" else (file.folder, "")
    page = Page(file._replace(folder=folder), kind, pattern)
    for block in filter(page.covers, markup.blocks(file.name, file.text)):
        yield from _drafts(page, block)


def _drafts(page: Page, block: Block, lead: str = "", is_item: bool = False) -> Iterator[Draft]:
    if len(block.text) > 5 * _LONGEST_LIST:
        return
    if is_item and block.items and (whole := _nested(page, block, lead)):
        yield whole
        return
    said = _sentences(page, block)
    is_open = bool(block.code or block.items) and not block.text.endswith((".", "!"))
    intro = said[-1][1] if said and is_open else ""
    shown = list(howtos.shown(page, block, said[-1][1] if said else ""))
    does_without = block.code and not shown and force(intro) >= 2 and "`" in intro
    said = said[:-1] if intro and not does_without else said
    is_howto = len(said) == 1 and re.match(r"(?i)(run|to|build)\b", said[0][1])
    if is_howto and not block.items and (told := list(howtos.mentioned(page, block, said, lead))):
        yield from (*told, *shown)
        return
    rules = list(_rules(page, block, said, lead, is_item))
    yield from (*rules, *shown)
    if not block.code and not block.items:
        rest = [one for one in said if not any(one[1][1:-1] in rule.text for rule in rules)]
        yield from howtos.mentioned(page, block, rest, lead)
    if block.items:
        yield from _list(page, block, intro)
    for further in block.rest:
        yield from _drafts(page, further)


def _sentences(page: Page, block: Block) -> Said:
    """A rule file may have a rule on each line, with neither bullets nor full stops."""
    lines = block.text.split("\n")
    if page.is_rules and all(re.match(r"[A-Z][a-z]", line) for line in lines):
        return [(at, one) for at, line in enumerate(lines) for _, one in sentences.split(line)]
    return sentences.split(block.text)


def _rules(page: Page, block: Block, said: Said, lead: str, is_item: bool) -> Iterator[Draft]:
    """From each sentence that is a rule, with those after it that lean on it."""
    if page.kind == "readme" and not any(re.match("(?i)contrib|cod", h) for h in block.headings):
        return
    title = block.headings[-1] if block.headings else ""
    is_listed = page.is_rules and is_item and _RULE_LIKE.search(f"{title} {lead}")
    least = max(force(lead), bool(is_listed or block.is_warning)) if is_item or not lead else 0
    done, fewest = 0, 2 if is_listed else 3 if lead or page.is_rules else 4
    for at, (_, sentence) in enumerate(said):
        strength = max(force(sentence), 0 if at else least)
        if at < done or not strength or not _is_worth(page, block, sentence, strength, is_item):
            continue
        # In an item or a warning, what comes first is what the rest is about.
        is_one = is_item or block.is_warning
        start = 0 if is_one and at <= 2 else at if can_open(sentence) else at - 1
        taken = [one for _, one in said[max(start, 0) : at + 1]]
        if start < done or not can_open(taken[0]) or not all(map(is_clean, taken)):
            continue
        for _, after in said[at + 1 :]:
            is_apart = sentences.is_aside(after) or (not is_one and can_open(after))
            if is_apart or len(" ".join([*taken, after])) > _LONGEST or not is_clean(after):
                break
            taken.append(after)
        done, text = start + len(taken), " ".join([closed(taken[0]), *taken[1:]])
        is_stray = start and length(text) < 7 and not sentences.is_specific(text)
        if is_stray and not page.is_rules:
            continue  # Its subject is that of its paragraph.
        if length(text) < fewest or len(text) > _LONGEST or _GIT_LESSON.search(text):
            continue
        yield _rule(page, block, block.line + said[start][0], _led(lead, text), strength)
        if is_item:
            return


def _led(lead: str, text: str) -> str:
    return f"{lead}: {text}" if lead else text


def _rule(page: Page, block: Block, line: int, text: str, strength: int) -> Draft:
    kind = sentences.dimension_of(_led("".join(block.headings[-1:]), text))
    kind = "hazard" if block.is_warning else kind
    score = strength / 2 + sentences.is_specific(text) + (kind == "hazard") / 2
    return page.quoted(block, line, text, kind, score)


def _is_worth(page: Page, block: Block, sentence: str, strength: int, is_item: bool) -> bool:
    is_specific, is_craft = sentences.is_specific(sentence), sentences.is_about_craft(sentence)
    if sentences.is_platitude(sentence):
        return False
    if page.is_rules:
        return is_specific or is_craft or strength >= 2 or is_item
    if length(sentence) > _WORDS and not block.items:
        return False
    where = [page.file.name.replace("_", " "), *block.headings[1:]]
    is_styled = any(map(_STYLE.search, where)) and length(sentence) >= 6
    if block.is_warning or strength == 3:
        return is_craft or is_styled or "`" in sentence or sentences.is_ban(sentence)
    if _RELEASING.search(" ".join([page.file.name, *block.headings[-1:]])):
        return False  # It is one step of many.
    if strength == 1:
        return is_specific and sentences.is_about_craft(sentences.first_clause(sentence))
    is_listed = is_item and length(sentence) >= 6
    return (is_specific or is_listed) and (is_craft or is_styled)


def _nested(page: Page, item: Block, lead: str) -> Draft | None:
    """A rule with the items under it, which qualify it."""
    text, strength = _in_line(item), force(" ".join(item.text.split()))
    is_rule = strength >= 2 and _is_worth(page, item, text, strength, True)
    if is_rule and 0 < len(text) <= _LONGEST and can_open(text) and length(item.text) > 3:
        return _rule(page, item, item.line, _led(lead, text), strength)
    return None


def _list(page: Page, block: Block, intro: str) -> Iterator[Draft]:
    lead = re.sub(r"(?i)\b(the following|these)\b(?= \w)", "the", intro).rstrip(" :：")
    lead = re.sub(r"(?i),? (do )?(the following|as follows)$", "", lead)
    lead = lead if can_open(lead) else ""
    items = [_in_line(item) for item in block.items]
    about = " ".join([page.file.name, *block.headings[-1:], lead])
    is_steps = block.is_ordered or (not intro and "checklist" in about.lower())
    is_test = re.search(r"(?i)\b(test|verif|undo|clean|revert)", about)
    if is_steps and _RELEASING.search(about) and not is_test and len(items) > 2:
        yield _release(page, block, lead, items)
        return
    is_steps = block.is_ordered and page.is_rules and not _RULE_LIKE.search(about)
    is_steps = is_steps and bool(lead or block.headings) and all(force(one) < 3 for one in items)
    is_phrases = force(lead) and not any(force(item) > 1 for item in items)
    text = _led(lead, _numbered(items) if is_steps else "; ".join(items))
    is_worth = "`" in text or sentences.is_about_craft(text)
    if (is_steps or is_phrases) and is_worth and _fits(text, items):
        dimension = "procedure" if is_steps else sentences.dimension_of(text)
        yield page.quoted(block, block.line, text, dimension, 2)
        return
    is_needed = AGAINST.match(intro) or _CONDITION.match(intro)
    if is_needed and not lead:
        return  # Without it, an item could mean the opposite, or hold too widely.
    is_idle = length(lead) > 12 or re.search(r"(?i)\b(guidelines|rules|things|steps|do)$", lead)
    for item in block.items:
        yield from _drafts(page, item, "" if is_idle and not is_needed else lead, is_item=True)


def _release(page: Page, block: Block, lead: str, items: list[str]) -> Draft:
    """All of the steps, or else where they are: some of them would mislead."""
    text = _led(lead or "The steps of a release", _numbered(items))
    if _fits(text, items) and _RELEASING.search(" ".join([*block.headings[-1:], lead])):
        return replace(page.quoted(block, block.line, text, "procedure", 3), topic="releasing")
    text = f"To make a release, follow the steps in `{page.file.path}`, in their order."
    return page.file.states("releasing", text, block.line, "procedure", 6)


def _numbered(items: list[str]) -> str:
    return "; ".join(f"({at}) {one}" for at, one in enumerate(items, 1))


def _fits(text: str, items: list[str]) -> bool:
    return len(text) <= _LONGEST_LIST and all(items) and is_clean(text)


def _in_line(item: Block) -> str:
    """An item with what it introduces, or nothing if that cannot be put in a line."""
    text = " ".join(item.text.split()).rstrip(".;,:")
    if item.code:
        lines = [one.text for one in commands.lines_of(item.code, item.language)]
        return f"{text}: {coded(lines, 'then')}" if 0 < len(lines) <= 3 else ""
    inner = [_in_line(one) for one in item.items]
    return f"{text}: {'; '.join(inner)}" * all(inner) if inner else text
