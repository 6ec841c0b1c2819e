"""The rules in rule files and guides, and in what a README tells contributors."""

import re
from collections.abc import Iterator
from dataclasses import replace

from alaya_cli.onboarding import commands, globs, howtos, layout, markup, sentences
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
    r"|boundaries|naming|caveats|don.ts?|do not|never|always|avoid|forbidden)\b"
    r"|规范|规则|约定",
    re.I,
)
_GIT_LESSON = re.compile(
    r"`git (clone|checkout|switch|push|pull|remote|add|fetch|config|branch|commit -[am]|merge"
    r"|reset|status)\b"
)
_RELEASING = re.compile(r"(?i)\b(releas(e|es|ing)|publishing)\b(?! notes?| builds?)")
_CONDITION = re.compile(r"(?i)(if|when|unless|before|after|for|in|on)\b")
# Any change is such an occasion, so it limits nothing.
_OCCASION = re.compile(r"(?i)\b(sure to|(wish|want|like|ready) to .*|with pull requests)$")
_IDLE_LEAD = re.compile(r"(?i)\b(guidelines|rules|conventions|things|steps|do|speaking|general)$")
_DAILY = ("test", "lint", "format", "types", "generate")

Said = list[tuple[int, str]]


def read(file: File, kind: str) -> Iterator[Draft]:
    folder, pattern = globs.scope_of(file) if kind == "rules" else (file.folder, "")
    page = Page(file._replace(folder=folder), kind, pattern)
    for block in filter(page.covers, markup.blocks(file.name, file.text)):
        yield from _drafts(page, block)


def _drafts(page: Page, block: Block, lead: str = "", is_item: bool = False) -> Iterator[Draft]:
    if len(block.text) > 5 * _LONGEST_LIST:
        return
    if page.is_rules and not is_item and (whole := layout.read(page, block)):
        yield whole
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
    is_wrapped = re.search(r"(,|\b(an?|the|of|on|in|to|for|and|or|with|by))\n", block.text)
    if page.is_rules and not is_wrapped and all(re.match(r"[A-Z][a-z]+ ", one) for one in lines):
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
        is_one = is_item or block.is_warning or (page.is_rules and _is_one_rule(block, said))
        start = 0 if is_one and at <= 2 else at if can_open(sentence) else at - 1
        taken = [one for _, one in said[max(start, 0) : at + 1]]
        if start < done or not can_open(taken[0]) or not all(map(is_clean, taken)):
            continue
        for _, after in said[at + 1 :]:
            is_apart = sentences.is_aside(after) or (not is_one and can_open(after))
            is_filler = not (page.is_rules or force(after) or sentences.is_specific(after))
            is_apart = is_apart or (is_filler and not block.is_warning)
            if is_apart or len(" ".join([*taken, after])) > _LONGEST or not is_clean(after):
                break
            taken.append(after)
        done, text = start + len(taken), " ".join([closed(taken[0]), *taken[1:]])
        if start and not (sentences.is_specific(taken[0]) or (page.is_rules and strength == 3)):
            continue  # Its subject is that of its paragraph.
        if start and strength == 1 and not page.is_rules:
            continue  # A remark in the middle of an explanation.
        if length(text) < fewest or len(text) > _LONGEST or _GIT_LESSON.search(text):
            continue
        yield _rule(page, block, block.line + said[start][0], _led(lead, text), strength)
        if is_one:
            return


