"""The numbers of cards, bank accounts and social insurance.

`stdnum` is slow to import, so each check imports it only once there is a candidate.
"""

from collections.abc import Iterator
from functools import cache

from alaya.redaction.scanning import Match, Rule, Span, before, compiled, groups

# Not part of a word, a float, a version or a longer number. An escape such as `\n` may precede it.
START = r"(?:(?<![A-Za-z0-9_])(?<![0-9][.-])|(?<=\\[nrt])|(?<=%[23][0D]))"
END = r"(?![A-Za-z0-9_]|[.-][0-9])"
_WORD = r"(?:(?<![A-Za-z])|(?-i:(?<=[a-z])(?=[A-Z]))|(?<=\\n))"  # `userSsn` has the word too.
# Between a cue and its number: punctuation, markup and a few words, within one sentence.
_GAP = (
    r"(?:[^0-9\n.;!?。；]|(?<=\bno)\.|(?<=\bnum)\.|(?<=acct)\.|(?<=:)\r?\n|\?\s(?=[^\n]{0,12}\d))"
    r"{0,48}?"
)
# Three digits are as often a status or a count, so only words that lead to a value may intervene.
_CODE_GAP = (
    r"(?:[^\w\n.;!?。；]|\b(?:is|was|are|'?s|be|code|number|no|value|of|on|for|the|my|his|her|that|it"
    r"|this|card|back|visa|amex|should|reads|says)\b|_?(?:code|number)|(?<=:)\n){0,24}?"
)

# Lengths other than these are rare in cards and common in ids, so they need a cue or groups.
_USUAL_CARD = (
    r"(?:4|5[1-5]|2(?:22[1-9]|2[3-9]|[3-6]|7[01]|720)|6(?:011|4[4-9]|5|2)|35(?:2[89]|[3-8]))"
    r"[0-9]*+(?<=[0-9]{16})(?<![0-9]{17})|3[47][0-9]{13}$|3(?:0[0-5]|[689][0-9])[0-9]{11}$"
)
_ANY_CARD = r"[3-6]|2[2-7]|8[12]"
_CARD_CUE = r"(?i)card|visa|maestro|amex|unionpay|(?<![a-z])(?:cc|pan)(?![a-z])|卡"
_ID_CUE = (
    r"(?:(?<![A-Za-z])(?i:id|seed|nonce|offset|inode|hash|size|order|trace|span|imei|tracking)"
    r"|[a-z]Id)(?i: number| no\.?)?[\"']?[ :=#]{1,3}[\"']?$|[0-9a-f]{4}-$|\d [+*-] $"
)
_CARD = (
    rf"{START}([0-9]{{13,19}}+|[0-9]{{4}}(?P<gap>[ .-]|  | - )"
    r"(?:[0-9]{6}(?P=gap)[0-9]{4,5}|[0-9]{4}(?P=gap)[0-9]{4}(?P=gap)[0-9]{1,4}+))"
    rf"(?P<more>(?P=gap)[0-9]{{3}}(?![0-9]))?{END}"
)
_EXPIRY = r"(?:0?[1-9]|1[0-2]) ?[/|-] ?(?:20)?[0-9]{2}"
_CODE_AFTER_CARD = (
    rf"(?i)(?:[ ,|;\t\"'，]{{1,4}}(?:exp\w{{0,7}}\.?(?: date)?:? ?|有效期:? ?)?{_EXPIRY})?"
    r"(?:[ ,|;/\t\"'，]{1,4})(?:(?:and )?(?:the )?(?:code|cid|sec)(?::| is)? )?([0-9]{3,4})"
    r"(?![\w/-]|[.,:][0-9]{2}(?![0-9/])| (?:times|usd|eur|dollars|ms)\b)"
)


def digits_of(text: str) -> str:
    return compiled("[^0-9]").sub("", text)


def passes_luhn(number: str) -> bool:
    from stdnum import luhn

    return luhn.is_valid(digits_of(number))


def is_card(number: str) -> bool:
    """For a number that something already says is a card's."""
    digits = digits_of(number)
    return (
        13 <= len(digits) <= 19 and bool(compiled(_ANY_CARD).match(digits)) and passes_luhn(digits)
    )


def _card(match: Match) -> Iterator[Span]:
    number, end = match[1], match.end(1)
    if not compiled(_ANY_CARD).match(number):
        return
    if match["more"] and is_card(match[0]) and (number[0] == "6" or not is_card(number)):
        number, end = match[0], match.end()
    digits, lead = digits_of(number), before(match, 40)
    if not is_card(digits):
        return
    is_usual = compiled(_USUAL_CARD).match(digits) or (
        len(digits) == 19 and (match["gap"] or digits.startswith("62"))
    )
    if (is_usual and not compiled(_ID_CUE).search(lead)) or compiled(_CARD_CUE).search(lead):
        yield match.start(), end, "card"
        code = compiled(_CODE_AFTER_CARD).match(match.string, end)
        # Four digits are more often the next card's, or a year, unless this is American Express.
        if code and (len(code[1]) == 3 or len(digits) == 15):
            yield *code.span(1), "cvv"


