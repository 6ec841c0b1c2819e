"""Strings that look like secrets, in a sentence or a command that speaks of one.

People say where a secret goes in too many ways to list, so here its looks do most of the work.
"""

from collections.abc import Iterator

from alaya.redaction.scanning import Match, Rule, Span, before, compiled, groups
from alaya.redaction.values import (
    ELSEWHERE,
    WORD_AND_NUMBER,
    is_chosen,
    is_code,
    is_generated,
    is_placeholder,
    is_random,
    strength_of,
)

_REACH = 100  # Characters from a cue to its secret: a long clause.
_LONGEST = 512
_CANDIDATE = r"(?<![\w!@#$%^&*+/~?.\\-])(?>(?:\*\*)?)([\w!@#$%^&*+/~?.-]{8,}+={0,2})(?![\w=(]|:/)"
# Addresses, paths, files, versions, tickets, and the names of algorithms and standards.
_SOMETHING_ELSE = (
    r"[-/~.$@#&*]|.*@[\w-]+\.|.*\.[A-Za-z][a-z0-9]{0,5}$|.*\d\.\d|[A-Z\d]+"
    r"(?:_[A-Z\d]+){2,}$|[A-Z]+-\d+$|.*[a-z]{3}/[a-z]{2}"
    r"|\d+-?[A-Za-z][a-z]+(?:-[a-z]+)*\W*$|\d{4}-\d\d-|[a-z]{2,8}_[0-9a-f]{8,}$"
    r"|(?i:.*(?:sha-?\d|pbkdf|argon2|base64|oauth|aes-?\d|rsa-?\d|utf-?8|ed25519|x509|rfc-?\d"
    r"|fido2|md5|int\d\d|win32|iso-?\d|chacha|python\d|auth0|1password))"
)
_CUE = (
    r"(?:pass(?:word|wd|phrase|code)|pwd?|\bcreds|secret|token|credential|key|\bpat|log ?in|sign in"
    r"|webhook|t?otp|2fa)(?![a-rt-z])|\bauth(?= \S*$)|密码|口令|[密秘私]钥|令牌|凭[证据]|授权码"
)
_IS_PASSWORD = r"(?i)pass|pw|cred|log|sign|auth|密码|口令"
# No cue is needed right after a user's name, or in a call that takes a key.
_AFTER_A_USER = (
    r"(?:(?i:connect\w*|PDO|client)\(.*[\"'], ?[\"']|[\"'](?:root|admin|sa|postgres)[\"'], ?[\"']"
    r"|(?:net user|add_user|change_password) \S+ | -u \w+,|\b(?:admin|root) ?/ ?"
    r"|\buser(?:name)?:? \S+ (?:and )?pass:? | -[pPw] ?[\"']?)$"
)
_IN_A_CALL = (
    r"(?:(?i:sign|verify|hmac|fernet|crypt|cipher|jwt|client|auth)[\w.:]*\((?:[^()]*, ?)?b?[\"']"
    r"|AKIA\w{16}[\"']?[,:\s]+[\"']?)$"
)
# Between a cue and a string, these show that the string is something else.
_OTHER = (
    r"(?i)(?<![a-z])(?:commit|sha\d*|hash|digest|checksum|ids?|uuid|guid|fingerprint|version|rev"
    r"|trace|public|ssh-\w+|ed25519|integrity|etag|branch|ticket)"
    r"(?![a-z])|提交|哈希|编号|公钥"
    r"|\. (?!it|here|use|try|(?:the )?(?:new|old|current|value))"
    r"|。|[^:：\s`#*]\s*\n.*\w"
)
_USER = r"(?i)(?:\b(?:user(?:name)?|account|for|of|on|in|at|from|by|host|server)|用户名?|账号)\W*$"
_NAMED_AFTER = (
    r"(?i)[\"'`*]{0,2}"
    r"(?: (?:as|is|was|for) (?:the|my|our|your|a|his|her|their|its)(?: [\w'-]+){0,3}? "
    r"| (?:<-+|←|#|//|-|—|\() ?(?:\w+ ){0,3}?|,? (?:that|this)"
    r"(?:'s| is) (?:the|my|our)(?: \w+){0,3}? "
    r"| ?(?:就?是|作为|当作?|这[个串])[^，。\n]{0,12}?)"
    r"(pass(?:word|phrase)|secret|token|key|密码|口令|[密秘私]钥|令牌)"
    r"(?! (?:reset|hash|polic|id\b))"
)
# These speak of getting in, or of keeping others out, without naming a secret. Anywhere on its
# line, one is enough for a string that could be nothing but a password or a key.
_HINT = (
    r"pass(?:word|wd|phrase|code|e\b)|\bp/w|\bpwd?\b|\bcreds|credential|secret|wi-?fi|\bssid"
    r"|unlock|(?:en|de|b)crypt|authenticat|\bauth\b|\blog ?in\b|\bsign in\b|superuser|create_?user"
    r"|keystore|\bconnect as|protected (?:by|with)|\bsigns? (?:\w+ ){1,3}with|\bsudo\b|\bsmtp"
    r"|(?:api|access|private|aes|signing)[ _-]?key|(?:\b|_)token\b|\baes\.|minio"
    r"|\bacl |user \w+ on "
    rf"|\bu(?:ser)?: ?\S+ /?p:|{ELSEWHERE}|contraseña|пароль"
    r"|密[码碼]|[钥鑰]|登[录錄陆]|鉴权|认证|解锁"
)
# The string's own label, which counts for more than any cue farther off.
_LABELLED_OTHERWISE = (
    r"(?:(?<![A-Za-z])(?i:(?<!secret.)(?<!session.)ids?|uu?id|sha\d*|hash|digest|checksum|commit|rev"
    r"|etag|version|model|user(?:name)?|host|ssid|branch|(?:code|host|nick)?name|named|called"
    r"|nonce|iv)|(?<![Ss]ecret)(?<=[a-z])I[dD]|--- PASS)"
    r"\\?[\"']?(?: ?[:=] ?| is | )\\?[\"'`]?$"
)
_HANDED_OVER = (
    r"(?:[\"'`:=，>是]|[:=] "
    r"|\b(?:is|was|with|using|(?<=ed )by|use|typed?|enter|\S+@\S+ and) |admin )$"
)
_A_KEY = (
    r"(?:api|access|private|aes|signing|secret|admin|my|the)[ _-]key|\baes\.|secret|\bsk(?= ?[是:])"
    r"|\b(?:sign|encrypt|authenticate)s? (?:\w+ ){0,3}with|盐|签名用"
)


