"""Numbers that a label names from a distance: earlier in the sentence, above, or just after.

`accounts` reads from a cue to the number beside it. Here the number comes first, and the nearest
label says what it is, unless the words that touch the number give it another meaning.
"""

from collections.abc import Iterator

from alaya.redaction import accounts
from alaya.redaction.scanning import Match, Rule, Span, before, compiled

_REACH = 100  # Characters from a label to its number: a long clause.
# In lower case, with the words of a name apart: `bankAccount` is `bank account`.
_LABELS = {
    "ssn": r"s\.?s\.?n|social sec\w*|soc\.? sec|(?:my|his|her|your|their) social(?! [a-z]{4})"
    r"|ss ?(?:#|no|num\w*)|i?tin|national id|tax(?:payer)? (?:id\w*|number)|社安|社会安全|社会保障",
    "sin": r"s\.?i\.?n(?!\()|social ins\w*|assurance sociale|社会保险|社保|工卡",
    "routing_number": r"routing|aba|rtn|r/t|rt ?#|fedwire|bank (?:code|id|number)|transit"
    r"|institution n\w+|⑆|路由号|路径号|银行代码",
    "bank_account": r"(?:bank|checking|chequing|savings|deposit|payout|payee|beneficiary)"
    r" (?:acc(?:oun)?t|acc|details)|direct deposit"
    r"|deposit (?:\w+ ){0,2}(?:in)?to|dda|iban|konto(?:nummer)?|acct id"
    r"|银行[账帐][号户]|收款[账帐][号户]|[工建农招中交]行|户名",
    "account": r"acc(?:oun)?t|a/c|checking(?! [a-z])|savings|[账帐][号户]",
    "card": r"(?:credit|debit|bank|payment) card|(?:card|cc) (?:number|num|no)|(?:master)?card"
    r"|visa|amex|卡号|信用卡|银行卡",
    "cvv": r"cv[vcn] ?2?|cv ?2|csc|(?:security|card) (?:code|digits)|card(?:'s)? verification \w+"
    r"|back of (?:\w+ ){1,2}card|安全码|背面",
    "code": r"(?:three|four|(?<=\b[34].)(?=digit))\W?digit(?:s| \w+)|code|cid"
    r"|验证码|校验码|[后末]三[位码]",
    "bank": r"bank|wells fargo|chase|credit union|银行",
}
_ANY_LABEL = "|".join(f"(?P<{kind}>{label})" for kind, label in _LABELS.items())
_LABEL = rf"(?=[^\0-`])(?:(?<![a-z])|(?![a-z]))(?:{_ANY_LABEL})(?:s?(?![a-z])|(?<![a-z]))"
_CLUES = (
    "ssn|s.s.n|soc|ss#|ss #|ss n|tin|national|tax|sin|s.i.n|rout|aba|rtn|r/t|rt#|rt #|fedwire|bank"
    "|transit|institution|acc|a/c|checking|savings|deposit|dda|iban|konto|card|cc|visa|amex|fargo"
    "|chase|union|⑆|社|卡|路|行|户|账|帐"
)
_CODE_CLUES = "cvv|cvc|cvn|cv0|csc|card|security|digit|exp|码|背面|三位|cid"
_NUMBER = (
    r"(?<![A-Za-z0-9$€£¥+])(?<![0-9][.,:/ -])"
    r"[0-9]{2,20}+(?>(?:[ -][0-9]{2,12}+){0,4})(?![A-Za-z0-9%]|[.,:/-][0-9])"
)
_SHORT_NUMBER = r"(?<![\w$€£¥+.-])(?<![0-9][,:/ ])[0-9]{3,4}+(?![\w%]|[.,:/ -][0-9])"
# What the words that touch a number may say it is instead.
_ANOTHER = (
    r"\b(?:(?<!acct )(?<!bank )(?<!national )(?<!tax )ids?|order|invoice|ticket|issue|pr|ref\w*"
    r"|phone|tel|call|fax|zip|port|line|row|status|error|http|returns?|returned|gives?|build|run"
    r"|version|balance|limit|total|count|size|length|width|time\w*|date|seed|tracking|transaction"
    r"|confirmation|case|amount(?! is)|about|than|over|under|since|in|of|by|with|from|at)"
    r"(?: (?:number|no|code|is|was))*\W*$|(?:订单|电话|手机|金额|余额|编号)\D{0,3}$"
)
_UNIT = (
    r" ?(?:[kmg]?b|ms|px|s|bytes|times|rows|records|users|usd|eur|dollars|cents|char\w*|digits"
    r"|errors?|lines|points|miles)\b| ?[元次条个]"
)
# A new sentence or another field comes between a label and a number that is not its own.
_BREAK = (
    r"(?<!\bno)(?<!\bnum)(?<!\bsec)[.!?;。；]\s+(?!it|here|that|number|no\b|\W*$)[^\s0-9]|。.{4}"
    r"|\n(?!\W*(?:(?:value|number|no|name: [\w ]{1,24}\n\W*number)\W*)?$)"
    r"|[,&] ?[\"']?(?!value|number)[a-z][a-z ]*[\"']? ?[:=]\W*$"
)
_LEADS_TO_A_VALUE = (
    r"(?:^\W*|\b(?:is|was|be|reads|says|it's)(?: \w+ly| just| now)? |[:=>是为]\W*|\("
    r"| (?:number|no|value)\W*)$"
)
_LEADS_TO_A_LABEL = (
    r"[\"'`*]{0,2}(?: (?:is|was|as|for)(?: (?:the|my|our|your|his|her|their|\w+'s))?(?: \w+){0,2}? "
    r"| ?[(（](?:\w+ ){0,3}?| (?:<-|#|//|-|—) (?:\w+ ){0,2}?| ?就?是[^\x00-\x7f]{0,6}?| (?=户名))"
)
_OF_A_CARD = r"card|visa|amex|\bexp\w*\W{1,3}(?:\w+ )?\d\d? ?/ ?\d\d|卡|有效期"
_NAMES_A_CARD = r"(?:bank|credit|debit|payment|card n|cc n|卡号|信用卡|银行卡)"


