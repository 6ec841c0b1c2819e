"""What a person is paid, and the coarse bracket that can stand for it."""

from bisect import bisect_right

from alaya.redaction.scanning import Match, Rule, before, compiled, groups

# Wide enough to hide the figure, whether it is an hour's pay, a month's or a year's.
_EDGES = (0, 25, 50, 100, 500, 1_000, 5_000, 10_000, 25_000, 50_000)
_YEARLY_EDGES = (100_000, 150_000, 200_000, 300_000, 500_000, 1_000_000)
_SCALES = {"k": 1e3, "千": 1e3, "g": 1e3, "t": 1e3, "w": 1e4, "万": 1e4, "l": 1e5, "m": 1e6}


def amount_of(value: str) -> int | None:
    """Of a range, its lower end. No currency is converted."""
    found = compiled(
        r"(?i)(\d{1,3}(?:[,. ]\d{2,3})*[,. ]\d{3}(?!\d)|\d{1,12})(\.\d+)?"
        r"(?:(?: ?- ?| to )\D?[\d.]+)? ?([千万]|(?:[kwm]|grand|thousand|million|lakhs?)\b)?"
    ).search(value[:64])
    if not found:
        return None
    number = float(compiled(r"\D").sub("", found[1]) + (found[2] or ""))
    return round(number * (_SCALES[found[3][0].lower()] if found[3] else 1))


def bracket(amount: int) -> str:
    edges = _EDGES + _YEARLY_EDGES
    place = bisect_right(edges, amount)
    upper = f"-{_short(edges[place])}" if place < len(edges) else "+"
    return f"[compensation:{_short(edges[place - 1])}{upper}]"


def _short(edge: int) -> str:
    if edge >= 1_000_000:
        return f"{edge // 1_000_000}m"
    return f"{edge // 1_000}k" if edge >= 1_000 else str(edge)


_SIGN = r"(?:(?:US|CA?|AU?)?[$€£¥￥₹] ?|(?:usd|eur|gbp|cad|aud|cny|rmb|inr|chf) ?)"
_FIGURE = r"(?:\d{1,3}(?:[,.]\d{2,3}){0,2}[,.]\d{3}|\d{1,9})(?:\.\d{1,2})?(?!\d)"
_SCALE = r"(?: ?(?:[kw]|grand|thousand|million|lakhs?)\b|m\b| ?[千万])"
_CURRENCY = (
    r"(?: ?(?:usd|eur|gbp|cad|aud|cny|rmb|inr|chf|dollars|euros|pounds|bucks|yuan)\b| ?[元块€])"
)
_UP_TO = rf"(?:(?: ?- ?| to ){_SIGN}?{_FIGURE}{_SCALE}?)?"
_AMOUNT = rf"{_SIGN}?{_FIGURE}{_SCALE}?{_UP_TO}{_CURRENCY}?(?![\w%])"
_MONEY = rf"(?={_SIGN}|{_FIGURE}(?:{_SCALE}|{_CURRENCY})){_AMOUNT}"
_ROUGHLY = (
    r"(?:(?:about|around|roughly|approximately|nearly|almost|only|just|over|under|now) |~){0,2}"
)
_PERIOD = (
    r"(?: ?(?:/ ?|per |an? |each )(?:year|yr|annum|month|mo|week|wk|day|hour|hr|h)\b"
    r"| (?:annually|yearly|monthly|hourly|base|gross|net|before tax|after tax|salary)\b)"
)
_OWNER = r"(?i)(?:\b(?:my|his|her|your|their)|\w's) (?:\w+ ){0,2}$"
_EARNER = (
    r"(?:(?i:\b(?:i|he|she|you|who|wife|husband|partner|manager|engineer|colleague|coworker))"
    r"|(?<=[a-z,] )[A-Z][a-z]+|(?:^|(?<=[.\n] )|(?<=\n))(?!It|We|Th|App|Site)[A-Z][a-z]+)"
    r"(?:'m|'s|'re|'d|'ll| am| is| was| are| will| would| used to)?"
    r"(?: (?:only|now|currently|still|be|being|gets?|got|getting)){0,2} $"
)


