"""Secrets that are known by their own shape: providers' keys, JWTs and private keys."""

from alaya.redaction.scanning import Rule, Span, compiled, groups
from alaya.redaction.values import is_random

_B62 = "[A-Za-z0-9]"
_HEX = "[0-9a-f]"
_END = f"(?!{_B62})"
# No ordinary word starts as these do.
_PREFIXED = (
    rf"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{{16}}{_END}",  # AWS
    r"ABSK[A-Za-z0-9+/=]{60,}+",
    rf"LTAI{_B62}{{12,20}}{_END}",  # Alibaba Cloud
    rf"AK(?:ID|LT){_B62}{{32,}}+",  # Tencent Cloud, Volcengine
    rf"gh[pousr]_{_B62}{{20,}}+",
    r"github_pat_\w{20,}+",
    r"gl(?:pat|ptt|rt|dt|cbt|ft|oas|imt|soat|agent)-[\w-]{20,}+(?:\.\w\w\.\w{9}\b)?",  # GitLab
    r"sk-(?=[\w-]{0,100}[0-9A-Z])[\w-]{20,}+",  # OpenAI, Anthropic; not `sk-learn-style-names`.
    rf"[sr]k_(?:live|test|prod)_{_B62}{{10,}}+",  # Stripe
    r"whsec_[A-Za-z0-9+/=]{20,}+",
    r"x(?:ox[abcdeoprs]|oxe\.xox[bp]|app)-[A-Za-z0-9%-]{10,}+",  # Slack
    r"AIza[\w-]{30,}+",  # Google
    r"ya29\.[\w.-]{20,}(?<!\.)",
    r"GOCSPX-[\w-]{20,}+",
    r"1//0[\w-]{40,}+",
    r"SG\.[\w-]{16,64}\.[\w-]{16,}+",  # SendGrid
    rf"(?:npm|hf|gsk|shp(?:at|ss|ca|pa)|do[opr]_v1|lin_(?:api|oauth))_{_B62}{{30,}}+",
    r"pypi-[\w-]{40,}+",
    r"hv[sbr]\.[\w-]{24,}+",  # Vault
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}+",
    rf"alaya_{_HEX}{{64}}",
    rf"SK{_HEX}{{32}}{_END}",  # Twilio
    rf"key-{_HEX}{{32}}{_END}(?<![\w-].{{36}})",  # Mailgun; not `cache-key-…`.
    rf"{_HEX}{{32}}-us[0-9]{{1,2}}{_END}",  # Mailchimp
    rf"dapi{_HEX}{{32}}(?:-[0-9])?",  # Databricks
    r"sq0(?:atp|csp)-[\w-]{22,}+",  # Square
    r"AT(?:ATT|CTT|BB)[\w=-]{24,}+",  # Atlassian
    r"(?:PMAK|NRAK|NRII)-[\w-]{24,}+",  # Postman, New Relic
    r"dp\.(?:pt|st|sa|ct)\.[\w.-]{30,}(?<!\.)",  # Doppler
    rf"{_B62}{{14}}\.atlasv1\.[\w=-]{{40,}}+",  # Terraform
    r"[\w~.-]{3}[78]Q~[\w~.-]{30,34}(?<!\.)",  # Microsoft Entra
    r"(?:bot)?[0-9]{8,10}:AA[\w-]{32,}+",  # Telegram
    rf"[MNO]{_B62}{{23,27}}\.[\w-]{{6}}\.[\w-]{{27,}}+",  # Discord
    rf"pat{_B62}{{14}}\.{_HEX}{{64}}",  # Airtable
    r"pat-(?:na|eu)[0-9]-[0-9a-f-]{36}",  # HubSpot
    rf"(?:rubygems|sbp|bkua|pul|sgp|shippo_live|lsv2_(?:pt|sk))[_-]{_HEX}{{32}}\w*+",
    r"xkeysib-[\w-]{64,}+",  # Brevo
)
# A variable's name could start as these do, so what follows must look random.
_WORDLIKE = (
    r"(?:sk|re|r8|ntn|secret|nf[pcou]|figd|glsa|glc|sntry[su]|dckr_(?:pat|oat)|pscale_(?:tkn|pw)"
    r"|sb_secret|pcsk|fo1|fm2|rnd|vc[pk]|phx|ops|hf_oauth|api_org|napi|CCIPAT|tfp|pnu|sq[pau])_"
    r"|(?:xai|pplx|nvapi|tskey|tvly|csk|CFPAT|HRKU)-|sl\.|sk\.(?=eyJ)|EAA|AKCp|cmVmdGtu"
)
_KEY = (
    # It starts a word, or follows an escape such as `\n` or `%3D`.
    rf"(?:(?<!{_B62})|(?<=\\[nrt])|(?<=%[0-9A-F]{{2}}))"
    rf"(?:(?P<known>{'|'.join(_PREFIXED)})|(?<![\w+/-])(?<!sha256=)(?:{_WORDLIKE})"
    rf"(?=[\w-]{{0,40}}[A-Z])(?=[\w-]{{0,40}}[a-z])(?P<body>{_B62}[\w+/=-]{{23,}}+))"
)
_STAND_IN = r"(?i)[_-](?:x{12,}$|your[_-])"

