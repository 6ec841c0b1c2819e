"""Masking credentials, private keys and JWTs before they are stored.

Every pattern starts at a literal or a word boundary and has bounded or possessive repeats, so the
time taken grows with the length of the text and no faster.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from alaya.vocabulary import Personal, Treatment


class Masking(NamedTuple):
    """What is done with each kind of personal detail. A missing kind is allowed."""

    treatments: Mapping[Personal, Treatment]
    key: bytes = b""  # Of tokens. Without one, a token could confirm a guess at its value.


FLOOR = Masking({})
_PERSONAL_MARK = (
    r"\[(?:masked:({0})|({0}):[0-9a-f]{{12}}|(compensation):[0-9km+-]{{1,16}})\]"
).format("email|phone|address|birth_date|compensation|health")

_PROVIDER_KEYS = (
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",  # AWS
    r"gh[pousr]_[A-Za-z0-9]{20,}+",
    r"github_pat_\w{20,}+",
    r"gl(?:pat|ptt|rt|dt)-[\w-]{20,}+",  # GitLab
    r"sk-(?=[\w-]{0,100}[0-9A-Z])[\w-]{20,}+",  # OpenAI, Anthropic; not `sk-learn-style-names`.
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{10,}+",  # Stripe
    r"whsec_[A-Za-z0-9+/=]{20,}+",
    r"x(?:ox[abeoprs]|app)-[A-Za-z0-9-]{10,}+",  # Slack
    r"hooks\.slack\.com/services/[A-Za-z0-9/]{20,}+",
    r"AIza[\w-]{30,}+",  # Google
    r"ya29\.[\w-]{20,}+",
    r"GOCSPX-[\w-]{20,}+",
    r"SG\.[\w-]{16,64}\.[\w-]{16,}+",  # SendGrid
    r"(?:npm|hf|gsk|shpat|shpss|dop_v1|lin_api)_[A-Za-z0-9]{30,}+",
    r"pypi-[\w-]{40,}+",
    r"hv[sb]\.[\w-]{24,}+",  # Vault
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}+",
    r"alaya_[0-9a-f]{64}",
)
# A key starts a word, or follows an escape such as `\n` or `%3D`.
_AFTER_ESCAPE = r"(?<=\\[nrt])|(?<=%[0-9A-F]{2})"
_PASSWORD = r"pass(?:word|wd|phrase)|(?<![a-z])pwd|(?<=[_.-])pass|identified by|密码"
_SECRET_NAME = (
    rf"(?:{_PASSWORD}|secret|token|credentials?|密钥|(?<=[\"'_])auth|(?-i:(?<=[A-Z]_)KEY)"
    r"|(?:api|access|secret|private|signing|encryption|account|auth|master|client)[_ -]?key)"
    r"(?:[_-](?:base|data))?"
)
_IS_SECRET_NAME = re.compile(rf"{_SECRET_NAME}$", re.I)
_IS_PASSWORD_NAME = re.compile(r"pass|pwd|identified|密码", re.I)
_WEAK_NAMES = ("KEY", "auth")  # Too common to go by, unless the value is long and random.
_LINK = (
    r"(?P<link>(?:: ?[A-Za-z]{3,8}(?= = ))?[ \t]{0,40}(?::=|=>|=(?!=)|[:：是为])\*{0,2}[ \t]{0,40}"
    r"|(?: (?:for|of|on|to)(?: [\w.-]{1,40}){1,3}?)? (?:is|was)(?: now)?:? "
    r"| (?=')|>(?=[^\s<]{1,256}</))"  # SQL and XML.
)
# Unquoted, it runs to a space, or to the next setting of a URL, a call or a connection string.
_VALUE = (
    r"""(?:(?P<quote>\\?["'`])(?![\s),;+])(?P<quoted>[^\n]{1,512}?)(?P=quote)"""
    r"""|(?P<secret>(?:(?!["'`]|\\[nr]|</|[,;](?![!-~])|[&,;][\w ]{1,32}=)[!-~\xa1-\u024f])++))"""
)
_PLACEHOLDER = re.compile(
    r"\[masked:|\$(?:[({]|[A-Z_][A-Z0-9_]*\b|[a-z_]+$)|%[(sA-Z]|\{|<|[*x.…]+$"
    r"|(?:env|file|keychain):|[~.]{0,2}/(?:[a-z.]+|Users)/|(?i:your|example|placeholder|redacted)"
)
# `settings.token`, `get_token()`, `os.environ[`, `token)`, `API_TOKEN`, `db_password`, `userToken`.
_REFERENCE = re.compile(
    r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+[)\]}]|[A-Za-z_]+(?:\.[A-Za-z_]+)+[)\]}]*$"
    r"|(?:[A-Z]+(?:_[A-Z]+)+|_?[a-z]+(?:_[a-z]+)+|[a-z]+(?:[A-Z][a-z]{2,})+)[)\]}]*$"
    r"|\w+(?:Token|Password|Secret|Key)$"
)
_NOT_A_VALUE = re.compile(
    r"(?:none|null|nil|true|false|undefined|str|string|bytes|text|required|optional|password|pass)"
    r"\W*$",
    re.I,
)


