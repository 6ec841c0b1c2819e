"""Strings that look like secrets, in a sentence or a command that speaks of one.

People say where a secret goes in too many ways to list, so here its looks do most of the work.
"""

from collections.abc import Iterator

from alaya.redaction.scanning import Match, Rule, Span, before, compiled, groups
from alaya.redaction.values import is_code, is_placeholder, is_random, strength_of

_REACH = 100  # Characters from a cue to its secret: a long clause.
_LONGEST = 512
_CANDIDATE = r"(?<![\w!@#$%^&*+/~?.\\-])(?:\*\*)?+([\w!@#$%^&*+/~?.-]{8,}+={0,2})(?![\w=(]|:/)"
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
    r"(?:(?i:sign|verify|hmac|fernet|crypt|cipher|jwt|client|auth)[\w.]*\((?:[^()]*, ?)?b?[\"']"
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
    is_generated = len(value) >= 20 and is_random(value)
    is_hex = bool(compiled(r"(?:0x)?[0-9a-fA-F-]+$").match(value))
    is_chosen = not is_hex and _looks_chosen(value)
    if not (is_generated or is_chosen):
        return False
    if is_chosen and compiled(_AFTER_A_USER).search(lead):
        return not compiled(r"mkdir|cargo|compose|dotnet|mvn|gradle|git |cp |grep|npm").search(lead)
    if is_generated and compiled(_IN_A_CALL).search(lead):
        return not is_hex or not compiled(r"\([\"']$").search(lead)
    if after := compiled(_NAMED_AFTER).match(rest):
        return is_generated or bool(compiled(_IS_PASSWORD).match(after[1]))
    for cue in reversed(list(compiled(_CUE).finditer(lead.replace("İ", "I").lower()))[-2:]):
        gap, name = lead[cue.end() :], lead[max(0, cue.start() - 16) : cue.end()]
        if compiled(_OTHER).search(gap):
            return False
        is_given = bool(compiled(r"(?:^|[:=是为成]|\b(?:is|was|to|use|it's|now))\W*$").search(gap))
        if compiled(_IS_PASSWORD).match(cue[0]) and is_chosen:
            is_beside = not compiled(_USER).search(gap) and not gap.endswith(("(", "{", "="))
            is_sure = cue[0].startswith(("pass", "pw", "密", "口")) or not gap.endswith("is ")
            is_near = len(gap) <= 12 or bool(compiled(r"(?:with|/|,) \W*$").search(gap))
            return (is_given and is_sure) or (is_beside and _is_no_name(value, is_near=is_near))
        strength = "weak" if cue[0] in ("webhook", "totp", "otp", "2fa") else strength_of(name)
        # A hash or an id looks the same in hexadecimal, so then the cue must be a sure one.
        if strength in ("secret", "password") and is_given and (is_generated or is_random(value)):
            return len(value) >= 12
        is_spoken = (
            compiled(r"(?:\w|[^\0-~]) ?key$").search(name) and '"' not in gap and "=" not in gap
        )
        if strength and is_generated and (not is_hex or (is_spoken and is_given)):
            return True
    return False


def _near_a_cue(match: Match) -> Iterator[Span]:
    """The match runs from a word's first digit to its end."""
    text = match.string
    head = compiled(r"[!-~]*+").match(before(match, _LONGEST)[::-1])
    for found in compiled(_CANDIDATE).finditer(
        text, match.start() - len(head[0] if head else ""), match.end()
    ):
        value = found[1].rstrip(".?").removesuffix("**")
        start, end = found.start(1), found.start(1) + len(value)
        value, lead = value[:_LONGEST], text[max(0, start - _REACH) : start]
        if (
            len(value) >= 8
            and compiled(r"(?=.*\d).*[A-Za-z]").match(value)
            and not (compiled(_SOMETHING_ELSE).match(value) and not _is_base64(value))
            and not compiled(r"://\S*$").search(lead)
            and _is_cued(value, lead, text[end : end + 60])
            and not (is_code(value) or is_placeholder(value))
        ):
            yield start, end, "credential"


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
        "|密码|口令|钥|令牌|凭|授权码",
        # In a long word and near a letter, which most numbers are not.
        r"[0-9](?:(?<=[!-~]{5})|(?=[!-~]{4}))"
        r"(?:(?<=[A-Za-z].)|(?<=[A-Za-z]..)|(?<=[A-Za-z]...)|(?=\S{0,8}[A-Za-z]))[!-~]*+",
        _near_a_cue,
        needs="0",
        anywhere=True,
    ),
    Rule(
        "phrase|pass|mnemonic|助记词|口令|密码",  # Several plain words.
        r"(?i:phrase|password|mnemonic|助记词|口令|密码)"
        r"(?:(?: for(?: [\w-]{1,20}){1,3}?)? is:? | ?[:=是为] ?)"
        rf"[\"']?({_PLAIN_WORD}(?: {_PLAIN_WORD}){{3,23}}+|[a-z]{{3,8}}"
        rf"(?: [a-z]{{3,8}}){{11,23}}+(?=[\"']))"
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
