"""Credentials that follow their name: in settings, in code and in sentences."""

from collections.abc import Iterator

from alaya.redaction.scanning import Match, Rule, Span, before, compiled
from alaya.redaction.values import (
    Setting,
    Strength,
    is_code,
    is_mixed,
    is_placeholder,
    is_random,
    is_secret,
    strength_of,
)

_CHINESE = "密码|密碼|口令|密钥|秘钥|私钥|密鑰|金鑰|令牌|凭证|授权码|パスワード|비밀번호"
_CLUES = f"pass|pw|secret|token|cred|key|auth|identified|psk|salt|pepper|pin|_pat|{_CHINESE}"
_RARER_CLUES = (  # Looked for only where there is a sign.
    "_sk|license|licence|encrypt|cookie|bearer|otp_seed|sonar.login|kennwort|wachtwoord|senha"
)
_HAN = r"[^\x00-\u2fff，。；、！？]"  # Far quicker to compile than the range of Chinese itself.
_QUOTE = r"""\\{0,3}["'`]"""
_LINKS = {
    # `name: DB_PASSWORD`, then `value: …`, in YAML, JSON or XML.
    "paired": rf"(?:,?\s{{1,40}}+(?:type=\"[\w.]{{1,32}}\" )?(?:\w{{1,9}}:)?|,)(?:{_QUOTE})?"
    rf"(?i:value|default)(?:{_QUOTE})? ?[:=] ?"
    r"|\s{0,40}+\{\s{1,40}+(?:\w{1,16} {1,16}=[^\n]{1,80}+\s{1,40}+){0,3}default {1,16}= "
    r"|</\w{1,9}>\s{0,40}+<(?:value|string)>",
    "block": r": [|>][+-]?\r?\n[ \t]{1,40}+",
    # `= []byte("…")`, `= new SecureString("…")` and `: str = Field(default="…")`.
    "wrapped": r"(?:: \w{3,12})? ?:?= ?(?:new )?(?:\[\]byte|(?:Secret|Secure)\w{0,8}(?:::\w{3,4})?"
    r"|String(?:::from)?|Some|bytes(?:\.fromhex)?|Buffer\.from|[\w.]{0,20}[gG]etBytes|useState"
    r"|Field)\((?:default=)?(?=b?[\"'])",
    "sign": r"(?:: ?[&A-Za-z\[\]]{3,12}(?= = )| string(?= = ))?"
    r"[ \t]{0,40}+(?::=|=>|[?+]?=(?!=)|===?(?= ?[\"'])|(?:->|<-)(?= )|:|%3[Dd])"
    r"(?:\*\*(?= ))?[ \t]{0,40}+",
    "said": r"(?: (?:for|of|on|to|in|at)(?: [\w.@'/-]{1,40}+){1,5}?| \([^()\n]{1,40}\))?"
    r"(?:(?:(?: has been|'s been| was| is| got)? (?:set|reset|changed|updated|rotated) to"
    r"| (?:is|ist|was|to|as|be|remains)|'s| (?:should|will|would|must) be)"
    r"(?: (?:now|still|just|currently|actually|simply))?[:,]? |: | [-—] )"
    rf"| ?{_HAN}{{0,8}}?(?:[是为為成用は]了?|:) ?:? ?",
    "element": r"(?: [\w:]{1,20}=\"[^\"\n]{0,40}\"){0,3}>\s{0,40}+(?:<!\[CDATA\[)?"
    r"(?=[^\s<]{1,512}+\s{0,40}+</)",
    # `setPassword("…")`, and `getenv("PASSWORD", "…")`.
    "argument": r"(?:\(|(?<=[\"']), ?|(?<=[\"'])\)? (?:\|\||\?\?|or) | (?:\|\||\?\?) )(?=[\"'])",
    "cell": r" {0,40}+\| {1,40}+(?=[^\s|]{1,256}+ {0,40}+\|)",
    "space": rf"(?i: (?:with \w{{1,32}} )?by)?[ \t]{{1,40}}+|(?<={_HAN})",
}
# Unquoted, it runs to a space, or to the next setting of a URL, a call or a connection string.
_BARE = (
    r"""(?:[\w=+/.:?-]|(?!["`]|'(?![A-Za-z0-9])|(?<![A-Za-z0-9])'|\\[nr"]|</|\]\]>"""
    r"""|[,;](?![!#-&(-~])|[&,;][A-Za-z][\w .-]{1,32}=)"""
    r"[!-~\xa1-\u024f])"
)
_LONGEST = 128  # Enough of a value to judge it by.
_VALUE = (
    rf"(?:(?:[bruNE@]|\*\*)?(?P<quote>\"\"\"|'''|{_QUOTE})(?![),;+]\W|\s|(?P=quote))"
    r"(?P<quoted>(?>\\[\"']|[^\n]){1,512}?)(?P=quote)(?![A-Za-z0-9])"
    rf"|(?:\*\*(?=\w)|{_QUOTE}(?=\w{{8}}))?(?P<bare>(?![\"'`])(?>{_BARE}{{4,{_LONGEST}}})))"
)
_NAMED = (
    r"(?!(?<=[a-z])pin|pass(?:ion|ed|ing|es)|author(?!iz)|(?<=in)cred"
    r"|key(?: [a-z]{5,}+[ ,.]|word))"  # Common, and no names.
    rf"(?P<name>{_CHINESE}|(?i:pin (?:code|number)|pass phrase|sonar\.login)|[\w-]{{2,40}}+)"
    rf"(?:{_QUOTE})?(?:\]|\*\*|\}})?"
    f"(?:{'|'.join(f'(?P<{name}>{link})' for name, link in _LINKS.items())}){_VALUE}"
)
_NAME_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
# What a sentence says of a password, when it does not give it.
_PREDICATE = (
    r"(?i)(?:\w+(?:ed|ing|ble|ly|ive|less|ful|ent|al|ory|ary|ous)|(?:in)?(?:correct|valid|secure)"
    r"|wrong|right|strong|weak|short|long|blank|safe|unsafe|unique|same|fine|good|okay|there|here"
    r"|known|given|shown|reset|sent|lost|gone|private|public|simple|complex|stale|ready|below|above"
    r"|\w+(?:er|est)|random|plaintext|enough|forgotten|stolen|written|broken|chosen|login|access)$"
)
_DIRECTIVES = ("requirepass", "masterauth", "identified")
_DESCRIPTION = r"[A-Za-z]+[0-9]*-[a-z]+ed$|[0-9]+-?[a-z]+$|(?i:sha|aes|base|utf|argon|pbkdf)\W?\d"