@cache
def _iban_length(country: str) -> int:
    from stdnum import numdb

    layout = numdb.get("iban").info(country)[0][1].get("bban")
    return 4 + sum(map(int, compiled("[0-9]+").findall(layout))) if layout else 0


def _iban(match: Match) -> Iterator[Span]:
    start = match.start() - 2
    length = _iban_length(match.string[start : match.start()].upper())
    # The country gives the length, so the word that follows a spaced one is not taken with it.
    shape = compiled(rf"(?:[ -]?[A-Za-z0-9]){{{length}}}(?![A-Za-z0-9])")
    if length and (whole := shape.match(match.string, start)):
        from stdnum.iso7064 import mod_97_10

        number = whole[0].replace(" ", "").replace("-", "")
        # A mistyped one fails its check, and still gives the account away.
        if mod_97_10.is_valid(number[4:] + number[:4]) or "iban" in before(match, 16).lower():
            yield start, whole.end(), "iban"


def is_routing_number(number: str) -> bool:
    from stdnum.us import rtn

    return rtn.is_valid(digits_of(number))


def _is_uncued_sin(match: Match) -> bool:
    is_amount = compiled(r"(?:[0-9] |[$€£¥+] ?)$").search(before(match, 2))
    return not is_amount and passes_luhn(match[1])


_BANKING = (
    r"bank|checking|chequing|savings|routing|\baba\b|\bach\b|wire|deposit|transfer|payee|payroll"
    r"|beneficiary|sort.?code|swift|\bbsb|transit|remit|refund"
    r"|\bpay|reimburs|salary|\brent\b|withdraw|debit|ifsc|money|funds|chase|wells fargo|hsbc"
    r"|barclays|credit union|银行|收款|开户|[转汇打][账款到给]|工资|对公|[工建农招中交]行"
)
_NOT_BANKING = (
    r"(?i)aws|amazon|\biam\b|\barn|cloud|service|user|github|stripe|ads?\b|analytics|billing|qq"
    r"|(?<![a-z])ids?(?![a-z])|(?-i:[a-z]Id)|balance|limit|amount"
    r"|total|count(?<!account)|created|_at"
)


def speaks_of_banking(text: str) -> bool:
    return bool(compiled(_BANKING).search(text))


def is_online(text: str) -> bool:
    """Whether an account in this lower-case text is one with a cloud or a website."""
    return bool(
        compiled(r"aws|amazon|\biam\b|\barn|cloud|service acc|github|\bads?\b|qq").search(text)
    )


def _is_bank_account(match: Match) -> bool:
    cue = match.string[match.start() : match.start(1)]
    digits = digits_of(match[1])
    if not 6 <= len(digits) <= 20 or compiled(r"[0-9]{4}-[01][0-9]-[0-3][0-9]$").match(match[1]):
        return False
    if compiled(_NOT_BANKING).search(cue) or compiled(r"[$€£¥] ?$").search(cue):
        return False
    if len(digits) > 14 and "卡" in before(match, 8) + cue and is_card(digits):
        return False  # The card's own rule names it.
    if compiled(r"(?i)\b(?:aws|amazon|service|cloud|stripe|ads)[ _-]$").search(before(match, 10)):
        return False
    around = before(match, 80) + cue + match.string[match.end() : match.end() + 40]
    if speaks_of_banking(around.lower()):
        return True
    is_numbered = compiled(r"(?i)acct|a/c|account[ _-]?(?:n(?:umber|um|o|r|br)(?![a-z])|#)").match(
        cue
    )
    return bool(is_numbered) and not compiled(_NOT_BANKING).search(before(match, 16))


def _routing(match: Match) -> Iterator[Span]:
    if is_routing_number(match[1]):
        yield *match.span(1), "routing_number"
        if match[2]:
            yield *match.span(2), "bank_account"


_NINE = r"[0-9]{3}[ .-]?[0-9]{2}[ .-]?[0-9]{4}"
_THREES = r"[0-9]{3}[ .-]?[0-9]{3}[ .-]?[0-9]{3}"
_GLUED = r"(?<![0-9])(?<![0-9][.-])"  # After a cue, a letter may touch the number.

