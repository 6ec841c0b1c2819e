"""Makes a statement stand on its own, by cutting and joining only: the words stay the speaker's."""

import re

from alaya_perception.rules.extraction import plain, topics
from alaya_perception.rules.extraction.cues import choices
from alaya_perception.rules.extraction.grammar import LASTING_THINGS
from alaya_perception.rules.extraction.patterns import lazy
from alaya_perception.rules.extraction.quoting import CODE

_CORRECTION = choices(r"""
    (?:no+(?: no+)*|nope|nah|wrong|not quite
        incorrect)(?=[,.:!]| -| (?:it|that|they|we|the|sorry)(?:'?s
        '?re)?\b)
    (?:that|this)(?:'s|s| is| was) (?:wrong|not right|not true|incorrect|outdated|out of date|stale)
    (?:small |quick |one )?correction(?=[,:.]| -)|actually
    i (?:was wrong|misspoke|got that wrong)(?: earlier| before)?
    (?:scratch|forget|ignore|disregard) (?:that(?=[,.:])|(?:what i|my earlier|my last)[^,.:]{0,50})
    i (?:said|told you) [^,.:]{1,40}(?:earlier|before|yesterday)|change of plans?|my (?:bad|mistake)
    you(?:'ve|ve| have)? (?:got (?:it|that) (?:wrong|backwards)|misunderstood)|we changed our minds?
    不对|不是的?(?=[，,])|不(?=[，,])|错了|(?:我|你)?(?:之前|刚才|前面)?(?:说|记|搞|理解|弄)[错反]了
    [更纠]正一?下?|(?:之前|刚才|前面)说的[^，,]{0,15}(?:作废|不算|不对)了?
""")
_CHATTER = choices(r"""
    ok(?:ay)?|so|oh|ah|hm|um+|ugh|hey|yeah|yep|yes|and|but|also|however|anyways?|btw|fyi|fwiw|psa
    nb|sorry|(?:plus|unrelated)(?=[,:]| but )|(?:just a |quick )?reminder(?: that|(?=[,:]| -))
    (?:well|right|look|listen|again|seriously|honestly|thanks|great|cool|nice|good|sure)(?=[,:!])
    just(?= never | always )|please|pls|by the way
    for (?:the record|context|reference|future reference)
    just so (?:you|u) know|(?:just a |quick )?heads[ -]up|(?:be )?careful(?=[,:])
    watch out(?=[,:])|(?:it )?turns out(?: that)?
    (?:remember|note|be aware|keep in mind|bear in mind|don'?t forget)(?: that|(?=[,:]| (?:we
        the|our) ))
    (?:one more|one|another) thing(?: tho(?:ugh)?)?|dude|attention(?=,)|consider(?=,)
    (?:this|that) (?:goes for|applies to) [^,.:]{1,50}(?=:)|to answer your question|to be clear
    (?:as|like) i said|while i remember|understood|got it|noted(?=[,.:])
    i (?:found|confirmed|noticed|discovered) that|the (?:upshot|outcome) is(?: that)?
    how many times (?:do i have to|must i) (?:tell you|say(?: it| this)?)(?: that)?
""")
_CHATTER_CHINESE = choices("""
    (?:好的?|行|嗯+|哦|对|明白了?|收到|了解|注意|小心|记住|切记|话说)(?=[，,：:！!])|哦|对了|另外
    还有(?=[，,])|(?:顺便)?(?:说|提|提醒|补充|强调)你?一?[下嘴句点]|跟你说一?[下声]
    (?:我都?)?说[了过]多少[遍次]了?
""")
_PAUSE = r"[\s,.:;!，。：；！—–]*(?:- )?"
_OPENER = lazy(
    rf"(?:(?P<corrects>{_CORRECTION})|{_CHATTER}|{_CHATTER_CHINESE})"
    rf"(?![A-Za-z0-9_'’/-]|\.\w){_PAUSE}"
    rf"|{_CHATTER_CHINESE}{_PAUSE}",
    re.IGNORECASE,
)
_REPLACES = lazy(
    r"(?i)\b(?:no longer|any ?more|changed our minds?"
    r"|(?:switched|moved|changed|migrated) (?:from|to|off))\b"
    r"|不再|改[成为用]|换成|作废"
)
# A lead-in before a colon that only announces the statement.
_LEAD_IN = lazy(r"([^:：]{1,90})(?:: |：)\s*")
_ANNOUNCES = lazy(
    r"(?i)\b(?:things?|note|noted|noting|rules?|trap|gotcha|caveat|warning|important|knowing"
    r"|remember\w*|mind|confirmed|trip|traced|found|reminder"
    r"|decision|decided|update|unrelated|correction|quirk|conventions?)\b"
    r"|坑|注意|提醒|记住|查清|规矩|结论|发现"
)
# How a choice came about, told before the choice itself.
_STORY = lazy(
    r"(?i)(?!if |unless )[^.]{4,120}?(?:,| and| but) (?:[a-z]+ ){0,4}?"
    r"(?=we (?:agreed|decided|settled)|the (?:upshot|outcome) is)"
)
_DENIES = lazy(r"(?i)\b(?:no|not|never|avoid|stop|don'?t|banned|forbidden)\b|[不别禁]")
_CLOSER = lazy(
    r"(?i)(?:[\s,]+(?:btw|fyi|lol|haha|pls|thx|tho|though)|, (?:please|thanks|ty|ok)"
    r"|[\s,;:，；：]|哈哈|谢谢)[.!。！]?$"
)