# Every key has a run of this many letters, digits, `_` and `-`, and few ordinary words do.
_RUN = b"x" * 16
_RUNS = bytes(
    ord("x" if character.isalnum() or character in "_-" else "." if character > " " else " ")
    for character in map(chr, range(128))
).ljust(256)


def provider_keys(text: str) -> list[Span]:
    spans: list[Span] = []
    runs, end = text.encode("ascii", "replace").translate(_RUNS), 0
    while (at := runs.find(_RUN, end)) >= 0:
        start, end = runs.rfind(b" ", 0, at) + 1, runs.find(b" ", at)
        end = len(text) if end < 0 else end
        for match in compiled(_KEY).finditer(text, start, end):
            if not compiled(_STAND_IN).search(match[0]) and (
                match["known"] or is_random(match["body"][:64])
            ):
                spans.append((*match.span(), "credential"))
    return spans


_ARMOUR = r"-{4,5} ?{edge} [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_BREAK = r"(?>(?:\s|\\{1,2}[rn]|[>#\"'+,])*)"

RULES = (
    Rule(
        "private key",
        rf"({_ARMOUR.replace('{edge}', 'BEGIN')}"
        # Armour headers, then Base64. A key that was cut off before its end line is still a key.
        rf"(?>(?:{_BREAK}"
        rf"(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+|[A-Za-z0-9+/=]{{16,}}+))*)"
        rf"(?:[^-]{{0,256}}+{_ARMOUR.replace('{edge}', 'END')})?)",
        groups("private_key"),
        needs="--",
        anywhere=True,
    ),
    Rule(
        "private-lines:",  # PuTTY
        r"Private-Lines: [0-9]{1,3}\s{1,9}+((?>(?:\s{0,9}+[A-Za-z0-9+/=]{16,}+)+)"
        r"(?:\s{1,9}+[A-Za-z0-9+/=]{1,15}+(?=\s{1,9}+Private-MAC))?)",
        groups("private_key"),
        needs=":",
    ),
    Rule(
        "ls0tls0crudjti",  # `-----BEGIN` in Base64, as Kubernetes keeps it.
        # `PRIVATE KEY` in each of its three alignments: a certificate is no secret.
        r"(?=\w{14,48}?(?:UFJJVkFURSBL|BSSVZBVEUgS0|QUklWQVRFIEtF))([A-Za-z0-9+/=]++)",
        groups("private_key"),
        needs="0",
    ),
    Rule(
        '"kty"',  # The private parts of a JSON Web Key.
        r'"(?:[dpqk]|d[pq]|qi)": ?"([\w-]{22,}+)"',
        groups("private_key"),
        needs=":",
        anywhere=True,
    ),
    Rule(
        "eyj",
        r"(?:(?<![\w-])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
        r"(eyJ[\w-]{8,4096}+={0,2}(?:\.[\w-]*+={0,2}){2}(?:\.[\w-]++){0,2})",
        groups("jwt"),
    ),
    Rule(
        "hooks.slack.com/|discord.com/api/|discordapp.com/api/|/bot/v0/hook/|/incomingwebhook/",
        r"(hooks\.slack\.com/(?:services|workflows|triggers)/[A-Za-z0-9/]{20,}+)"
        r"|(?:discord(?:app)?\.com/api/webhooks|/bot/v2/hook|/IncomingWebhook)"
        r"/([\w/-]{30}[\w/-]*+)",
        groups("credential"),
        needs="hook",
    ),
)
