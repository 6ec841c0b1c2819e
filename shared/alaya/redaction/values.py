"""Whether a name is a secret's, and whether its value is the secret or only talk about one."""

from functools import lru_cache
from typing import Literal

from alaya.redaction.scanning import compiled

# People choose passwords, so almost anything can be one. Machines make secrets. A `weak` name is
# too common to go by unless the value is random, and a `bare` one also names hashes and ids.
Strength = Literal["password", "pin", "secret", "weak", "bare"]
# `quoted` and `configured` values are literal. A `loose` one may be code, or a sentence's word.
Setting = Literal["quoted", "configured", "loose"]

_PIECES = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
ELSEWHERE = "passwort|kennwort|wachtwoord|senha|contrasena"  # `Password`, in other languages.
_PASSWORD = (
    r"(?:pass ?(?:word|wd|phrase|code)|(?:\b|db|require|store|key|ssh|root|admin)pass|pwd|\bpw"
    rf"|masterauth|psk|identified|\bdbpw|\b(?:root|bind|admin|user)pw|key material|{ELSEWHERE}"
    r"|密[码碼]|口令|パスワード|비밀번호)"
)
_SECRET = (
    r"(?:secret|token|credentials?|\bcreds|[密秘私金][钥鑰]|令牌|凭证"
    r"|授权码|(?:api|access|secret|private"
    r"|signing|encryption|account|auth|master|client|app|license|subscription|admin|hmac|shared"
    r"|service|deploy|write|role|consumer|session|aes|jwt|integration|ingest\w*|unseal|recovery"
    r"|crypto?|cipher|sign|priv|webhook|bot|developer|activation|product) ?key|(?:t?otp|mfa) seed"
    r"|\bauth code|sonar login)"
)
_WEAK = (
    r"(?:\bkey|\bauth|authorization|\bsalt|\bpepper|\bpat|secrets|tokens|passwords|\bsk"
    r"|licen[cs]e|\bencrypt|bearer|cookie)"
)
_QUALIFIERS = (
    r"(?: (?:[0-9]+|base|data|value|str|string|b|hex|plain|text|raw|old|new|confirm\w*|prod"
    r"|production|staging|dev|test|live|local|admin|root|v))*$"
)
# What follows the secret's word, in the name of something that only belongs to a secret.
_ABOUT = (
    r"\b(?:ids?|ur[il]|file|path|dir|name|type|hash|digest|sha|len|length|size|count|prefix|field"
    r"|header|env|var|arn|ref|endpoint|fingerprint|version|re|regex|pattern|chars|format|at)\b"
)
_NOT_SECRET = (
    r"\b(?:(?:public|pub|publishable|primary|foreign|cache|sort|partition|idempotency|object|row"
    r"|unique|lookup|dedupe?|routing|host|site|gpg|s 3|socket|index|hash|issue|project"
    r"|build|lock|map|entry|dict|redis|storage|bucket|blob|shard|message|record|job) ?key"
    r"|(?:page|next|continuation|pagination|sync|cancel\w*|[bep]os|pad|unk|sep|cls|mask|key) token"
    r"|(?:first|second|single|one|two|multi|by|low|high|band|render|forward|backward|on|should"
    r"|must|is|num) pass|(?:gpio|led|output|input|data|version|sha|commit) pin)\b"
)


def words_of(name: str) -> str:
    """`dbPassword2`, `DB_PASSWORD_2` and `db-password-2` are all `db password 2`."""
    return " ".join(compiled(_PIECES + r"|[^\x00-\x7f]+").findall(name)).lower()


def is_about_a_secret(words: str) -> bool:
    """Whether a name is that of an id, a path or a digest, or of a key that opens nothing."""
    return bool(compiled(_ABOUT).search(words) or compiled(_NOT_SECRET).search(words))


@lru_cache(maxsize=2048)
def strength_of(name: str) -> Strength | None:
    words = words_of(name)
    if compiled(_NOT_SECRET).search(words) or name in ("PWD", "OLDPWD"):
        return None
    stem = compiled(_QUALIFIERS).sub("", words, 1)
    if name == "PASS":
        return "secret"  # Also a test's verdict, so a plain word will not do.
    if compiled(rf"{_PASSWORD}$").search(stem):
        return "password"
    if compiled(rf"{_SECRET}$").search(stem):
        return "secret"
    if compiled(r"\bpin(?: code| number)?$").search(stem):
        return "pin"
    last = compiled(rf".*(?:{_PASSWORD}|{_SECRET}|{_WEAK})\b(.*)").match(stem)
    if not last or compiled(_ABOUT).search(last[1]):
        return None
    return "bare" if stem in ("key", "salt") or " " in name else "weak"


