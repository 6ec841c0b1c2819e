"""The age of someone under 18. Things and pets have ages too, so a person must be in sight."""

from collections.abc import Iterator

from alaya.redaction.people import (
    CHILD,
    KIN,
    SCHOOL,
    ends_with_kin,
    is_given_name,
    may_be_a_name,
    mentions,
    mentions_a_child,
    mentions_a_pet,
)
from alaya.redaction.scanning import Match, Rule, Span, before, compiled, groups

_WORDS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen"
    "|sixteen|seventeen"
)
_YEARS = rf"(?<![A-Za-z0-9$])(?<![0-9]\.)(?<!ty[ -])(?:1[0-7]|[1-9]|{_WORDS})(?:\.5|½| and a half)?"
_MONTHS = rf"(?<![\w.$])(?:[1-3]?[0-9]|{_WORDS}|eighteen)[ -](?:month|week|day)s?"
_OLD = (
    rf"(?:{_YEARS}[ -]?(?:(?:years?|yrs?)[ -](?:olds?|young)|y/o|y\.o\.|yo|years of age)"
    rf"|{_MONTHS}[ -]olds?)"
)
# A bare number is an age only where the clause ends with it: not "she is 5 minutes away".
_CLOSES = (
    r"(?![\w%/°]|['\"]\d|[.,:-][0-9]|-\w)(?= ?(?:$|[^\w ])| (?:and|but|so|now|this|next|last|on|at"
    r"|in (?!line|the (?!spring|summer|fall|autumn|winter))"
    r"|today|tomorrow|yesterday|soon|already|with|who|when|which|then|too|as|since|if"
    r"|because|respectively|he|she|i|btw|lol|going on|though|yet|or|while|we|they|until"
    r"|(?:a|two|three) (?:weeks?|months?) ago)\b)"
)
_AGES = (
    rf"((?:{_YEARS}(?:, and |, | and | & )){{0,4}}"
    rf"(?:{_OLD}(?!\w)|(?:{_MONTHS}|{_YEARS}(?: years| ?yrs?)?){_CLOSES}))"
)
_FIGURES = "(?:(?:1[0-7]|[1-9])(?:, |,? and )){0,3}(?:1[0-7]|[1-9])"
_ADVERB = "(?:only|just|now|almost|nearly|about|still|barely|already|both|currently|recently|all)"
_CALLED = r"(?:,? (?:named |called )?(?-i:[A-Z][a-z]+(?: [A-Z][a-z]+| and [A-Z][a-z]+)?))?"
_VERB = (
    rf"(?i)(?:'s|'re|'m|(?<=\bi)m| is| are| am| be| turn(?:s|ed|ing)?| hit|, both|, now)"
    rf"(?: {_ADVERB}){{0,2}}$"
)
_VERB_END = "(?<=[semdgytwhlnSEM])"
_BEFORE_THE_VERB = {
    *_ADVERB[3:-1].split("|"),
    "who",
    "will",
    "is",
    "going",
    "to",
    "has",
    "age",
    "s",
    "ll",
    "celebrated",
    "be",
}
_A_KEYS_ID = r"\b(?:jw[tks]s?|header|token|key)"  # There, `kid` is no child.
_THINGS = ("It", "This", "That", "There", "Here", "Step", "What", "Which")


def _is_a_person(lead: str, rest: str) -> bool:
    """Whether the subject that these words end with is someone who could be a child."""
    words = compiled(r"[A-Za-z]+").findall(lead[-48:]) if lead.rstrip(",")[-1:].isalpha() else []
    while words and words[-1] in _BEFORE_THE_VERB:
        words.pop()
    if not words:
        return False
    subject, previous = words[-1], "".join(words[-2:-1]).lower()
    if ends_with_kin(words):
        return not mentions_a_pet(lead[-24:])
    if previous in ("like", "if", "when", "pretend"):
        return False
    if subject.lower() in ("he", "she", "i"):
        is_person = True
    else:
        is_someone = subject.istitle() or subject in ("they", "one", "other", "younger", "older")
        is_in_years = bool(compiled(f"(?i){_OLD}").match(rest))
        signs = rf"{KIN}|{SCHOOL}" + (r"|\b(?:s?he|his|her)\b" if is_in_years else "")
        is_named = subject not in _THINGS and may_be_a_name(subject, previous)
        is_person = (
            is_given_name(subject)
            or (is_someone and subject not in _THINGS and mentions(signs, f"{lead} {rest}"))
            or (is_in_years and mentions(_PERSON, subject))
            or (is_named and bool(compiled(rf"(?i){_YEARS} years? old").match(rest)))
        )
    return is_person and not mentions_a_pet(lead)