def _words(text: str) -> str:
    text = compiled("(?<=[a-z])(?=[A-Z])|_").sub(" ", text.replace("\\n", "\n"))
    return text.lower()


def _kind(label: Match, number: str, around: str) -> str | None:
    """What a number with this label is, if it has the shape of one."""
    name, digits = label.lastgroup or "", len(accounts.digits_of(number))
    words = label[name]
    if name in ("cvv", "code"):
        is_code = digits == 3 or (digits == 4 and not number.startswith("20"))
        is_cards = (
            name == "cvv"
            or compiled(_OF_A_CARD).search(around)
            or words.startswith(("three", "digit"))
        )
        return "cvv" if is_code and is_cards else None
    if name == "ssn":
        return name if digits == 9 else None
    if name == "sin":
        return name if digits == 9 and accounts.passes_luhn(number) else None
    if name == "card":
        # A mistyped number fails its check, and still gives the card away.
        is_whole = compiled(_NAMES_A_CARD).match(words) and digits in (15, 16, 19)
        return name if is_whole or accounts.is_card(number) else None
    if name == "routing_number":
        is_named = compiled(r" (?:number|no\b|num\b|#)").match(label.string, label.end())
        is_canadian = compiled(r"[0-9]{5}(?:-[0-9]{3})?$").match(number) and words == "transit"
        if (digits == 9 and (is_named or accounts.is_routing_number(number))) or (
            is_canadian and (is_named or digits == 8)
        ):
            return name
        return None
    if not 7 <= digits <= 20 or compiled(r"[0-9]{4}-[01][0-9]-[0-3][0-9]").match(number):
        return None
    if name == "bank" and digits == 9 and accounts.is_routing_number(number):
        return "routing_number"
    if digits > 14 and accounts.is_card(number):
        return "card"
    if name == "account":
        is_numbered = compiled(r" (?:number|no\b|#)").match(label.string, label.end())
        if not (is_numbered or accounts.speaks_of_banking(around)) or accounts.is_online(around):
            return None
    return "bank_account"


def _labelled(match: Match) -> Iterator[Span]:
    number, is_short = match[0], len(match[0]) <= 4
    # A label before an earlier long number is that number's.
    lead = _words(compiled("[0-9]{5}").split(before(match, _REACH))[-1])
    rest = _words(match.string[match.end() : match.end() + 48])
    if compiled(_UNIT).match(rest):
        return
    around, kind = f"{lead} {rest}", None
    is_another = compiled(_ANOTHER).search(lead, max(0, len(lead) - 32))
    for label in () if is_another else reversed(list(compiled(_LABEL).finditer(lead))[-3:]):
        gap = lead[label.end() :]
        if compiled(_BREAK).search(gap):
            break
        is_vague = is_short or label.lastgroup in ("bank", "account")
        if is_vague and not compiled(_LEADS_TO_A_VALUE).search(gap):
            continue
        if kind := _kind(label, number, around):
            break
    if not kind and not is_another:
        named = compiled(_LEADS_TO_A_LABEL + _LABEL).match(rest)
        kind = _kind(named, number, around) if named and named.lastgroup != "code" else None
    if kind:
        yield *match.span(), kind


def _short(match: Match) -> Iterator[Span]:
    # Short numbers are everywhere, so a label is first looked for in the cheapest way.
    around = match.string[max(0, match.start() - _REACH) : match.end() + 48].lower()
    if any(clue in around for clue in _CODE_CLUES.split("|")) or "cv2" in around:
        yield from _labelled(match)


RULES = (
    Rule(_CLUES, rf"(?=[0-9](?:[ -]?[0-9]){{4}}){_NUMBER}", _labelled, needs="000", anywhere=True),
    Rule(_CODE_CLUES, rf"(?=[0-9]){_SHORT_NUMBER}", _short, needs="000", anywhere=True),
)
