"""Decides which stretches of a turn are statements that will last."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from alaya_perception.rules.extraction import rewriting, sentences, topics, weighing
from alaya_perception.rules.extraction.patterns import lazy
from alaya_perception.rules.extraction.weighing import THRESHOLD, Evidence

MAX_CHARS = 500
_MAX_SENTENCES = 40  # More than anybody types; half are taken from each end.
# Beside a question or an order, a plain sentence mostly describes the trouble at hand.
_BESIDE_TASK = 1.5
_BESIDE_TROUBLE = 3.0  # And beside a call to investigate, it nearly always does.
_SLIGHT = 2.0  # One weak sign of the moment.
_UNCLEAR_TOPIC = 2.0  # Friends say "always" and "we decided" too.
_STRONG = 2.5  # A cue that says outright that this lasts, whatever stands beside it.
_AFTERTHOUGHT_CHARS = 45  # "Only for today." or "Not sure, though." colours the sentence before.
_MARGIN = 1.0  # Asked of a part of a sentence, which has lost some of its context.
_ONE_THING = lazy(r"(?i)\w+ (?:me )?an? |.{0,4}个")
_BUILDS = lazy(
    r"(?i)(?:add|write|create|implement|build|make) (?!sure)|(?:i|we) (?:need|want) an? "
    r"|(?:帮我)?(?:写|加|做|实现)一?个"
)
_INVESTIGATES = lazy(
    r"(?i)\b(?:find out|figure out|dig in(?:to)?|look into|investigate|(?:have|take) a look"
    r"|(?:please|pls) fix|fix (?:it|that|this|please|pls)|any ideas?|what'?s (?:wrong|going on)"
    r"|(?:can|could) (?:you|u) (?:look|debug)|why\W*$)|查一?下|排查一?下|看[看下]|怎么回事|修一?下"
)
_TURNS = lazy(
    r": |：|; | [-–—] |, (?=but |so |oh |also |(?:and )?(?:from now|always|never|remember))|，"
)


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    whole: str  # With the chatter around it.
    corrects: bool
    evidence: Evidence


def find(said: list[sentences.Sentence], *, assistant: bool) -> Iterator[Statement]:
    if not said:
        return
    if len(said) > _MAX_SENTENCES:
        said = said[: _MAX_SENTENCES // 2] + said[-_MAX_SENTENCES // 2 :]
    topic = topics.of_turn([one.text for one in said])
    if topic == "small talk":
        return
    read, busy = _read(said, assistant)
    taken = 0  # The sentences before this one are part of a statement already.
    for i, one in enumerate(read):
        if i < taken or one is None or rewriting.leans(one.text):
            continue
        if _is_withdrawn(said[i + 1 : i + 2]) or _specifies(one, read[:i]):
            continue
        best, count = _with_reasons(_tail(one, assistant) or one, read[i + 1 : i + 3], assistant)
        if best.evidence.score < THRESHOLD:
            continue
        troubled = any(_INVESTIGATES.search(one.text) for one in said)
        bar = _bar(best.evidence, busy=busy, troubled=troubled)
        bar += _UNCLEAR_TOPIC * (topic == "unclear")
        if best.evidence.score >= bar and (topic == "work" or topics.is_of_work(best.text)):
            taken = i + 1 + count
            yield from (not count and _parts(best, assistant)) or [best]


def _bar(evidence: Evidence, *, busy: bool, troubled: bool) -> float:
    """The less a statement says outright that it lasts, the more its company counts against it."""
    is_weak = evidence.strongest < _STRONG
    bar = THRESHOLD + _BESIDE_TASK * (busy and is_weak)
    return bar if evidence.is_marked else bar + _BESIDE_TROUBLE * troubled


def _read(said: list[sentences.Sentence], assistant: bool) -> tuple[list[Statement | None], bool]:
    """Each sentence's statement, and whether the turn is busy with a task as well."""
    read: list[Statement | None] = []
    busy, lead = False, ""
    for sentence in said:
        text = sentences.asserted(sentence.text) if len(sentence.text) <= MAX_CHARS else ""
        headed = f"{sentence.heading} {text}".lstrip()
        one = _statement(headed, lead, assistant) if text else None
        # A sentence that is all chatter ("No, that is wrong.") introduces the next.
        lead = f"{text} " if text and not one else ""
        busy |= len(text) < len(sentence.text) or bool(one and one.evidence.against > _SLIGHT + 1)
        read.append(one)
    return read, busy