def _looks_generated(value: str) -> bool:
    """Unlike a word of a sentence, it mixes letters with digits, symbols or inner capitals."""
    return bool(
        re.search(r"[A-Za-z]", value) and re.search(r"[0-9]|[!@#$%^&*+=].|[a-z][A-Z].*[A-Z]", value)
    )


def _is_secret(name: str, value: str, *, quoted: bool, assigned: bool) -> bool:
    """Whether a value given to a secret's name is the secret itself, and not talk about one."""
    if _PLACEHOLDER.match(value) or _NOT_A_VALUE.match(value):
        return False
    is_password = bool(_IS_PASSWORD_NAME.search(name))
    # A `.env` file holds no code, so there `DB_PASSWORD=my_dog_rex` names no variable.
    is_literal = quoted or (assigned and name.isupper())
    if _REFERENCE.match(value) and not (is_password and is_literal):
        return False
    if is_password and (quoted or assigned):
        return len(value) >= 4
    if is_password:
        return len(value) >= 6 and (value.isdigit() or _looks_generated(value))
    if name in _WEAK_NAMES:
        return len(value) >= 16 and _looks_generated(value)
    if _looks_generated(value):
        return len(value) >= 8
    return len(value) >= 12 and (quoted or assigned) and " " not in value


def _named_secret(match: re.Match[str]) -> bool:
    quoted = match["quoted"] is not None
    value = match["quoted"] if quoted else match["secret"].rstrip(".")
    # `password=x` and `db_password: x` are configuration. `the password is x` and `password: x`
    # may be a sentence, and `password = x` may be code, so there the value must look like one.
    compound = match.string.endswith(("_", "-", "."), 0, match.start()) and "`" not in match[0]
    assigned = match["link"] in ("=", ">") or (compound and match["link"].strip() == ":")
    if not (quoted or assigned) and re.fullmatch(r"[a-z]+[0-9]*-[a-z]+ed", value):
        return False  # "The token is base64-encoded."
    return _is_secret(match["name"], value, quoted=quoted, assigned=assigned)


def _not_a_placeholder(match: re.Match[str]) -> bool:
    return not _PLACEHOLDER.match(match["secret"])


class _Rule(NamedTuple):
    kind: str
    clues: re.Pattern[str]  # Cheap, and searched in lower case: most text has no secret.
    pattern: re.Pattern[str]
    confirms: Callable[[re.Match[str]], bool] = lambda _: True


def _rule(kind: str, clues: str, pattern: str, *confirms: Callable[[re.Match[str]], bool]) -> _Rule:
    return _Rule(kind, re.compile(clues), re.compile(pattern, re.ASCII), *confirms)