def _is_hinted(value: str, lead: str, rest: str) -> bool:
    lead, rest = lead.rpartition("\n")[2], rest.partition("\n")[0]
    if compiled(r"[\"']?(?: ?[:=]|\()|[\"']?\.[a-z]+\b(?<!equals)(?<!encode)").match(rest):
        return False  # A name, and no value.
    line = f"{lead} {rest}".lower()
    if compiled(r"(?i)public|公钥|ssh-(?:rsa|ed)|commit|checksum|integrity").search(line):
        return False
    if compiled(r"[0-9a-f]{32,}$").match(value):
        # A hash or an id looks the same, so it must be handed over, and as a key.
        is_given = compiled(r"(?:[\"'是]|\b(?:is|it's|with) )$").search(lead.lower())
        return bool(is_given and compiled(_A_KEY).search(line)) and not compiled(
            r"(?<![a-z])(?:ids?|hash|sha\d*|md5|digest|fingerprint|cache|hexdigest)(?![a-z])"
        ).search(line)
    if not compiled(_HINT).search(line):
        return False
    if is_generated(value):
        return True
    # `Windows11` and `Ubuntu2204` pass for passwords, unless they are handed over as one.
    is_handed = compiled(_HANDED_OVER).search(lead) or compiled(r"(?i)password(?: is|'s)").search(
        lead
    )
    if compiled(WORD_AND_NUMBER).match(value) and not is_handed:
        return False
    is_placed = compiled(r"(?i)(?:\b(?:on|in|for|of|from|the|an?|import|class|new) |[\w.][/\[])$")
    return is_chosen(value) and not is_placed.search(lead)