_PLACEHOLDER = (
    r"\$(?:\{[\w{ ]|\(|(?:[A-Z_][A-Z0-9_]*|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+|[0-9])(?:$|[/.:\[-]))"
    r"|%(?:\(\w+\)|[srd]$|\w+%$)|[#@]?\{(?:[{%]|[\w.:!\[\]()'\" -]*(?:\}|$))|\\\(|:[a-z_]+$"
    r"|<(?:[%=?]|[^<>]*>$|[A-Za-z_-]+$)|\[[A-Za-z _:-]*\]?$|__\w+__$|!(?:Ref|Sub|vault|secret|env)"
    r"|(?:env|file|keychain|vault|op|arn|ssm|secretsmanager):|ed25519:|https?://|ENC[\[(]"
    r"|[~.]{0,2}/(?:[a-z._-]+|Users)/|[A-Z]:\\|\W+$|.{0,12}(?:\.\.\.|…|\*{3}|•{3})"
    r"|(?i:(?:[a-z]{2,8}[_-]){0,3}(?:x+$|your(?:[^a-z]|[a-z]*$))"
    r"|(?:example|placeholder|redacted|change[_-]?me|(?:replace|insert|enter)[ _-])[a-z _-]*$"
    r"|[a-z_-]+[_-]here$)"
)
_NOT_A_VALUE = (
    r"(?i)(?:none|null|nil|true|false|undefined|str|string|bytes|text|bool|boolean|required"
    r"|optional|pass|pwd|passwd|password|passphrase|secret|token|todo|tbd|n/a|empty|hidden|unknown"
    r"|object|number|varchar|value|default|unset|await|async|function|lambda"
    r"|[bs]crypt\d{0,2}|argon2(?:id|[id])?|pbkdf2|sha-?(?:1|256|384|512))\W*$"
)
_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
# `settings.token`, `get_token()`, `os.environ[`, `token)`, `API_TOKEN`, `db_password`, `userToken`.
_CODE = (
    rf"[&*!@]?(?:[A-Za-z_]++|[a-z_][a-z0-9_]*+)(?>(?:(?:\??\.|->|::){_NAME})*)"
    r"(?:[(\[<][\w.,=:()\[\]<>*/+-]*+$|[)\]}]+(?:[:,;]?$|\.[a-z_]+\())"
    rf"|{_NAME}(?:(?>(?:\.{_NAME})+)\(|\(\)?$|\(\w+\[|=None)"
    rf"|[&*!@]?(?:[a-z_][a-z0-9_]*+(?>(?:(?:\??\.|->|::){_NAME})+)|[A-Za-z_]++(?>(?:\.[A-Za-z_]++)+)"
    r"|_*[A-Z]+(?:_[A-Z]+)+|_*[a-z]+(?:_[a-z]+)+_?|_\w+|[A-Za-z][a-z]+(?:[A-Z][a-z]{2,})+"
    r"|\w+(?:Token|Password|Secret|Key|Credentials|_KEY|_TOKEN))[!?:]?$|[(\[][A-Za-z_(\[]*[)\],]*$"
)
_NAMES_A_SECRET = r"(?i)[a-z_.:-]*(?:pass(?:word|wd|phrase)|token|secret|key)(?:[_.:-][a-z_.-]+)?$"
_SLUG = (
    r"(?=.*\b[a-f]*[g-z][a-z]{2,}\b)[a-z0-9]{1,10}(?:[.-][a-z0-9]{1,10}){2,}$"  # A model's name.
)
# Pairs of letters that the words in 300,000 lines of Python all but never hold, and that one in
# four random pairs is.
_UNSPOKEN = (
    r"b[kqwxz]|c[jxz]|d[kqz]|f[hjqvxz]|g[jkqx]|h[ghjkqvxz]|i[hjwy]|j[^aeious]|k[jqvxz]|l[jqxz]"
    r"|m[hjqvxz]|oq|p[jqvxz]|q[^aulns]|r[jqxz]|s[jz]|t[jq]|u[jquw]|v[^aeiou]|w[fjkquvwxz]"
    r"|x[gjkqvwz]|y[hjquxy]|z[^aeilmoyz]"
)
_WORD = rf"(?=[a-z]{{3,14}}$)(?=.*[aeiouy])(?!.*(?:[^aeiouy]{{5}}|{_UNSPOKEN}))"
WORD_AND_NUMBER = r"(?:(?:[A-Z][a-z]{3,}[_-]?){1,2}|[a-z]{9,})[0-9]{2,4}[_-]?$"
_MESSAGE = r"(?i)\b(?:pass(?:word|phrase)s?|must|required|invalid|please|enter|should|not)\b|: $"


def is_placeholder(value: str) -> bool:
    return bool(compiled(_PLACEHOLDER).match(value) or compiled(_NOT_A_VALUE).match(value))