def _is_one_further_back(lead: str, verb: str) -> bool:
    """`The girl in the photo is`, `my son plays chess and is`, and a name before `who turns`."""
    about = r"(?:,? who(?: \w+){1,5},?| (?:in|on|at|from) (?:the|this|that|my|our)(?: \w+){1,2})"
    # One child, who is the clause's subject: not "the number of students in the class".
    child = rf"(?:^|[.!?,:] )(?:my|our|the|this|that|his|her) (?:\w+ )?{KIN}(?<!s)"
    if mentions(rf"{child}(?:{about}|(?: \w+){{1,6}} and)$", lead):
        return not (mentions_a_pet(lead) or mentions(_A_KEYS_ID, lead))
    named = compiled(r"(\w+) ([A-Z][a-z]+),? who$").search(lead)
    return bool(named and "turn" in verb and may_be_a_name(named[2], named[1].lower()))


def _stated(match: Match) -> Iterator[Span]:
    """The match is the space before a small number. A verb must lead up to it."""
    text, lead = match.string, before(match, 80)
    verb = compiled(_VERB).search(lead, max(0, len(lead) - 28))
    if not verb:
        return
    subject, rest = lead[: verb.start()], text[match.end() : match.end() + 40]
    if _is_a_person(subject, rest) or _is_one_further_back(subject, verb[0]):
        ages = compiled(f"(?i){_AGES}").match(text, match.end())
        if ages and (ages[0] != "one" or "turn" in verb[0]):  # Not "he is one, I think".
            yield *ages.span(), "minor_age"


def _in_apposition(match: Match) -> bool:
    """`My son, 7, …` and `Mia (9)`."""
    words = compiled("[A-Za-z]+").findall(before(match, 40))
    is_child = is_given_name(words[-1]) or ends_with_kin(words) or words[-2:] == ["a", "minor"]
    return is_child and not mentions_a_pet(before(match, 80))


def _labelled(match: Match) -> Iterator[Span]:
    """`aged 7`, or an `age` field of a child's record."""
    text, lead = match.string, before(match, 100)
    limits = ("max", "min", "cache", "file", "account", " at", " at the", "under", "over", "from")
    if lead.lower().rstrip(" _-").endswith(limits):
        return
    around = f"{lead} {text[match.start() : match.end() + 60]}"
    is_child = mentions_a_child(around) or (not around.isascii() and mentions(_CHILD_ZH, around))
    if is_child and not mentions_a_pet(around):
        ages = compiled(rf"(?i){_AGES}|{_YEARS}(?= (?-i:[A-Z])| \w+=|\\)").match(text, match.end())
        if ages:
            yield *ages.span(), "minor_age"


_PERSON = (
    rf"(?:{CHILD}|\b(?:patient|male|female|neighbou?r|friend|user|player|camper|athlete"
    r"|applicant|customer|participant|victim|learner)s?\b)"
)
# "My 7-year-old" is a child if no noun follows.
_NO_NOUN = (
    r"(?i)$|[^\w ,-]|, (?![\w-]+(?:,| [a-z]+\b(?<!s)))"
    r"| (?:is|was|has|had|and|who|will|can|can't|just"
    r"|does|doesn't|did|won't|keeps|loves|likes|wants|needs|got|gets|goes|went|said|says|starts|to"
    r"|woke|broke|thinks|with|at|in|on|from|for|up|still|always"
    r"|never|plays|hates|refuses|found|made"
    r"|could|would|learning|i|(?:\w{3,}(?:ed|s)) (?:a|an|the|me|my|to|up|on|at|in|school))\b"
)


_BROUGHT_UP = r"\b(?:teach|taught|rais|homeschool|parent|tutor|babysit)\w* (?:my|our) $"