def _looks_chosen(value: str) -> bool:
    """Like a password: with both cases or a symbol, or a word and then a number."""
    return len(value) <= 64 and bool(
        compiled(
            r"(?=.*[a-z])(?=.*[A-Z])|(?=.*[A-Za-z]).*[!@#$%^&*+]|[a-z]{6,}\d{2,}[_-]?$"
            r"|(?=.*[g-z])[a-z]+\d+[a-z]+\d"
        ).match(value)
    )


def _is_no_name(value: str, *, is_near: bool) -> bool:
    """Products are written much as passwords are: `iPhone15Pro`, `SendGridV3`, `Windows11`."""
    if compiled(r"[!@#$%^&*+]").search(value):
        return True
    if compiled(r"[A-Za-z_-]+\d{2,}[_-]?$").match(value):
        return is_near or value[-3:].isdigit()
    return is_random(value) and not compiled(r"[a-z]?[A-Z][a-z]{3,}[A-Z\d]").match(value)


def _is_cued(value: str, lead: str, rest: str) -> bool:
    is_long = len(value) >= 20 and is_random(value)
    is_hex = bool(compiled(r"(?:0x)?[0-9a-fA-F-]+$").match(value))
    is_typed = not is_hex and _looks_chosen(value)
    if not (is_long or is_typed):
        return False
    if is_typed and compiled(_AFTER_A_USER).search(lead):
        return not compiled(r"mkdir|cargo|compose|dotnet|mvn|gradle|git |cp |grep|npm").search(lead)
    if is_long and compiled(_IN_A_CALL).search(lead):
        return not is_hex or not compiled(r"\([\"']$").search(lead)
    if after := compiled(_NAMED_AFTER).match(rest):
        return is_long or bool(compiled(_IS_PASSWORD).match(after[1]))
    for cue in reversed(list(compiled(_CUE).finditer(lead.replace("İ", "I").lower()))[-2:]):
        gap, name = lead[cue.end() :], lead[max(0, cue.start() - 16) : cue.end()]
        if compiled(_OTHER).search(gap):
            return False
        is_given = bool(compiled(r"(?:^|[:=是为成]|\b(?:is|was|to|use|it's|now))\W*$").search(gap))
        if compiled(_IS_PASSWORD).match(cue[0]) and is_typed:
            is_beside = not compiled(_USER).search(gap) and not gap.endswith(("(", "{", "="))
            is_sure = cue[0].startswith(("pass", "pw", "密", "口")) or not gap.endswith("is ")
            is_near = len(gap) <= 12 or bool(compiled(r"(?:with|/|,) \W*$").search(gap))
            return (is_given and is_sure) or (is_beside and _is_no_name(value, is_near=is_near))
        strength = "weak" if cue[0] in ("webhook", "totp", "otp", "2fa") else strength_of(name)
        # A hash or an id looks the same in hexadecimal, so then the cue must be a sure one.
        if strength in ("secret", "password") and is_given and (is_long or is_random(value)):
            return len(value) >= 12
        is_spoken = (
            compiled(r"(?:\w|[^\0-~]) ?key$").search(name) and '"' not in gap and "=" not in gap
        )
        if strength and is_long and (not is_hex or (is_spoken and is_given)):
            return True
    return False


