"""Generated strings that nothing calls a secret, in a place where only a secret would stand."""

from collections.abc import Iterator

from alaya.redaction.scanning import Match, Rule, Span, before, compiled, groups
from alaya.redaction.values import (
    is_about_a_secret,
    is_chosen,
    is_code,
    is_generated,
    is_placeholder,
    is_random,
    is_secret,
    words_of,
)

# Settings whose values look random and are public.
_PUBLIC = (
    r"\b(?:uu?id|guid|sid|cid|commit|rev\w*|checksum|md|etag|integrity|pub\w*|pk|cert\w*|ca|nonce"
    r"|tag|image|bucket|project|tenant|client|org|user|account|address|contract|model|site|sum"
    r"|alphabet|charset|letters|digits|data|build|release|sheet|folder|trace|cursor|table)\b"
)
_OF_A_SERVICE = (
    r"\b(?:api|sk|key|auth|access|sign\w*|licen[cs]e|cookie|seed|hmac|webhook|admin|master)\b"
)


def _in_the_environment(match: Match) -> bool:
    name = compiled(r"(?<![\w.-])[A-Z][A-Z0-9_]{1,60}$").search(before(match, 64))
    if not name:
        return False
    words, value = words_of(name[0]), match[1]
    if match[0][0] != "=" and "_" not in name[0]:
        return False  # A log's level, or a heading.
    if is_about_a_secret(words) or compiled(_PUBLIC).search(words):
        return False
    # Hexadecimal is as often a hash or an id, so then the name must hint at more.
    return is_generated(value) or bool(compiled(_OF_A_SERVICE).search(words) and is_random(value))


def _in_a_manifest(match: Match) -> Iterator[Span]:
    """Every entry of a Kubernetes Secret is one, whatever it is called."""
    lines = compiled(r"[ \t]{1,40}+[\w.-]{1,64}+: [\"']?([^\s\"']{6,4096}+)[\"']?(?:\r?\n|$)")
    at = match.end()
    while entry := lines.match(match.string, at):
        if not is_placeholder(entry[1]) and is_secret("password", entry[1][:128], "loose"):
            yield *entry.span(1), "credential"
        at = entry.end()


def _is_opaque(match: Match) -> bool:
    value = match[1][:256]
    return is_random(value) and not (is_code(value) or is_placeholder(value))


def _has_a_symbol(match: Match) -> bool:
    value = match[1] or match[2]
    return bool(
        compiled(r"(?=.*[a-z]{2}).*(?:[!@#$^&%*]|[a-z]\+[A-Z0-9].)").match(value)
    ) and is_chosen(value)


_OPAQUE = groups("credential", _is_opaque)

RULES = (
    Rule(
        '=|:|":',
        r"(?<=[A-Z0-9])(?:=|\"?: ?)[\"']?([\w+/-]{20,512}+={0,2})(?![^\s\"';])",
        groups("credential", _in_the_environment),
        needs="0",
    ),
    Rule(
        "kind: secret",
        r"kind: Secret\r?\n(?:(?![ \t]{0,40}(?:kind:|---))[^\n]{0,200}+\n){0,16}?"
        r" {0,40}+(?:data|stringData):\r?\n",
        _in_a_manifest,
        needs=":",
    ),
    Rule(
        "reset|token|magic|invit|verif|confirm|activat|hook|secret|key|infura.io|alchemy.com",
        # A link that lets in whoever holds it.
        r"(?<=[/._-])(?:(?:reset|token|magic|invit|verif|confirm|activat|secret|(?<=api.)key)"
        r"(?:e|y|i?c?ation|s)?(?:[_-](?:password|link|login|email|account|token))?"
        r"(?:/|\?[a-z]{1,8}=)|infura\.io/(?:ws/)?v3/|alchemy\.com/v2/)"
        r"([\w-]{20,512}+)(?!\.\w)",
        groups(
            "credential",
            lambda match: (
                compiled(r"(?:://|(?:GET|POST) /)\S*$").search(before(match, 120))
                and not compiled(r"tokens/|secrets/|\?id=").search(match[0])
                and _is_opaque(match)
            ),
        ),
        needs="/",
    ),
    Rule(
        "pagerduty",  # Elsewhere a routing key is a queue's address.
        r"(?is)pagerduty.{0,80}?routing_?key\W{1,4}([0-9a-z]{32})\b",
        _OPAQUE,
        needs="key",
    ),
    Rule(
        "@",  # An address and its password, as in a list of accounts.
        r"(?<=\w)@[\w-]{1,64}+(?>(?:\.[\w-]{1,24}+){1,4}):([!-.0-~]{8,64}+)(?!\S)",
        groups("credential", lambda match: is_chosen(match[1]) and not is_code(match[1])),
        needs="@",
    ),
    Rule(
        "auth:|users:|credentials:",  # The same, as an item of a list.
        r"\w{4,11}:\s{1,40}+(?:- )?[\"']?[\w.@-]{2,64}+:([!#-&(-~]{8,64}+)",
        groups("credential", lambda match: is_chosen(match[1]) and not is_code(match[1])),
        needs=":",
    ),
    Rule(
        " / |', '|\", \"",  # Or as a pair, in a sentence or at the end of a call.
        r"(?<=[a-z]{2}) / ([\w!@#$%^&*+-]{8,64}+)(?=[.,]?(?:\s|$))"
        r"|(?<=[a-z]{2})[\"'], [\"']([\w!@#$%^&*+-]{8,64}+)[\"']\)",
        groups("credential", _has_a_symbol),
        needs="0",
    ),
    Rule("/bot0", r"/bot[0-9]{6,12}:([\w-]{30,64}+)", _OPAQUE, needs=":"),
    Rule(" -u ", r" -u [\"']?([\w-]{20,256}+):[\"']?(?!\S)", _OPAQUE, needs=" -"),  # A key as user.
    Rule(
        "community |secret 0|password 0|key 0|isakmp key |key-string ",
        # Network devices, where a digit may say how the password is encoded.
        r"(?:(?<=snmp-server )community|(?<=\br[ow])community|isakmp key|key-string"
        r"|(?:secret|password|(?<=server )key) [05-9]) ([!-~]{6,128}+)",
        groups("credential", lambda match: is_secret("password", match[1], "loose")),
    ),
    Rule(
        "code|代码|备用码|恢复码",
        r"(?i:(?:(?<=recovery.)|(?<=backup.)|(?<=[2m]fa.)|(?<=otp.)|(?<=access.)|(?<=door.)"
        r"|(?<=unlock.))codes?|备用码|恢复码)(?: is| are|是)?[\"':= ]{1,4}+"
        r"((?=[\w-]{0,24}[0-9]|[A-Z]{4})\w{4,32}+(?>(?:-\w{4,8}+| [0-9]{4}\b){0,7}))(?![.(\[]\w)",
        groups("credential", lambda match: not (is_code(match[1]) or is_placeholder(match[1]))),
    ),
)