def _statement(text: str, lead: str, assistant: bool) -> Statement | None:
    body, corrects = rewriting.trim(text)
    if len(body) < 2:
        return None
    corrects |= bool(lead) and rewriting.trim(lead)[1]
    whole = f"{lead} {text}" if lead else text
    return Statement(body, whole, corrects, weighing.weigh(body, whole, assistant=assistant))


def _specifies(one: Statement, earlier: list[Statement | None]) -> bool:
    """After "Write a parser.", "It must..." describes that parser, unless it says it is general."""
    if one.evidence.is_general:
        return False
    if _BUILDS.match(one.text) and _ONE_THING.match(one.text):
        return True  # The order and its specification share a sentence.
    ordered = any(other and _BUILDS.match(other.text) for other in earlier)
    return ordered and not one.evidence.has("commanded always")


def _is_withdrawn(following: list[sentences.Sentence]) -> bool:
    return any(
        len(one.text) <= _AFTERTHOUGHT_CHARS and weighing.is_afterthought(one.text)
        for one in following
    )


def _with_reasons(
    one: Statement, following: list[Statement | None], assistant: bool
) -> tuple[Statement, int]:
    """Takes in the next sentences while they go on with this one, and says how many it took."""
    count = 0
    for other in following:
        if other is None or not _goes_on(one, other):
            break
        text = rewriting.join(one.text, other.text)
        whole = one.whole.replace(one.text, text, 1)
        evidence = weighing.weigh(text, whole, assistant=assistant)
        if len(text) > MAX_CHARS or evidence.score < min(one.evidence.score, THRESHOLD):
            break
        one, count = Statement(text, whole, one.corrects, evidence), count + 1
    return one, count


def _goes_on(one: Statement, other: Statement) -> bool:
    first, second = one.evidence, other.evidence
    if max(first.against, second.against) > _SLIGHT:
        return False
    if rewriting.leans(other.text):
        return True
    if other.text != other.whole:  # "Also, ..." starts something new.
        return False
    if second.against:
        return second.has("it") and second.is_marked  # Its "it" is in the sentence before.
    if first.against and first.score < THRESHOLD:
        return False
    if second.score >= THRESHOLD:
        # What only describes is the first one's reason or detail, and says little without it.
        is_detail = second.has("incident") or not (second.is_marked or second.has("prohibition"))
        return is_detail and (first.score >= THRESHOLD or topics.is_of_work(one.text))
    return second.score > 0 or second.strongest >= _STRONG or topics.is_of_work(other.text)


def _parts(one: Statement, assistant: bool) -> list[Statement]:
    """Two statements, if each half is one on its own. Steps and explanations are never split."""
    if one.evidence.dimension in ("procedure", "hazard"):
        return []
    parts = [
        replace(one, text=half, evidence=weighing.weigh(half, half, assistant=assistant))
        for half in rewriting.halves(one.text)
    ]
    alike = len({part.evidence.is_marked for part in parts}) == 1  # If not, one is the reason.
    return parts if alike and all(part.evidence.score >= THRESHOLD for part in parts) else []


def _tail(one: Statement, assistant: bool) -> Statement | None:
    """A sentence may begin with the day's news and turn to a rule."""
    evidence = one.evidence
    if _BUILDS.match(one.text) and not (evidence.is_general or evidence.has("commanded always")):
        return None
    if assistant or not evidence.against or evidence.strongest < _STRONG:
        return None
    if rewriting.is_conditional(one.text) or weighing.is_framed(one.whole):
        return None
    for turn in list(_TURNS.finditer(one.text))[:3]:
        tail = _statement(one.text[turn.end() :], "", assistant)
        if not tail or rewriting.leans(tail.text) or tail.evidence.against >= evidence.against:
            continue
        if tail.evidence.score >= max(THRESHOLD + _MARGIN, evidence.score):
            return replace(tail, corrects=one.corrects or tail.corrects)
    return None
