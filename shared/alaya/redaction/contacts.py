"""Where a person can be reached: email addresses, phone numbers and street addresses."""

from collections.abc import Iterator

from alaya.redaction.accounts import END, START, digits_of
from alaya.redaction.scanning import Match, Rule, Span, before, compiled, groups

_LOCAL_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._%+'-"
_FILE_OR_HOST = (
    r"(?i)\.(?:png|jpe?g|gif|svg|webp|js|ts|css|json|html|txt|service|socket|timer|local|internal"
    r"|lan|localdomain|patch|tgz)$"
)
_REMOTE_LOGIN = (
    r"\b(?:ssh|sftp|scp|rsync|mosh|ssh-copy-id)(?: -\w+(?: [^\s@]+)?| \S*[/.@]\S*)* $"
    r"|://[^\s/]*$|\w/$"
)


def _email(match: Match) -> Iterator[Span]:
    lead = before(match, 120)
    local = lead[len(lead.rstrip(_LOCAL_LETTERS)) :].lstrip("._%+'-")
    if lead.endswith("\\" + local) and local[:1] in "nrt":
        local = local[1:]
    lead = lead[: len(lead) - len(local)]
    if local in ("", "git", "hg") or compiled(_FILE_OR_HOST).search(match[0]):
        return
    if not compiled(_REMOTE_LOGIN).search(lead):
        yield match.start() - len(local), match.end(), "email"


def _is_phone(match: Match) -> bool:
    number = match[match.lastindex or 0]
    is_date = compiled(r"(?:19|20)\d\d[.-]\d\d?[.-]\d\d?\b|\d{1,3}(?:\.\d{1,3}){3}$").match(number)
    return 7 <= len(digits_of(number)) <= 15 and not is_date


def _is_international(match: Match) -> bool:
    digits = digits_of(match[1])
    is_float = compiled(r"\+\d+\.\d+$").match(match[1])
    return not is_float and (len(digits) == 11 if digits[0] == "1" else 9 <= len(digits) <= 15)


def _is_chinese_mobile(match: Match) -> bool:
    """Eleven plain digits could be any number, unless they stand in Chinese text."""
    lead = before(match, 40)
    around = lead + match.string[match.end() : match.end() + 40]
    is_placed = not match[1].isdigit() or compiled(_HAN).search(around)
    return bool(is_placed) and not compiled(r"(?i)(?:id|/|#|单号|编号)[ :=是为]*$").search(lead)


_DIALLED = r"\+?(?:\(\d{1,4}\)|\d)(?>(?:[ .-]?(?:\(\d{1,4}\)|\d)){5,15})"
_EXTENSION = r"(?: ?(?:x|ext\.? ?)\d{1,5})?"

_STREETS = {
    "street": "st",
    "avenue": "ave",
    "road": "rd",
    "boulevard": "blvd",
    "lane": "ln",
    "drive": "dr",
    "court": "ct",
    "place": "pl",
    "terrace": "ter",
    "parkway": "pkwy",
    "highway": "hwy",
    "circle": "cir",
    "square": "sq",
    "crescent": "cres",
}
SHORT_FORMS = {**_STREETS, "apartment": "apt", "suite": "ste"} | {
    side: side[0] for side in ("north", "south", "east", "west")
}
_STREET_WORDS = [
    *_STREETS,
    *_STREETS.values(),
    "way",
    "close",
    "gardens",
    "trail",
    "plaza",
    "alley",
]
_STREET = "|".join(f"{word.title()}|{word.upper()}" for word in _STREET_WORDS)
_PROPER = r"(?:[A-Z][A-Za-z'.-]{0,20}+|\d{1,3}(?:st|nd|rd|th))"
_UNIT = (
    r"(?:\.?,? (?:(?i:apt|apartment|suite|ste|unit|floor|flat)\.? ?#?|#)"
    r"(?:\d{1,5}[A-Za-z]?|[A-Z])\b)?"
)
_POSTCODE = r"(?:\d{5}(?:-\d{4})?|[A-Z]\d[A-Z] ?\d[A-Z]\d|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2})\b"
_TOWN = (
    rf"(?:\.?(?:,? |,?\n)(?:{_PROPER},? ){{1,4}}{_POSTCODE}"
    rf"|\.?, {_PROPER}(?: {_PROPER}){{0,2}}, [A-Z]{{2}}\b)?"
)
# Without the words that lead up to one.
_HAN = r"[^\x00-\u2fff，。；、！？（）在是到址住寄往于为的了]"
_NUMBER_ZH = "[0-9一二三四五六七八九十]{1,5}"