def _old(match: Match) -> Iterator[Span]:
    """An age with its unit. The match is the unit's end, since that is the clue."""
    text, end = match.string, match.end()
    age = compiled(rf"(?i){_OLD}$").search(text, max(0, match.start() - 32), end)
    if not age:
        return
    lead, rest = before(age, 80), text[end : end + 48]
    name = compiled(r",? (?:named )?([A-Z][a-z]+)").match(rest)
    if compiled(rf"(?i),? (?:[\w-]+ )??{_PERSON}(?! (?:process|node|class|account))").match(rest):
        is_person = not mentions_a_pet(" ".join(rest.split()[:3]))
    elif mentions_a_pet(lead):
        is_person = False
    elif compiled(_NO_NOUN).match(rest):
        is_person = bool(
            compiled(r"(?i)(?:\b(?:my|our|your|his|her|their|an?|the|two|\w+'s) )$").search(lead)
            and not compiled(r"(?i)\blike (?:i'm |i am )?an? $").search(lead)
        ) or bool(compiled(rf"(?i){CHILD}{_CALLED}(?: is| are)?\W{{1,3}}$").search(lead))
    else:
        is_person = bool(name and is_given_name(name[1])) or mentions(_BROUGHT_UP, lead)
    # "My son, a curious 7-year-old", and "the boy was 7 years old".
    is_person |= mentions(
        rf"{KIN}(?: \w+)?(?:, an?(?: \w+){{0,2}}| was(?: just| only)?) $", lead
    ) and (not mentions(r"\bwhen\b", lead[-40:]) and not mentions_a_pet(lead + rest[:16]))
    # "My daughter is a bright 7 year old", and "As a 15-year-old, can I…".
    is_person |= mentions(rf"{KIN}(?: \w+)? is an?(?: \w+){{0,2}} $", lead) and not mentions_a_pet(
        lead + rest[:16]
    )
    is_person |= mentions(r"(?:^|[.!?] )as an? $", lead) and mentions(
        r"^,(?: \w+){0,2} (?:i|my)\b", rest
    )
    if is_person:
        yield *age.span(), "minor_age"


_NUMBER_ZH = (
    r"(?<![0-9.一二三四五六七八九十百])(?:1[0-7]|[1-9]|十[一二三四五六七]?|[一二两三四五六七八九])"
)
_CHILD_ZH = (
    "儿子|女儿|孩|宝宝|娃|闺女|孙子|孙女|外孙|侄|外甥|弟|妹|学生"
    "|儿童|少年|少女|男生|女生|小朋友|男童|女童"
    "|老大|老二|[大二]宝|婴|患儿|未成年|双胞胎|小学|初中|年级|幼儿园|监护人"
)
_OTHER_ZH = "[猫狗犬龟树]|宠物|金毛|柯基|项目|公司|系统|代码|产品|品牌|框架|社区|平台|网站|仓库"


def _in_chinese(match: Match) -> Iterator[Span]:
    """Only the living have `岁` as a rule, so it is a child's unless something else is named."""
    text, end = match.string, match.end()
    shape = rf"(?:{_NUMBER_ZH} ?[周虚]?岁半?|(?<![0-9])(?:[12]?[0-9]|{_NUMBER_ZH}) ?个月大?)$"
    age = compiled(shape).search(text, max(0, match.start() - 5), end)
    if not age:
        return
    lead, rest = compiled("[。！？\n]").split(before(age, 24))[-1], text[end : end + 8]
    if compiled("那年|的?时|以[上下]").match(rest) or compiled(
        "(?:我从?|[比差].{0,4}[大小]?)$"
    ).search(lead):
        return  # When someone was that age, a limit, or a difference.
    if compiled(f"的?[小男女]{{0,2}}(?:{_CHILD_ZH})").match(rest):
        is_person = True
    elif "个月" in age[0]:
        is_person = bool(
            compiled(rf"(?:{_CHILD_ZH})子?(?:才|刚|现在|已经|快|满){{0,2}} ?$").search(lead)
        )
    else:
        subjects = compiled(f"({_CHILD_ZH}|[他她])|{_OTHER_ZH}").findall(lead)
        is_person = all(subjects[-1:]) and not compiled(f"的?.?(?:{_OTHER_ZH})").match(rest)
    if is_person:
        yield *age.span(), "minor_age"


_ORDINAL = (
    r"(?:(?:1[0-7]|[1-9])(?:st|nd|rd|th)|first|second|third|twelfth"
    r"|(?:four|fif|six|seven|eigh|nin|ten|eleven|(?:thir|four|fif|six|seven)teen)th)"
)


def _listed(match: Match) -> Iterator[Span]:
    """`My kids are 19 and 7`: only the minors among them."""
    lead = before(match, 64)
    listing = (
        rf"(?:{KIN}|\b(?:mom|mum|dad|mother|father|parent) of \w+)(?: are|,|:| \()? ?(?:age[ds] )?$"
    )
    if mentions(listing, lead) and not mentions_a_pet(lead):
        for age in compiled("[0-9]+").finditer(match.string, *match.span()):
            if int(age[0]) < 18 and max(map(int, compiled("[0-9]+").findall(match[0]))) >= 18:
                yield *age.span(), "minor_age"


def _milestone(match: Match) -> Iterator[Span]:
    """`Her 9th birthday`, and `my son is in 3rd grade`."""
    found = compiled(
        r"(?i)(?:'s| is an?|(?:\b(?:his|her))|(?: is| just)? (?:in|start(?:s|ed|ing)?|entering)"
        rf"(?: the)?) ({_ORDINAL})$"
    ).search(match.string, max(0, match.start() - 32), match.start())
    if found and (found[0][0] in "hH" or _is_a_person(before(found, 80), "")):
        yield *found.span(1), "minor_age"


