"""Gives a bare correction ("no, it is 5") the subject of the statement that it corrects."""

import re

from alaya_perception.rules.extraction import plain, rewriting, sentences
from alaya_perception.rules.extraction.grammar import ARRANGES
from alaya_perception.rules.extraction.patterns import lazy

_NUMBER = r"\d+(?:[.:,]\d+)*"
_BARE = lazy(
    rf"""(?ix)(?:(?:it|that|they)(?:['’]?s|['’]?re|\ is|\ are|\ should\ be)\ (?:actually\ )?
    |(?:应该|其实)?是\s*
    |(?={_NUMBER}\ ?[^\W\d]{{0,8}}(?:[.!。,，]|\ not\ |$)))
    (?P<value>.{{1,120}}?)
    (?:(?:,?\ not\ |[，,]\s*不是\s*)(?P<old>.{{1,40}}?))?(?:\ now)?[.!。！]?$"""
)
_WITH_VERB = lazy(rf"(?i)(?:it|they) (?P<predicate>{ARRANGES}(?:e?s)? .{{1,120}}?)[.!]?$")
_CLAIM = lazy(
    rf"""(?ix)(?P<subject>[^,:;，：]{{2,70}}?)
    (?:\ (?P<copula>is|are)\ |\ (?:{ARRANGES}e?s|live|use|run)[ ]
    |(?P<chinese>[是为])\s*)(?P<value>.+)"""
)
_ASKED = lazy(r"(?i)^(?P<verb>is|are) the (?P<subject>[^?]{2,60}?) (?P<value>\S+)\?$")
# What is being worked on, and who is talking, are no subjects for a memory.
_PASSING = lazy(
    r"(?i)\b(?:i|you|we|there|here|what|error|problem|bug|issue|cause|failure|failing|culprit|result"
    r"|answer|line|next|typo)\b|我|你|问题|原因|报错|结果"
)
_NO_VALUE = lazy(
    r"(?i)(?:not|still|fine|ok|okay|wrong|right|good|all|just|my|me|because|too"
    r"|\w+ing|the other)\b|我|你"
)


def restate(correction: str, before: str) -> str | None:
    """None unless exactly one statement in the turn before can be the one that is meant."""
    bare, with_verb = _BARE.match(correction), _WITH_VERB.match(correction)
    claims = _claims(before)
    if with_verb:
        return f"{claims[0]['subject']} {with_verb['predicate']}." if len(claims) == 1 else None
    if not bare or _NO_VALUE.match(value := bare["value"]):
        return None
    if bare["old"]:
        claims = [claim for claim in claims if bare["old"].lower() in claim["value"].lower()]
    elif value[0].isdigit():
        claims = [claim for claim in claims if re.search(_NUMBER, claim["value"])]
    return _with_value(claims[0], value) if len(claims) == 1 else None


def _claims(before: str) -> list[re.Match[str]]:
    said = (rewriting.trim(sentence.text)[0] for sentence in sentences.split(before))
    stated = (_ASKED.sub(_as_statement, one) for one in said if len(one) < 200)
    claims = (_CLAIM.match(one) for one in stated if not one.endswith(("?", "？")))
    return [
        claim
        for claim in claims
        if claim and not _PASSING.search(claim["subject"]) and not rewriting.leans(claim[0])
    ]


def _as_statement(asked: re.Match[str]) -> str:
    return f"The {asked['subject']} {asked['verb'].lower()} {asked['value']}"


def _with_value(claim: re.Match[str], value: str) -> str | None:
    stop = "。" if plain.is_chinese(claim[0]) else "."
    head, old = claim.string[: claim.start("value")], claim["value"].rstrip(".。!")
    if re.fullmatch(_NUMBER, value) and (numbers := re.findall(_NUMBER, old)):
        # Only the number changes, so its unit is kept. Of two numbers, either could be meant.
        first_clause = re.split(", |，", old)[0]
        if len(numbers) > 1 or numbers[0] not in first_clause:
            return None
        return head + first_clause.replace(numbers[0], value) + stop
    if claim["copula"] or claim["chinese"]:
        return head + value + stop
    has_preposition = re.compile("(?:in|on|at|under|to|from) ").match
    if (preposition := has_preposition(old)) and not has_preposition(value):
        head += preposition[0]
    return head + value + stop
