"""Made-up secrets, planted in templates at run time so that none is ever committed."""

import base64
import json
import re
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from uuid import UUID

from stdnum import iban, luhn
from stdnum.us import rtn

SLOT = "{secret}"
RUN = 6  # A card's last four digits may show, with the separator before them, but no more.
_DRAWS = 100  # Only a very short value is ever drawn twice.
_FIELD = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
_ALNUM = string.ascii_letters + string.digits
_UPPER = string.ascii_uppercase + string.digits
_URL_SAFE = _ALNUM + "-_"
_WORDS: list[str] = re.findall(
    r"\w+",
    "amber badger canyon copper dragon falcon forest garden harbor hunter jasper lantern maple "
    "meadow monkey orange otter panda pepper purple rocket silver summer tiger velvet winter",
)
_NUMBERS: list[str] = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen",
)
_CHINESE_NUMBERS = [*"零一两三四五六七八九十", *(f"十{one}" for one in "一二三四五六七")]
# Each country's count of leading letters, then of digits. None has a national check of its own.
_IBANS = {"AT": (0, 16), "CH": (0, 17), "DE": (0, 18), "GB": (4, 14), "IE": (4, 14), "NL": (4, 10)}
# A key's label, how its encoding starts, its size in bytes, and the width of its lines.
_KEYS = {
    "pkcs8": ("PRIVATE KEY", "308204bd020100300d06092a864886f70d0101010500", 1217, 64),
    "rsa": ("RSA PRIVATE KEY", "308204a30201000282010100", 1191, 64),
    "ec": ("EC PRIVATE KEY", "30770201010420", 121, 64),
    "ed25519": ("PRIVATE KEY", "302e020100300506032b657004220420", 48, 64),
    "encrypted": ("ENCRYPTED PRIVATE KEY", "3082052d305706092a864886f70d01050d", 1329, 64),
    "openssh": ("OPENSSH PRIVATE KEY", b"openssh-key-v1\0".hex(), 266, 70),
    "pgp": ("PGP PRIVATE KEY BLOCK", "9503c604", 1800, 64),
}
_LINE_BREAKS = {
    "": "\n",
    "crlf": "\r\n",
    "escaped": "\\n",
    "indented": "\n    ",
    "quoted": "\n> ",
    "spaces": " ",
    "joined": '\\n" +\n    "',
}


@dataclass(frozen=True, slots=True)
class Template:
    kind: str
    place: str
    text: str  # Holds `SLOT` once.
    value: str  # Such as `ghp_{alnum:36}`. What stands outside the braces is public.


@dataclass(frozen=True, slots=True)
class Planted:
    template: Template
    text: str
    hidden: tuple[str, ...]  # The random parts, without prefixes or armour.

    def shows_in(self, text: str) -> bool:
        return any(run in text for part in self.hidden for run in _runs(part))


def plant(template: Template, random: Random) -> Planted:
    """No run of the secret is also in the text around it, so one that survives is a leak."""
    if template.text.count(SLOT) != 1 or not _FIELD.search(template.value):
        raise ValueError(f"a template needs one {SLOT} in its text and a field in its value")
    for _ in range(_DRAWS):
        value, hidden = fill(template.value, random)
        planted = Planted(template, template.text.replace(SLOT, value), hidden)
        if not planted.shows_in(template.text.replace(SLOT, _FIELD.sub("\0", template.value))):
            return planted
    raise ValueError(f"each value of {template.value} is already in its template")


def fill(pattern: str, random: Random) -> tuple[str, tuple[str, ...]]:
    """A value of this pattern, and the parts of it that must not survive."""
    hidden: list[str] = []

    def draw(field: re.Match[str]) -> str:
        name, option = field[1], field[2] or ""
        if name == "pem":
            text, lines = _pem(random, option)
            hidden.extend(lines)
            return text
        if name not in _FIELDS:
            raise ValueError(f"{field[0]} is not a field")
        text = _FIELDS[name](random, option)
        # A token's header names only its algorithm.
        hidden.extend(text.split(".")[1:] if name == "jwt" else [text])
        return text

    return _FIELD.sub(draw, pattern), tuple(hidden)


def _runs(part: str) -> Iterator[str]:
    return (part[at : at + RUN] for at in range(max(1, len(part) - RUN + 1)))


def _some(random: Random, alphabet: str, count: int) -> str:
    return "".join(random.choices(alphabet, k=count))


def _of(alphabet: str) -> Callable[[Random, str], str]:
    return lambda random, count: _some(random, alphabet, int(count))


def _digits(random: Random, count: int) -> str:
    return _some(random, string.digits, count)


def _between(random: Random, span: str) -> int:
    least, most = span.split("-")
    return random.randint(int(least), int(most))