RULES = (
    Rule(" 0", rf"{_VERB_END} (?=[0-9]{{1,2}}(?![0-9]))", _stated, needs="0"),
    Rule(
        " one| two| three| four| five| six| seven| eight| nine| ten| eleven| twelve| thirt| fift",
        rf"{_VERB_END} (?=(?:{_WORDS}|eighteen)\b)",
        _stated,
    ),
    Rule(
        "0 and 0|0, 0",
        rf"(?i)(?<=[ (])[0-9]{{1,2}}(?:(?:, |,? and )[0-9]{{1,2}}){{1,4}}{_CLOSES}",
        _listed,
        needs=" and 0",
        anywhere=True,
    ),
    Rule(
        " was 0",
        rf" was ({_FIGURES})(?= (?:(?:last|this) (?:week|month)|yesterday)\b)",
        groups("minor_age", lambda match: _is_a_person(before(match, 80), "")),
        needs="0",
    ),
    Rule(
        " of 0",
        rf" of ({_FIGURES})(?={_CLOSES}| (?:was|is|has)\b)",
        groups(
            "minor_age", lambda match: mentions(r"\ban? (?:child|boy|girl|kid)$", before(match, 10))
        ),
        needs="0",
    ),
    Rule(
        "at 0",
        rf"\bAt ({_FIGURES}), (?=(?i:my|our) )",
        groups(
            "minor_age",
            lambda match: compiled(KIN).search(match.string, match.end(), match.end() + 24),
        ),
        needs="0",
    ),
    Rule(
        ", at 0",
        rf"(?<=[a-z]), at ({_FIGURES})(?=, )",
        groups(
            "minor_age",
            lambda match: mentions(rf"(?:^|[.!?] )(?:my|our) {KIN}$", before(match, 40)),
        ),
        needs="0",
    ),
    Rule(
        ", 0| (0| (m| (f",
        rf"(?<=[a-z])(?:, ({_FIGURES})(?=,\s[a-z]|\.(?:\s|$)|$)"
        rf"| \((?:[MF], )?({_FIGURES}) ?[MFmf]?\))",
        groups("minor_age", _in_apposition),
        needs="0",
    ),
    Rule(
        "age|年龄",
        r"(?:(?<![A-Za-z])(?i:age[ds]?)|(?<=[a-z])Ages?|年龄)"
        r"(?: of (?:the )?(?:child|kid|minor|student))?(?: is| of|是|为)?[ \t\\\"':=>*|\[]{0,6}+"
        r"(?=(?:1[0-8]|[0-9])(?![0-9])|[0-9]{2} (?:month|week))",
        _labelled,
        needs="0",
    ),
    Rule(" age", rf" age[ds]? (?=(?:{_WORDS})\b)", _labelled),
    Rule("-old| old|of age", r"(?i)(?<=[rshky])[ -]olds?\b|of age\b", _old),
    Rule("0yo|0 yo|y/o|y.o.", r"(?i)[0-9] ?yo\b|y/o|y\.o\.", _old, needs="0"),
    Rule(" birthday| grade", r"(?<=[tdh]) (?:birthday|grader?)\b", _milestone),
    Rule(
        " born ",
        # No clock is read, as the same text must always be masked alike. This was under 18 in 2026.
        r" born (?:on |in )?((?:[\w,]{1,9}[ /]){0,3}?20(?:09|[1-9][0-9])(?:-\d\d-\d\d)?)\b",
        groups(
            "minor_age",
            lambda match: compiled(rf"(?i){KIN}{_CALLED},?(?: was)?$").search(before(match, 48)),
        ),
        needs="0",
    ),
    Rule(
        "dob|birth",
        r"(?i)(?:dob|birth(?:[ _]?da(?:te|y))?)(?: is)?[\"':= ]{1,4}"
        r"((?:[\w,]{1,9}[ /]){0,3}?20(?:09|[1-9][0-9])(?:-\d\d-\d\d)?)\b",
        groups(
            "minor_age",
            lambda match: mentions(
                rf"(?:{KIN}|\bchild)(?:'s)?[ _](?:date.of.)?$", before(match, 40)
            ),
        ),
        needs="0000",
    ),
    Rule(
        "今年",
        rf"今年(?:才|刚|已经)? ?({_NUMBER_ZH})(?=了|[，。]|$)",
        groups("minor_age", lambda match: mentions(f"(?:{_CHILD_ZH})子?$", before(match, 4))),
    ),
    Rule("岁|个月", "岁半?|个月大?", _in_chinese),
)