def is_random(value: str) -> bool:
    """Unlike a name, it keeps changing between cases and digits, or cannot be pronounced."""
    pieces = compiled(_PIECES).findall(value)
    length = sum(map(len, pieces))
    if length < 8 or not compiled("[A-Za-z]").search(value):
        return False
    if compiled(_SLUG).match(value):
        return False
    spoken = sum(len(piece) for piece in pieces if _is_word(piece))
    # Random letters and digits average two characters a piece, and names more than four.
    return length < 2.8 * len(pieces) or spoken < 0.55 * length


def _is_word(piece: str) -> bool:
    return bool(compiled(_WORD).match(piece.lower()))


def is_generated(value: str) -> bool:
    """Long, random and in both cases, as a commit, a UUID or a digest in hexadecimal is not."""
    shape = (
        r"(?!sha\d+-|[a-z]{2,8}_|0x)(?=(?:[^A-Z]*[A-Z]){3})(?=(?:[^a-z]*[a-z]){3})[\w+/=.~-]{20,}$"
    )
    return bool(compiled(shape).match(value)) and is_random(value) and not is_code(value)


def is_mixed(value: str) -> bool:
    """Unlike a word of a sentence, it mixes letters with digits, symbols or inner capitals."""
    return bool(
        compiled("[A-Za-z]").search(value)
        and compiled(r"[0-9]|[!@#$%^&*+=~?][^*]|[@#$%^&]|[a-z][A-Z][^A-Z]*[A-Z]").search(value)
    )


def is_chosen(value: str) -> bool:
    """Unmistakably a password: `Maple#2041`, `mapleotter77` or `k3Vq9xTe`, and not `iPhone15`."""
    if not compiled(r"(?=.*[0-9])(?=.*[g-zG-Z])[A-Za-z][\w!@#$%^&*+-]{7,63}$").match(value):
        return False
    if compiled(r"[!@#$%^&*+]").search(value):
        return not compiled(r"[a-z_]+[+*][0-9]$|\w+\d\w*\+[A-Z][a-z]+\d$").match(value)  # A sum.
    if compiled(WORD_AND_NUMBER).match(value):
        return True
    has_both_cases = compiled(r"(?=.*[a-z].*[a-z]).*[A-Z].*[A-Z]").match(value)
    is_product = compiled(r"[a-z]?[A-Z][a-z]{3,}[A-Z\d]").match(value) and len(value) < 14
    return bool(has_both_cases) and is_random(value) and not is_product


def is_code(value: str) -> bool:
    if not compiled(_CODE).match(value):
        return False
    longest = max(compiled(r"\w*").findall(value), key=len)
    if compiled(r"(?:[A-Za-z_]+[0-9]+){3}").match(longest) and is_random(longest):
        return "(" in value
    return "(" in value or len(longest) < 16 or longest.isalpha() or not is_random(longest)


def is_secret(strength: Strength, value: str, setting: Setting) -> bool:
    if len(value) < 4 or is_placeholder(value):
        return False
    if strength == "pin":
        return value.isdigit() and len(value) <= 8
    if strength == "password":
        return _is_password(value, setting)
    if " " in value or not value.isascii() or (setting != "quoted" and is_code(value)):
        return False
    if compiled(r"\[\^|\w-\w\]|\[\w-\w|\(\?:").search(value):
        return False  # A regular expression.
    if strength == "secret":
        if is_mixed(value):
            return len(value) >= 8 and (is_random(value) or not is_code(value))
        is_name = is_code(value) or compiled(_NAMES_A_SECRET).match(value)
        return len(value) >= 12 and (is_random(value) or (setting != "loose" and not is_name))
    if strength == "bare" and (value.islower() or value.isupper() or ":" in value):
        return False
    if strength == "weak" and (pair := compiled(r"[a-z][\w.-]{1,24}[:/]([^:/]{8,})$").match(value)):
        return is_chosen(pair[1]) or is_generated(value)  # A user's name, then the password.
    if (
        strength == "weak"
        and setting != "loose"
        and compiled(r".*[!@#$%^&*]").match(value)
        and is_chosen(value)
    ):
        return True
    shortest = 20 if compiled("[0-9a-f]+$").match(value) else 16  # Short hashes are common.
    return len(value) >= shortest and is_mixed(value) and is_random(value)


def _is_password(value: str, setting: Setting) -> bool:
    if setting == "loose":
        is_phrase = compiled(r"[A-Za-z]{3,}(?:-[A-Za-z]{3,}){2,}$").match(value)
        return (
            len(value) >= 6
            and bool(value.isdigit() or is_mixed(value) or is_phrase)
            and not is_code(value)
        )
    if " " in value:
        return not compiled(_MESSAGE).search(value)
    return not compiled(r"(?i)(?:[a-z]+[_.-])*pass(?:word|wd)$|.*密码").match(value)