def _is_pay(match: Match) -> bool:
    """Words such as `bonus` and `income` are pay only when they are someone's."""
    is_bare = match[1].isdigit()
    if (
        is_bare
        and (len(match[1]) < 4 or compiled(r"(?:19|20)\d\d$").match(match[1]))
        and (not compiled(_PERIOD).match(match.string, match.end()))
    ):
        return False
    lead = before(match, 40)
    if compiled(r"(?i)\b(?:average|median|minimum|typical|total(?= sal)|market) (?:\w+ )?$").search(
        lead
    ):
        return False
    if compiled(r"(?i)salary|wage|paycheck|compensation|[^a-z]").match(match[0]):
        return True
    return bool(
        compiled(_OWNER).search(lead)
        or (
            compiled(r"(?i)(?:base|total|annual|sign(?:ing|-on)|hourly|take-home|pay)[ _]$").search(
                lead
            )
            and not match[0].lower().startswith("income")
        )
        or compiled(r"(?i)(?:got|gave me|received) an? $").search(lead)
    )


def _is_earned(match: Match) -> bool:
    verb, lead = match[0].lower(), before(match, 48)
    if compiled(r"(?:pays?|paying|offered) (?:me|him|her)").match(verb):
        return bool(compiled(_PERIOD).match(match.string, match.end()) or _is_large(match[1]))
    if verb.startswith("paid") and not compiled(r"(?:'m|'s| am| is| was|g[eo]t\w*|being) $").search(
        lead
    ):
        return False  # Who paid was a customer.
    has_period = compiled(_PERIOD).match(match.string, match.end())
    is_clear = has_period or (
        _is_large(match[1])
        and not compiled(r" [a-z]+s\b| (?:from|on|in)\b").match(match.string, match.end())
    )
    return bool(is_clear and compiled(_EARNER).search(lead))


def _is_large(value: str) -> bool:
    return (amount_of(value) or 0) >= 20_000


RULES = (
    Rule(
        "salary|wage|pay|comp|income|bonus|raise|stipend|tc|ote|rate",
        r"(?i)(?:salary|(?<![a-z])"
        r"(?:wages?|paycheck|pay|comp(?:ensation)?|income|bonus|raise|stipend"
        r"|(?-i:TC|OTE)|(?:(?<=hourly )|(?<=day )|(?<=pay ))rate))(?![a-z])"
        r"(?: (?:at|for|as) (?:[a-z]{1,20} ){0,2}?[a-z]{1,20})?"
        r"(?:\W{1,5}|(?: (?:is|was|of|to|at|from"
        r"|will|would|be|has|been|now|went|up|rose|increased|raised|bumped|currently|range|offer"
        rf"|expectation)){{1,5}}:? )(?<![<>$-])(?<![<>] ){_ROUGHLY}({_AMOUNT})",
        groups("compensation", _is_pay),
        needs="0",
    ),
    Rule(
        "make|making|made|earn|paid|pay|offered|take|bring",
        r"(?i)\b(?:makes?|making|made|earn(?:s|ed|ing)?|paid"
        r"|(?:pays?|paying|offered) (?:me|him|her)"
        rf"|(?:take|bring)s? home) {_ROUGHLY}({_MONEY}|{_AMOUNT}(?={_PERIOD}))",
        groups("compensation", _is_earned),
        needs="0",
    ),
    Rule(
        " salary| raise| bonus| base",
        rf"(?i)(?<![\w,.$])({_MONEY})(?= (?:(?:annual |base |yearly )?salary(?! (?:budget|cap))"
        r"|(?:pay )?raise\b|(?:signing|sign-on|annual) bonus|base(?: pay| plus| ?\+)))",
        groups("compensation"),
        needs="0",
        anywhere=True,
    ),
    Rule(
        "薪|工资|年终奖|总包|收入",
        r"(?i)(?:(?<=[年月时日底起加涨])薪|薪[资水酬]|工资|年终奖|总包"
        r"|(?:(?<=[我他她][的年月])|(?<=[我他她]的[年月]))收入)"
        r"(?:[是为有约才到了:]|大概|只有|涨|税[前后]|每个?月|一个月|现在| ){0,6}"
        rf"({_AMOUNT})(?! ?[号日月年个人])",
        groups("compensation"),
        needs="0",
    ),
)