def _near_a_cue(match: Match) -> Iterator[Span]:
    """The match runs from a word's first digit, or first odd capitals, to its end."""
    text = match.string
    head = compiled(r"[!-~]*+").match(before(match, _LONGEST)[::-1])
    for found in compiled(_CANDIDATE).finditer(
        text, match.start() - len(head[0] if head else ""), match.end()
    ):
        value = found[1].rstrip(".?").removesuffix("**")
        start, end = found.start(1), found.start(1) + len(value)
        value, lead = value[:_LONGEST], text[max(0, start - _REACH) : start]
        rest = text[end : end + 60]
        if (
            len(value) >= 8
            and (compiled(r"(?=.*\d).*[A-Za-z]").match(value) or _is_letters_at_random(value))
            and not (compiled(_SOMETHING_ELSE).match(value) and not _is_base64(value))
            and not compiled(r"://\S*$").search(lead)
            and not compiled(_LABELLED_OTHERWISE).search(lead, max(0, len(lead) - 20))
            and (_is_cued(value, lead, rest) or _is_hinted(value, lead, rest))
            and not (is_code(value) or is_placeholder(value))
        ):
            yield start, end, "credential"


def _is_letters_at_random(value: str) -> bool:
    """One key of 32 characters in 280 has no digit."""
    return (
        value.isalpha() and is_generated(value) and len(compiled("[a-z][A-Z]").findall(value)) > 3
    )


def _is_base64(value: str) -> bool:
    """A long random string may hold a slash, or spell an algorithm's name, by chance."""
    shape = r"(?!sha\d+-)(?=.*[A-Z].*[A-Z].*[A-Z].*[A-Z])(?=.*[a-z])[\w+/-]{28,}=*$"
    return bool(compiled(shape).match(value)) and is_random(value)


_PLAIN_WORD = (
    r"(?!(?:the|an?|is|are|was|not|to|in|on|of|for|and|or|that|it|be|by|with|as|at|if|you|your|this"
    r"|too|from|when|only|must|should|\w+ed)\b)[a-z]{3,12}+\b"
)

RULES = (
    Rule(
        "pass|pw|cred|secret|token|key|pat |log|sign|webhook|otp"
        "|0fa|auth| -p| -w| -u|user|admin|root"
        "|connect|pdo(|client|verify|hmac|fernet|crypt|cipher|jwt|akia"
        "|p/w|wifi|wi-fi|ssid|unlock|aes.|minio|protected|sudo|smtp|p:|senha|contrase|kennwort|wachtwoord"
        "|密码|密碼|口令|钥|鑰|令牌|凭|授权码|登录|登錄|登陆|鉴权|认证|解锁|盐|签名|sk是|SK是|пароль|Пароль",
        # In a long word and near a letter, which most numbers are not.
        r"[0-9](?:(?<=[!-~]{5})|(?=[!-~]{4}))"
        r"(?:(?<=[A-Za-z].)|(?<=[A-Za-z]..)|(?<=[A-Za-z]...)|(?=\S{0,8}[A-Za-z]))[!-~]*+",
        _near_a_cue,
        needs="0",
        anywhere=True,
    ),
    Rule(
        "pass|secret|token|key|auth",
        r"[A-Z]{2}(?<=[a-z]..)(?:(?<=[A-Za-z]{12})|(?=[A-Za-z]{10}))[!-~]*+",
        _near_a_cue,
        anywhere=True,
    ),
    Rule(
        "phrase|pass|mnemonic|助记词|口令|密码",  # Several plain words.
        r"(?i:phrase|password|mnemonic|助记词|口令|密码)"
        r"(?:(?: for(?: [\w-]{1,20}){1,3}?)? is:? | ?[:=是为] ?)"
        rf"[\"']?({_PLAIN_WORD}(?>(?: {_PLAIN_WORD}){{3,23}})|[a-z]{{3,8}}"
        rf"(?>(?: [a-z]{{3,8}}){{11,23}})(?=[\"']))"
        r"(?! [a-z])",
        groups(
            "credential",
            lambda match: (
                match[0][:6].lower() != "phrase"
                or compiled(r"(?i)(?:pass|seed|recovery|secret)[ _-]?$").search(before(match, 10))
            ),
        ),
    ),
)