# "It was agreed that..." points at nothing.
_EMPTY_IT = (
    r"(?:our\ )?(?:official|agreed|decided|settled|important|essential|mandatory|forbidden|policy)"
)
_LEANS = lazy(
    rf"""(?ix)(?:its?(?!(?:'s|\ is|\ has\ been|\ was)?\ {_EMPTY_IT}\b)
    |they|theyre|them|those|these
    |thats?(?!\ (?:[a-z]+\ )?(?:\S+[_.(]\w|[{CODE}]))  # A named thing needs no introduction.
    |this(?!\ {LASTING_THINGS}\b)|he|she|which|otherwise|because|or
    |then|same|not(?!\ a\ )|specifically|especially|similar)\b
    |它|[这那](?:样|是|会|就|种)|这个(?!项目|仓库|系统|库|\ ?[a-z])|否则|不然|因为|所以|然后"""
)
_JOINT = lazy(r"; (?:and |also )?|, and (?:also )?|,? (?:and )?also,? |；|，(?:另外|还有)，?")
_CONDITION = lazy(r"(?i)(?:if|when|whenever|before|after|to|for|in|on)\b|.*(?:如果|的话|时，)")


def trim(text: str) -> tuple[str, bool]:
    """The statement without the chatter at its ends, and whether it corrects something."""
    corrects = bool(_REPLACES.search(text))
    for _ in range(8):  # Nobody clears their throat more often than this.
        if opener := _OPENER.match(text):
            corrects |= bool(opener["corrects"])
        elif not (opener := _preamble(text)):
            break
        text = text[opener.end() :]
    for _ in range(3):
        if not (closer := _CLOSER.search(text, max(0, len(text) - 12))):
            break
        text = text[: closer.start()]
    return text, corrects


def _preamble(text: str) -> re.Match[str] | None:
    if (lead := _LEAD_IN.match(text)) and _only_announces(lead[1]):
        return lead
    story = _STORY.match(text)
    if not story or topics.is_of_work(story[0]) or _DENIES.search(story[0]):
        return None
    return story


def _only_announces(lead: str) -> bool:
    """A lead-in that forbids, or names a part of the system, is part of the statement."""
    if not _ANNOUNCES.search(lead) or _DENIES.search(lead):
        return False
    return not topics.names_a_part(lead, plain.spell(lead))


def is_conditional(text: str) -> bool:
    """A condition at the front binds all that follows, and must not be cut from it."""
    return bool(_CONDITION.match(text))


def leans(text: str) -> bool:
    """Whether it needs the sentence before it to be understood."""
    return bool(_LEANS.match(text))


def join(first: str, second: str) -> str:
    if plain.is_chinese(first):
        return first + ("" if first.endswith(("。", "！")) else "。") + second
    return (first if first.endswith((".", "!")) else first.rstrip("?") + ".") + " " + second


def halves(text: str) -> list[str]:
    """Its parts, if it may be two statements."""
    parts = _JOINT.split(text)
    if len(parts) < 2 or is_conditional(text) or _LEAD_IN.match(text) or any(map(leans, parts)):
        return []
    return parts
