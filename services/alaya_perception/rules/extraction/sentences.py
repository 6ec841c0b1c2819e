"""Cuts a turn's prose into sentences, and takes the questions and passing orders out of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from alaya_perception.rules.extraction import plain
from alaya_perception.rules.extraction.cues import choices
from alaya_perception.rules.extraction.grammar import PLURAL, TASKS
from alaya_perception.rules.extraction.patterns import lazy

_END = lazy(
    r"(?<=[.!?] )(?<!e\.g\. )(?<!i\.e\. )(?<!vs\. )(?<!\.\.\. )(?<![:;] \d\. )|(?<=[。！？])"
)
_ITEM = lazy(r"(?:[-*•]|(\d{1,2})[.)])\s+|(\d{1,2})、")
CLAUSE = lazy(
    r"([,;:] |[，；：]|,(?=[\u4e00-\u9fff])| [-–—]{1,2} |—"
    r"| (?=anyways? |(?:so |and |but )?(?:can|could) (?:you|u) (?!not)))"
)

# What follows is material to work on, whatever it says.
_HANDS_OVER = lazy(
    choices(r"""
        \b(?:translate|proofread|reword|rephrase|rewrite|summari[sz]e|paraphrase|polish|grammar)\b
        \b(?:says?|reads?|wrote|prints?|printed|shows|pasted?|pasting|saying|example|output)\b
        \b(?:add|put|write|insert|append|review|fix|check|shorten|format|got|get) th(?:is|ese)\b
        \b(?:write|draft) (?:\w+ ){0,2}(?:notes|copy|email|message|post|announcement)\b
        \b(?:turn|make|convert) (?:this|it|that) (?:in)?to\b
        \b(?:write|draft|generate) (?:me )?an?\b|\b(?:email|message|text|ticket|snippet) from\b
        \bhere(?:'s|s| is| are) (?!(?:the|a|our|my|one) (?:rule|thing|deal|convention|gotcha)|how)
        翻译|翻成|译成|润色|改写|总结一下|写着|原话|原文|这[段句]|写[一个条段]|报错|输出|文案
    """)
    + r"[^:：.。\n]{0,60}$",
    re.IGNORECASE,
)
_COLON = lazy(r":(?=\s|$)|：")

_FILLER = "(?:(?:ok|okay|so|and|but|also|oh|hey|wait|hmm|well|btw|anyways?|now|then|please|just) )*"
_ASKS = lazy(
    f" ¶ , {_FILLER}"
    + choices("""
        (?:where|when|how) (?:is|are|do|does|did|was|would|should|can|will|about|come|s)|why
        any (?:idea|ideas|thoughts|chance|reason)|thoughts|wdyt|right ,|correct ,|remind me
        (?:can|could|would|should|shall|will|has|was|were) (?:i|you|we|it|there|this|that|the|an?)
        (?:is|are) (?:not )?(?:you|we|it|they|there|this|that)|(?:do|have) (?:i|you|we|they)
        how (?:many(?! times)|much|long|often)|what (?!we|i |you)[a-z]+|who (?!is|are)[a-z]+
        tell me (?:if|whether)
    """)
    + " "
)
# These open a question only at the start: later they go on with the sentence's subject.
_OPENS_QUESTION = lazy(
    f" ¶ , {_FILLER}(?:is|are|does|did|can|should|would|which|who|how(?! we| many| to)"
    f"|do (?:our |the |all )?{PLURAL} (?:have|need|get|go|run|use|live|still|always)) "
)
_ASKS_CHINESE = lazy(
    "[吗呢么],|是不是|要不要|能不能|有没有|会不会|可不可以|行不行|对不对|该不该|为什么|为啥|[对是]吧|咋"
    "|^¶,(?![^,]*(?:不管|无论|不论))[^,]*[^还]是[^,]+还是(?![^,]*都)"
    "|(?<!不管)(?<!无论)(?<!没)(?:怎么|什么|哪(?!怕)|啥|如何|多少(?![遍次]))(?![^,]*[都也])"
)
_REQUEST = lazy("(?:can|could|would) you|帮|能不能|anyway")
_EXASPERATED = lazy("how many times|多少[遍次]", re.IGNORECASE)
# "Can you stop doing that?" has the form of a question only for politeness.
_POLITE_RULE = lazy(
    r"(?:(?:can|could|would) (?:you|u) (?:please |pls )?)"
    r"(?=always |never |stop \w+ing |from now on)",
    re.IGNORECASE,
)

_ORDER = lazy(f" ¶ , {_FILLER}(?:{TASKS}|let me|i (?:am(?! (?:not )?an? )|will)) ")
_GENERAL = lazy(
    " (?:always|never|every|each|whenever|before|after|when|any|all|from now|going forward|future"
    "|generally|is|are) |以后|每次|一律|都|统一"
)
_POINTS = lazy(
    " (?:this|these|that one|now|here|anyways?|i will|i am|let me) |¶ , [a-z]+ (?:it|that) ,"
)
_ORDER_CHINESE = lazy(
    "帮我|帮忙|麻烦|¶,(?:你|先|再|顺便)?把[这那它]|你[先看改]|你顺[手便]|你刚|¶,继续|¶,我[去先来]"
)
_SETS_SCENE = lazy(" ¶ , (?:if|when|whenever|before|after|to|for) ")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    heading: str = ""  # The line that introduces the list which it is an item of.


def split(prose: str) -> Iterator[Sentence]:
    """Numbered steps stay in one sentence with their heading, because one step alone is no use."""
    heading = ""
    for line in _with_steps_joined(_before_handover(prose)):
        if item := _ITEM.match(line):
            line = line[item.end() :]
        else:
            heading = line if line.endswith((":", "：")) else ""
            if heading:
                line = "".join(_END.split(line)[:-1])
        for part in _END.split(line):
            if len(part := part.strip()) > 1:
                yield Sentence(part, heading if item else "")


def _before_handover(prose: str) -> str:
    for colon in _COLON.finditer(prose):
        start = max(0, colon.start() - 80)
        if handover := _HANDS_OVER.search(prose, start, colon.start()):
            own = prose[: handover.start()]
            return own[: max(own.rfind(end) for end in (". ", "\n", "。")) + 1]
    return prose


def _with_steps_joined(prose: str) -> list[str]:
    lines: list[str] = []
    in_steps = False
    for line in filter(None, map(str.strip, prose.splitlines())):
        item = _ITEM.match(line)
        if item and item.lastindex and lines and (in_steps or _heads_steps(lines[-1])):
            lines[-1] = lines[-1].rstrip(".。") + ("; " if in_steps else " ") + line[item.end() :]
            in_steps = True
        else:
            lines.append(line)
            in_steps = False
    return lines


def _heads_steps(line: str) -> bool:
    return line.endswith((":", "：")) and not re.search(
        "(?i)rules|conventions|things|notes|规", line
    )


def asserted(sentence: str) -> str:
    """The clauses that are left when questions and passing orders are taken out."""
    if polite := _POLITE_RULE.match(sentence):
        sentence = sentence[polite.end() :].rstrip("?")
    parts = CLAUSE.split(sentence)
    spell = plain.chinese if plain.is_chinese(sentence) else plain.english
    clauses = [spell(clause) for clause in parts[::2]]
    end = next((i for i, clause in enumerate(clauses) if _asks(clause)), len(clauses))
    if _is_question(sentence, clauses, end):
        return ""
    start = 0
    while start < end - 1 and _is_passing(clauses[start]):
        start += 1
    if not _SETS_SCENE.match(clauses[start]):
        orders = (i for i in range(start + 1, end) if _is_passing(clauses[i]))
        end = next(orders, end)
    return "".join(parts[2 * start : 2 * end - 1]) if end else ""


def _asks(clause: str) -> bool:
    return bool(_ASKS.match(clause) if clause[0] == " " else _ASKS_CHINESE.search(clause))


def _is_question(sentence: str, clauses: list[str], asks: int) -> bool:
    """A tag ("..., right?") questions all before it. A request ("..., can you look?") does not."""
    if _EXASPERATED.search(sentence):
        return False
    if _OPENS_QUESTION.match(clauses[0]):
        return True
    if asks == len(clauses):
        return sentence.endswith(("?", "？"))
    return not _REQUEST.search(clauses[asks])


def _is_order(clause: str) -> bool:
    order = _ORDER.match(clause) if clause[0] == " " else _ORDER_CHINESE.search(clause)
    return bool(order) and not _GENERAL.search(clause)


def _is_passing(clause: str) -> bool:
    return _is_order(clause) and (clause[0] != " " or bool(_POINTS.search(clause)))