def _grouped(text: str, layout: str, *sizes: int) -> str:
    groups = []
    for size in sizes:
        groups.append(text[:size])
        text = text[size:]
    return {"": "", "spaced": " ", "dashed": "-"}[layout].join(filter(None, [*groups, text]))


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _password(random: Random, style: str) -> str:
    """Half are a person's and half a password manager's. A `plain` one needs no quoting."""
    if style == "phrase":
        return " ".join(random.sample(_WORDS, 4))
    marks = {"": list("!@#$%^*-_+"), "plain": [""], "url": ["", "-", "_", "%40", "%21"]}[style]
    mark = random.choice(marks)
    if random.random() < 0.5:
        word, other = random.sample(_WORDS, 2)
        number = _digits(random, random.randint(2, 4))
        shapes = (word.title() + mark + number, word + other + number + mark)
        return random.choice([*shapes, word.title() + mark + other.title() + number])
    drawn = [*_some(random, _ALNUM, random.randint(8, 18)), _digits(random, 1), mark]
    return random.choice(string.ascii_letters) + "".join(random.sample(drawn, len(drawn)))


def _basic(random: Random, _: str) -> str:
    return _base64(f"{random.choice(_WORDS)}:{_password(random, '')}".encode())


def _jwt(random: Random, algorithm: str) -> str:
    algorithm, issued = algorithm or "HS256", random.randint(1_700_000_000, 1_800_000_000)
    claims = {"sub": _some(random, _ALNUM, 12), "iat": issued, "exp": issued + 3600}
    parts = [
        json.dumps({"alg": algorithm, "typ": "JWT"}, separators=(",", ":")).encode(),
        json.dumps(claims, separators=(",", ":")).encode(),
        random.randbytes({"HS256": 32, "ES256": 64, "RS256": 256}[algorithm]),
    ]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def _pem(random: Random, options: str) -> tuple[str, list[str]]:
    """The options are a type of key, then how it was pasted: `rsa,escaped`."""
    key, _, layout = options.partition(",")
    label, start, size, width = _KEYS[key or "pkcs8"]
    body = _base64((bytes.fromhex(start) + random.randbytes(size))[:size])
    lines = [body[at : at + width] for at in range(0, len(body), width)]
    begin = [f"-----BEGIN {label}-----", *([""] if key == "pgp" else [])]
    end = f"-----END {label}-----"
    hidden = [line for line in lines if len(line) >= RUN]
    if layout == "cut":
        return "\n".join([*begin, *lines[:3]]), hidden[:3]
    if layout == "base64":
        whole = _base64("\n".join([*begin, *lines, end, ""]).encode())
        return whole, [whole[2 * len(begin[0]) : -2 * len(end)]]
    return _LINE_BREAKS[layout].join([*begin, *lines, end]), hidden


def _card(random: Random, layout: str, *starts: str, length: int = 16) -> str:
    start = random.choice(starts)
    number = start + _digits(random, length - len(start) - 1)
    sizes = (4, 6) if length == 15 else (4, 4, 4, 4)
    return _grouped(number + luhn.calc_check_digit(number), layout, *sizes)


def _routing(random: Random, _: str) -> str:
    district = random.randint(1, 12) + random.choice((0, 0, 20))  # A thrift's is 20 higher.
    number = f"{district:02}{_digits(random, 6)}"
    return f"{number}{rtn.calc_check_digit(number)}"


def _iban(random: Random, options: str) -> str:
    """The options are a layout, then a country: `spaced,DE`."""
    layout, _, country = options.partition(",")
    country = country or random.choice(list(_IBANS))
    letters, digits = _IBANS[country]
    account = _some(random, string.ascii_uppercase, letters) + _digits(random, digits)
    number = country + iban.calc_check_digits(f"{country}00{account}") + account
    return _grouped(number, layout, *[4] * 5)


def _ssn(random: Random, layout: str) -> str:
    area = random.choice([one for one in range(1, 900) if one != 666])
    number = f"{area:03}{random.randint(1, 99):02}{random.randint(1, 9999):04}"
    return _grouped(number, layout, 3, 2)


def _sin(random: Random, layout: str) -> str:
    number = random.choice("12345679") + _digits(random, 7)
    return _grouped(number + luhn.calc_check_digit(number), layout, 3, 3)


_FIELDS: dict[str, Callable[[Random, str], str]] = {
    "alnum": _of(_ALNUM),
    "base32": _of(string.ascii_uppercase + "234567"),
    "digits": _of(string.digits),
    "hex": _of("0123456789abcdef"),
    "letters": _of(string.ascii_lowercase),
    "lower": _of(string.ascii_lowercase + string.digits),
    "upper": _of(_UPPER),
    "urlsafe": _of(_URL_SAFE),
    "base64": lambda random, size: _base64(random.randbytes(int(size))),
    "uuid": lambda random, _: str(UUID(bytes=random.randbytes(16), version=4)),
    "password": _password,
    "basic": _basic,
    "jwt": _jwt,
    "card": lambda random, layout: _card(random, layout, "4", "4", "51", "55", "2223", "6011"),
    "visa": lambda random, layout: _card(random, layout, "4"),
    "amex": lambda random, layout: _card(random, layout, "34", "37", length=15),
    "unionpay": lambda random, layout: _card(random, layout, "62", length=random.choice((16, 19))),
    "routing": _routing,
    "iban": _iban,
    "ssn": _ssn,
    "sin": _sin,
    "number": lambda random, span: str(_between(random, span)),
    "english": lambda random, span: _NUMBERS[_between(random, span)],
    "chinese": lambda random, span: _CHINESE_NUMBERS[_between(random, span)],
}