def _chinese_address(match: Match) -> Iterator[Span]:
    if name := compiled(rf"{_HAN}{{1,24}}").match(before(match, 24)[::-1]):
        start = match.start() - len(name[0])
        if not compiled("[线电链思网道走铁]$").search(match.string[start : match.start()]):
            yield start, match.end(), "address"


RULES = (
    Rule(
        "@",
        # A colon and a path make it a remote, as in `scp`.
        r"@(?:[A-Za-z0-9][A-Za-z0-9-]{0,62}+\.){1,8}[A-Za-z]{2,24}+(?![\w(@-]|\.\w|:[\w/~])",
        _email,
    ),
    Rule(
        "+0",
        rf"(?<![\w+)])(\+[1-9](?>(?:[ .-]?(?:\(\d{{1,4}}\)|\d)){{5,15}})){END}",
        groups("phone", _is_international),
        needs="00",
    ),
    Rule(
        "000-0000|000.0000|000 0000",
        rf"{START}((?:1[ .-])?(?:\([2-9]\d\d\) ?\d{{3}}[ .-]|[2-9]\d\d(?:-\d{{3}}-|\.\d{{3}}\."
        rf"|(?<!\d \d\d\d) [2-9]\d\d[ -](?!\d{{4}} \d)))\d{{4}}{_EXTENSION}){END}",
        groups("phone"),
        needs="00",
        anywhere=True,
    ),
    Rule(
        "00000000000|000 0000 0000|000-0000-0000",
        rf"{START}(1[3-9]\d(?:\d{{8}}| \d{{4}} \d{{4}}|-\d{{4}}-\d{{4}})){END}",
        groups("phone", _is_chinese_mobile),
        needs="00",
    ),
    Rule(
        "phone|tel|mobile|cell|fax|whatsapp|call|text|reach"
        "|contact|dial|my number|电话|手机|座机|联系方式",
        r"(?i)(?:(?:phone|(?<![a-z])(?:tel|mobile|cell|fax|whatsapp|my number))"
        r"(?:[ _-]?(?:number|num|no\.?|#))?(?: is|'s| at| on)?"
        r"|\b(?:call|text|reach|contact|dial)(?: (?:me|us|him|her|them))?"
        r"(?: (?:at|on)|(?<=me)|(?<=dial))"
        r"|(?:电话|手机|座机|联系方式)号?码?[是为]?)"
        rf"[ \"':=>.*]{{0,6}}({_DIALLED}{_EXTENSION}){END}",
        groups("phone", _is_phone),
        needs="00",
    ),
    Rule(
        "0",
        rf"{START}(\d{{1,5}}+[A-Za-z]?,? (?:{_PROPER} ){{1,4}}(?:{_STREET})\b"
        rf"(?: [NS][EW]?\b| [EW]\b)?(?! [A-Z][a-z]++(?!,? [A-Z\d]|\.? ?#)){_UNIT}{_TOWN})",
        groups(
            "address",
            lambda match: (
                not compiled(r"\b(?:Google|Hard|Flash|USB|SSD|[GT]B|The|One) ").search(match[1])
            ),
        ),
    ),
    Rule(
        "live at|lives at|living at|address|moved to|ship to|deliver to",
        r"(?i)(?:liv(?:es?|ing) at|address(?: is|:)|moved to|(?:ship|deliver) to:?) "
        rf"(\d{{1,5}}[a-z]? (?:[a-z0-9'.-]{{1,20}} ){{1,3}}(?:{'|'.join(_STREET_WORDS)}|broadway)\b"
        rf"(?-i:{_UNIT}{_TOWN}))",
        groups("address"),
        needs="0",
    ),
    Rule(
        "po box|p.o. box",
        rf"\b((?i:p\.?o\.? box) \d{{1,6}}\b{_TOWN})",
        groups("address"),
        needs="0",
    ),
    Rule(
        "路|街|大道|巷|胡同|小区",
        rf"(?:(?:路|街|大道|巷|胡同) ?{_NUMBER_ZH} ?[号弄](?!线)院?|小区(?={_NUMBER_ZH}[号栋幢]))"
        rf"(?:{_HAN}{{0,8}}?[A-Z]?{_NUMBER_ZH}(?:号楼|[号栋幢座楼层室]|单元)){{0,5}}"
        rf"(?:\d{{3,4}}\b)?",
        _chinese_address,
    ),
)
