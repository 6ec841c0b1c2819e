"""What a speaker says about a statement, as opposed to the statement."""

import re

_PAUSE = r"\s*(?:[,:;!，：；！。]|\.(?=\s)|[—–]|-+(?=\s))+\s*"
_CORRECTING = (
    # Before a colon, "no" and "wrong" are a verdict on what follows.
    r"(?:(?:no|nope|wrong)(?!\s*:)|no no|no wait|wait,? no|not quite|my (?:mistake|bad)|i was wrong"
    r"|(?:(?:a )?(?:small|quick) )?correction|to correct (?:that|myself)|(?:scratch|strike) that"
    r"|that(?:['’]?s| is| was) (?:wrong|incorrect|not right|outdated|out of date|no longer true)"
    r"|i (?:misspoke|take that back)|change of plans?"
    r"|(?:不对|不是的?|不|错了)(?![:：])|(?:我|你|刚才|之前)*(?:说|搞|记|写)错了|(?:更正|纠正)(?:一下)?)"
)
_ASIDE = (
    r"(?:actually|sorry|oops|wait|update|note|reminder|remember|heads[ -]up|watch out|careful|fyi"
    r"|btw|ok|okay|so|also|hey|important|rule|decision|psa|注意|记住|提醒一下|另外|对了|抱歉)"
)
_OPENING = re.compile(rf"(?i)^\s*(?:(?:{_CORRECTING}|{_ASIDE}){_PAUSE}|actually |其实){{1,4}}")
_HENCEFORTH = re.compile(
    r"(?i)\b(?:from (?:now|here) on|going forward|as of (?:now|today))\b,?"
    r"|^(?:以后|今后|从现在(?:起|开始))[，,]?"
)
_ANNOUNCED = re.compile(
    rf"(?i)\s*(?:(?:{_ASIDE}{_PAUSE}|actually ){{0,2}}{_CORRECTING}{_PAUSE}"
    r"(?!(?:no|never|and no) \w+[,.]|不要)\S|(?:sorry,? )?i meant )"
)
# "Is 5, not 3" alone may only stress a fact. With "now" or "actually" it says that one changed.
_CHANGED = re.compile(
    r"(?i)\b(?:(?:is|are|['’]s) (?:now|actually) [^,;]{1,60}|[^,;]{1,60} now),"
    r" (?:not|no longer) (?!only\b|just\b|later\b|yet\b)\S"
    r"|^actually\b[^;]{1,120}, not (?!only\b|just\b)\S"
    r"|(?:现在|其实)[^，,]{1,30}[，,]\s*不再?是"
)
_READ = 600


def is_correction(text: str) -> bool:
    """Whether it says in so many words that it corrects an earlier statement."""
    text = text[:_READ].strip()
    if text.endswith(("?", "？")):
        return False
    return bool(_ANNOUNCED.match(text) or _CHANGED.search(text))


def without_announcement(text: str) -> str:
    return _HENCEFORTH.sub("", _OPENING.sub("", text)).strip() or text