def _named(match: Match) -> Iterator[Span]:
    lead = before(match, 48)
    head = lead.rstrip(_NAME_LETTERS) if match["name"].isascii() else lead
    name = lead[len(head) :] + match["name"]
    if name.lower() in ("key", "token", "pin", "pass") and head.endswith(" "):
        name = f"{head[len(head[:-1].rstrip(_NAME_LETTERS)) :]}{name}".lstrip()  # `API key`.
    strength = strength_of(name)
    if not strength:
        return
    start, end = match.span("quoted" if match["quote"] else "bare")
    if not match["quote"]:
        end = start + len(_trimmed(match["bare"]))
    value = match.string[start:end]
    if strength == "bare" and value.islower():
        return  # By far the most common case, as in `key=len`.
    if _is_given(match, head, name, strength, value):
        if len(match["bare"] or "") == _LONGEST:
            rest = compiled(f"(?>{_BARE}*)").match(match.string, match.end())
            end = rest.end() if rest else end
        yield start, end, "credential"


def _trimmed(value: str) -> str:
    """Without the punctuation of the sentence or the code around it."""
    value = value.rstrip(".:").removesuffix("**")
    for opening, closing in ("()", "[]", "{}"):
        if value.endswith(closing) and opening not in value and not value[:-1].isalpha():
            value = value[:-1]
    return value