RULES = (
    Rule("0000", _CARD, _card, needs="000"),
    Rule(
        "0000000000000",  # In a file's name, or on a card's magnetic stripe.
        r"(?:(?<=[A-Za-z]_)|(?<=%B))([0-9]{15,16})(?![A-Za-z0-9])",
        groups(
            "card",
            lambda match: (
                compiled(rf"{_CARD_CUE}|pay|%B$").search(before(match, 24))
                and compiled(_USUAL_CARD).match(match[1])
                and is_card(match[1])
            ),
        ),
        needs="000",
    ),
    Rule(
        "cvv|cvc|cvn|csc|cid|cav0|security|verification|card code|card_code|digit|back"
        "|安全码|校验码|后三位|末三位|背面",
        rf"(?i)(?:{_WORD}"
        r"(?:(?:cv[vc]2?|cvn2?|cav2)|csc|(?-i:CID)|security[ _-]?(?:code|number)|card[ _]code"
        r"|(?<=card.)verification[ _-]?(?:value|code|number)|digits?(?: code)? on the back"
        r"|(?<=on the )back(?: of (?:the|my|his|her) card)?(?= (?:is|are)|:))(?![a-z])"
        rf"|安全码|校验码|背面|(?<=[卡背的])[后末]三位){_CODE_GAP}{_GLUED}([0-9]{{3,4}}){END}",
        groups("cvv"),
        needs="000",
    ),
    Rule(
        "00",
        r"(?:(?<=(?<![A-Za-z0-9])[A-Za-z]{2})|(?<=\\[nrt][A-Z]{2})|(?<=IBAN[A-Z]{2}))"
        r"[0-9]{2}(?=[ -]?[A-Za-z0-9]{4}[ -]?[A-Za-z0-9]{2})(?=[A-Za-z0-9 -]{0,24}?[0-9]{3})",
        _iban,
        needs="000",
    ),
    Rule(
        "routing|aba|rtn|transit|ach|路由|汇款路线",
        rf"(?i)(?:{_WORD}(?:routing|(?:aba|rtn|transit|ach)(?!(?-i:[a-z])))|路由|汇款路线){_GAP}"
        rf"{_GLUED}([0-9]{{9}}|[0-9]{{3,4}}[ -][0-9]{{3,4}}[ -][0-9]{{1,3}}){END}"
        rf"(?:(?: ?[/,] ?| and )([0-9]{{6,17}}){END})?",
        _routing,
        needs="000",
    ),
    Rule(
        "account|acct|a/c|acc |acc_|checking|chequing|savings|账号|帐号|账户|帐户|卡号",
        rf"(?i)(?:{_WORD}(?:account|acct?|a/c|checking(?=\W{{1,3}}[0-9])|chequing"
        rf"|savings(?=\W{{1,3}}[0-9]))(?!(?-i:[a-z]))|accountn|[账帐][号户]|卡号){_GAP}"
        rf"{_GLUED}([0-9]{{2,20}}+(?:[ -][0-9]{{2,12}}+){{0,4}}(?:-[0-9])?){END}",
        groups("bank_account", _is_bank_account),
        needs="000",
    ),
    Rule(
        "sort|bsb",
        rf"(?i){_WORD}(?:sort[ _-]?code|bsb){_GAP}{_GLUED}"
        rf"([0-9]{{2}}[ -]?[0-9]{{2}}[ -]?[0-9]{{2}}|[0-9]{{3}}[ -][0-9]{{3}}){END}"
        rf"(?:[ ,/]{{1,3}}([0-9]{{8}}){END})?",
        groups("bank_account"),
        needs="00",
    ),
    Rule(
        "000-00-0000",
        rf"(?:{START}|(?<=_))((?!000|666|9)[0-9]{{3}}-(?!00)[0-9]{{2}}-(?!0000)[0-9]{{4}})"
        r"(?![A-Za-z0-9]|[._-][0-9]|-(?![a-z]{4})[A-Za-z])",
        groups("ssn"),
        needs="000",
    ),
    Rule(
        "000 00 0000",
        rf"{START}(?<![0-9+)] )((?!000|666|9)[0-9]{{3}} (?!00)[0-9]{{2}} (?!0000)[0-9]{{4}})"
        rf"{END}(?! [0-9])",
        groups(
            "ssn", lambda match: not compiled(r"(?i)phone|tel|call|  $").search(before(match, 24))
        ),
        needs="000",
    ),
    Rule(
        "ssn|social|ss#|itin|tax|社会安全|社安|社保号|社会保障",
        rf"(?i)(?:{_WORD}(?:(?:ssns?|itin|tax(?:payer)?[ _-]?id)(?!(?-i:[a-z]))|ss#|social[ _-]?sec"
        rf"|social(?= is|:| #))|社会安全|社安|社保号|社会保障){_GAP}{_GLUED}({_NINE}){END}",
        groups("ssn"),
        needs="000",
    ),
    Rule(
        "sin|social|nas|社会保险|工卡",
        rf"(?i)(?:{_WORD}(?:(?:sin|(?-i:NAS))(?!(?-i:[a-z])|\()|social[ _-]?insurance)"
        r"|社会保险|工卡)"
        rf"{_GAP}{_GLUED}({_THREES}){END}",
        groups("sin", lambda match: passes_luhn(match[1])),
        needs="000",
    ),
    Rule(
        "000 000 000|000-000-000",
        rf"{START}([1-79][0-9]{{2}}(?: [0-9]{{3}} |-[0-9]{{3}}-)[0-9]{{3}}){END}(?! [0-9]{{3}}\b)",
        groups("sin", _is_uncued_sin),
        needs="000",
    ),
)