def _is_one_rule(block: Block, said: Said) -> bool:
    """A paragraph that opens with a name for what it says."""
    is_named = re.match(r"[^.`]{3,50} [—–] ", block.text) or length(said[0][1]) <= 6
    return bool(is_named) and said[0][1].endswith(".") and can_open(said[0][1])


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
        is_entry = not force(sentence) and re.match(r"`[^`]*[./][^`]*` ?[-–—:] |\w+ - ", sentence)
        # A command is for `howtos`, which knows the project's own use from work on it.
        is_entry = is_entry or re.match(r"[^`:]{3,60}: `[\w-]+ [a-z][^`]*`( \(.*\))?\.?$", sentence)
        is_own = is_specific or strength == 3 or sentences.is_policy(sentence)
        is_own = is_own or (strength == 2 and length(sentence) > 10)
        title = "".join(block.headings[1:][-1:])
        return not is_entry and (is_own or (is_item and (not title or _is_of_rules(title))))
    if length(sentence) > _WORDS and not block.items:
        return False
    where = [page.file.name.replace("_", " "), *block.headings[1:]]
    is_styled = any(map(_STYLE.search, where)) and length(sentence) >= 6
    is_own = is_specific or is_styled or sentences.is_policy(sentence)
    if block.is_warning or strength == 3:
        is_work = is_craft or is_styled or "`" in sentence or sentences.is_ban(sentence)
        return is_work and (is_own or block.is_warning)
    if _RELEASING.search(" ".join([page.file.name, *block.headings[-1:]])):
        return False  # It is one step of many.
    if strength == 1:
        is_named = "`" in sentence or sentences.is_policy(sentence)
        return is_named and sentences.is_about_craft(sentences.first_clause(sentence))
    is_listed = is_item and length(sentence) >= 6
    return is_own and (is_specific or is_listed) and (is_craft or is_styled)


def _is_of_rules(title: str) -> bool:
    return bool(_RULE_LIKE.search(title) or _STYLE.search(title))


def _nested(page: Page, item: Block, lead: str) -> Draft | None:
    """A rule with the items under it, which qualify it."""
    text, strength = _in_line(item), force(" ".join(item.text.split()))
    is_rule = strength >= 2 and _is_worth(page, item, text, strength, True)
    if (
        is_rule
        and 0 < len(_led(lead, text)) <= _LONGEST - 150 * (not page.is_rules)
        and can_open(text)
        and length(item.text) > 3
    ):
        return _rule(page, item, item.line, _led(lead, text), strength)
    return None


def _list(page: Page, block: Block, intro: str) -> Iterator[Draft]:
    lead = re.sub(r"(?i)(?<= )(the following|these)\b(?= \w+s\b)", "the", intro).rstrip(" :：")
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
    name = lead or "".join(block.headings[-1:])
    text = _led(name, _numbered(items)) if is_steps else _led(lead, "; ".join(items))
    is_worth = "`" in text or sentences.is_policy(text)
    is_worth &= page.is_rules or len(text) <= _LONGEST  # A guide's long list is to be read there.
    if (is_steps or is_phrases) and is_worth and _fits(text, items):
        dimension = "procedure" if is_steps else sentences.dimension_of(text)
        yield page.quoted(block, block.line, text, dimension, 2)
        return
    is_needed = AGAINST.match(intro) or _CONDITION.match(intro)
    if is_needed and not lead:
        return  # Without it, an item could mean the opposite, or hold too widely.
    is_idle = length(lead) > 8 or _IDLE_LEAD.search(lead)
    if is_idle and _CONDITION.match(lead) and not AGAINST.match(lead):
        lead = re.sub(r", (run|use|do|follow|make|ensure|check|please|you)\b.*", "", lead)
    if (is_idle and not is_needed) or _OCCASION.search(lead):
        lead = ""
    is_account = lead and not is_needed and not force(lead) and length(lead) > 2
    if is_account and lead.endswith(" to"):
        return  # Its items read as orders, and say what something else does.
    lead = "" if is_account and not page.is_rules and not lead.startswith("To ") else lead
    is_walk = block.is_ordered and not _RULE_LIKE.search(" ".join([*block.headings, intro]))
    for item in block.items:
        if is_account and force(item.text) < 3 and not sentences.is_specific(item.text):
            continue  # It describes what the lead-in names.
        has_label = not is_needed and re.match(r"[\w -]{3,30}: ", item.text)
        for draft in _drafts(page, item, "" if has_label else lead, is_item=True):
            # A step means little without the others, unless it is a command or a rule.
            is_firm = draft.dimension in ("constraint", "hazard") or sentences.is_policy(item.text)
            if not is_walk or is_firm or draft.topic.partition(",")[0] in _DAILY:
                yield draft


def _release(page: Page, block: Block, lead: str, items: list[str]) -> Draft:
    """All of the steps, or else where they are: some of them would mislead."""
    is_named = _CONDITION.match(lead) or length(lead) > 8
    text = _led(lead if is_named else "The steps of a release", _numbered(items))
    if (
        _fits(text, items)
        and "`" in text
        and _RELEASING.search(" ".join([*block.headings[-1:], lead]))
    ):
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