def _is_given(match: Match, head: str, name: str, strength: Strength, value: str) -> bool:
    setting = _setting(match, head, name, value)
    if name.lower() == "identified" and not (name.isupper() or "user" in head.lower()):
        return False  # Only in SQL is that a password.
    if name.lstrip("- ") == "PASS" and match["sign"] != "=":
        return False  # A test's verdict.
    is_spoken = match["said"] is not None or match["space"] is not None
    if match["argument"] and not _takes_a_secret(match, head, name, value):
        return False
    if match["space"] is not None and setting != "configured":
        # Nothing but nearness ties the two, so a quoted word is more likely a name than a value.
        if name.lower().endswith(" pass") or name.lower() == "pass":
            return False  # The verb.
        is_sql = match["quote"] == "'" and (name.isupper() or "user" in head.lower())
        if not is_sql and compiled(r"=[^=]|[(\[]|[a-z]{3}/[a-z]{3}").search(value[:24]):
            return False  # The next setting, a call or a path.
        if not is_sql and not (is_mixed(value) or (value.isdigit() and strength != "secret")):
            return False
    if setting == "loose" and compiled(_DESCRIPTION).match(value) and not is_random(value):
        return False  # "The token is base64-encoded."
    if is_spoken and match["quote"] == "`" and is_code(value):
        return False
    if is_secret(strength, value, setting):
        return True
    if name.lower().endswith("passcode") and is_secret("pin", value, setting):
        return True
    # "My password is swordfish."
    return bool(
        strength == "password"
        and match["said"]
        and compiled(r"(?:is|was|是|为|成)(?: just| still| simply)?:? ?$").search(match["said"])
        and compiled(r"[A-Za-z]{6,}$").match(value)
        and compiled(r"\.?(?:$|[\r\n,，。])|(?<=\.) ").match(match.string, match.end())
        and not (compiled(_PREDICATE).match(value) or is_placeholder(value) or is_code(value))
    )


def _takes_a_secret(match: Match, head: str, name: str, value: str) -> bool:
    """Most calls that mention a secret take its name or a prompt, as lists of names do."""
    if match["argument"] == "(":
        is_setter = compiled(r"(?i)(?:set|with)\w+|password").fullmatch(name)
        return bool(is_setter) or (is_mixed(value) and " " not in value)
    if "," not in match["argument"]:
        return True
    is_pair = head[-2:-1] == "(" and match.string.startswith(")", match.end())
    return (is_pair and name.isupper() and not value.isupper()) or (
        is_mixed(value) and not compiled(r"[a-z_]+[0-9]?$").match(value) and " " not in value
    )


def _setting(match: Match, head: str, name: str, value: str) -> Setting:
    if match["quote"]:
        return "quoted"
    if match["paired"] or match["block"] or match["element"]:
        return "loose" if is_code(value) and match["paired"] else "configured"
    sign = match["sign"] or ""
    # A `.env` file holds no code, so there `DB_PASSWORD=my_dog_rex` names no variable.
    if sign == "=" and name.isupper() and not compiled(r"[\w.]+[(\[]").match(value):
        return "configured"
    if is_code(value):
        return "loose"
    is_last = bool(compiled(r"[ \t]{0,40}(?:$|[\r\n]|\\n| #)").match(match.string, match.end()))
    if sign == "=":
        is_argument = head.endswith(("(", ", ")) or match.string.startswith(",", match.end())
        return "loose" if is_argument and value.isalpha() else "configured"
    line = head.rpartition("\n")[2]
    if match["space"]:
        is_directive = name.startswith("-") or name.lower() in _DIRECTIVES
        is_directive &= name.lower() != "identified" or "by" in match["space"].lower()
        is_directive |= bool(compiled(r"\b(?:ENV|ARG|setx?|setenv|login \S+) $").search(line))
        is_word = value.isalpha() and not is_last and not match["space"].strip()
        return "configured" if is_directive and value[0] != "-" and not is_word else "loose"
    if not is_last or compiled(_PREDICATE).match(value):
        return "loose"
    # Alone on its line, it is YAML or INI. Code would be indented, and a type capitalised.
    if sign.strip() == ":" and not value.istitle() and compiled(r"[\s-]*(?:\w+\.)*$").match(line):
        return "configured"
    return "configured" if sign.strip() == "=" and not line and not name.isupper() else "loose"


RULES = (
    Rule(_CLUES, _NAMED, _named),
    *(Rule(_RARER_CLUES, _NAMED, _named, needs=sign) for sign in ":="),
)