_RULES = (
    _rule(
        "private_key",
        "private key",
        r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
        # Armour headers, then Base64. A key that was cut off before its end line is still a key.
        r"(?:(?:\s|\\[rn]|[>#\"'+,])*+"
        r"(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+|[A-Za-z0-9+/=]{16,}+))*+"
        r"(?:[^-]{0,256}+-----END [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----)?)",
    ),
    _rule(
        "jwt",
        "eyj",
        rf"(?:(?<![\w-])|{_AFTER_ESCAPE})"
        r"(?P<secret>eyJ[\w-]{8,}+(?:\.[\w-]*+){2}(?:\.[\w-]++){0,2})",
    ),
    _rule(
        "credential",
        r"[_-]|a[ksbc][ic]a|aiza|ya29|sg\.|hv[sb]\.|slack",
        rf"(?:(?<![A-Za-z0-9])|{_AFTER_ESCAPE})(?P<secret>{'|'.join(_PROVIDER_KEYS)})",
    ),
    _rule(
        "credential",
        "://",
        r"://[^\s:/@\[]{0,128}+:(?![0-9]{1,5}[/?#])"
        # Up to the last `@`, because passwords are often pasted unescaped. `/@` starts a path.
        r"(?P<secret>[^\s\"'<>]{1,256})(?<!/)@(?!sha256:)",
        _not_a_placeholder,
    ),
    _rule(
        "credential",
        "curl",
        r" (?:-u|--user) [\"']?[\w.@-]{1,64}:(?P<secret>[^\s\"']{4,256})",
        _not_a_placeholder,
    ),
    _rule(
        "credential",
        r"mysql|mariadb|sshpass|login |mongo|redis-cli|valkey-cli",
        # Programs whose password follows a one-letter flag. MySQL's must touch it.
        r"(?:\b(?:mysql|mariadb)[\w-]{0,8} (?:[^\n|;&]{0,200}? )?-p"
        r"|\b(?:sshpass|(?:docker|podman|az|oc|cf) login|mongo\w{0,8}) (?:[^\n|;&]{0,200}? )??-p ?"
        r"|\b(?:redis|valkey)-cli (?:[^\n|;&]{0,200}? )?-a )"
        r"(?![\"']?[-$]|\d{2,5}(?::|\s|$))[\"']?(?P<secret>(?<=[\"'])[^\"'\n]{4,256}|[^\s\"']{4,256})",
        _not_a_placeholder,
    ),
    _rule(
        "credential",
        "bearer|authorization",
        r"(?i:\bbearer|authorization[\"']?: ?[\"']?(?:basic|token)) +(?P<secret>[\w.~+/=-]{8,}+)",
        lambda match: _looks_generated(match["secret"]) and not _REFERENCE.match(match["secret"]),
    ),
    _rule(
        "credential",
        "pass|pwd|secret|token|credential|key|auth|identified|密",
        rf"(?P<name>(?i:{_SECRET_NAME}))\\?[\"'`]?[\]*]{{0,2}}" + _LINK + _VALUE,
        _named_secret,
    ),
    _rule(
        "credential",
        "--",
        rf"(?<![\w-])--[\w-]{{0,24}}?(?P<name>(?i:{_SECRET_NAME}))(?P<link> +)(?!-)" + _VALUE,
        _named_secret,
    ),
)


def redact(text: str, found: set[str] | None = None, masking: Masking = FLOOR) -> str:
    """The text with each secret replaced by `[masked:KIND]`. The kinds are added to `found`."""
    if len(text) < 20 and text.isascii() and text.isalnum():
        return text  # Most keys and names. The shortest secret that is one such word has 20.
    lowered = text.lower()
    for rule in _RULES:
        if rule.clues.search(lowered):
            text = _apply(rule, text, set() if found is None else found)
    return text


def _apply(rule: _Rule, text: str, found: set[str]) -> str:
    pieces, done = [], 0
    for match in rule.pattern.finditer(text):
        if rule.confirms(match):
            start, end = match.span("secret" if match["secret"] else "quoted")
            if match["secret"] and text[end - 1] == ".":
                end -= 1  # The full stop of the sentence around it.
            pieces += [text[done:start], f"[masked:{rule.kind}]"]
            done = end
            found.add(rule.kind)
    return "".join(pieces) + text[done:]


def redact_json(value: Any, found: set[str], name: str = "", masking: Masking = FLOOR) -> Any:
    """Redact every string in a JSON value. A key such as `password` makes its value a secret."""
    if isinstance(value, dict):
        return {redact(key, found): redact_json(item, found, key) for key, item in value.items()}
    if isinstance(value, list):
        return [redact_json(item, found, name) for item in value]
    if not isinstance(value, str | int) or isinstance(value, bool):
        return value
    if _IS_SECRET_NAME.search(name) and _is_secret(name, str(value), quoted=True, assigned=True):
        found.add("credential")
        return "[masked:credential]"
    return redact(value, found) if isinstance(value, str) else value


def readable(text: str, kinds: Iterable[Personal]) -> set[Personal]:
    """Which of these kinds can still be read in a redacted text."""
    return {kind for kind in kinds if kind == "compensation" and "[compensation:" in text}


def blanked(text: str) -> str:
    """The one form that a text has, whichever masking it was given."""
    return re.sub(_PERSONAL_MARK, lambda mark: f"[masked:{mark[mark.lastindex or 0]}]", text)


def has_personal_marks(text: str) -> bool:
    """Whether it holds a mask, a token or a bracket of a personal kind."""
    return bool(re.search(_PERSONAL_MARK, text))
