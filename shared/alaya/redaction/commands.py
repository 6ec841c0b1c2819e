"""Credentials that are known by their place: in a URL, a header, a command or a call."""

from collections.abc import Iterator

from alaya.redaction.scanning import Match, Rule, Span, compiled, groups
from alaya.redaction.values import is_code, is_mixed, is_placeholder, is_random, is_secret


def _caught(match: Match) -> str:
    return match[match.lastindex or 0]


def _is_generated(match: Match) -> bool:
    value = _caught(match)[:256]
    return (is_mixed(value) or is_random(value)) and not (is_code(value) or is_placeholder(value))


def _cookies(match: Match) -> Iterator[Span]:
    cookies = compiled(r"(?<![\w.-])([\w.-]++)=([^\s;\"']{16,}+)")
    for cookie in cookies.finditer(match.string, *match.span()):
        is_session = compiled(r"(?i)sess|sid|auth|token|jwt|remember|login").search(cookie[1])
        if is_session and is_random(cookie[2][:256]) and not is_placeholder(cookie[2]):
            yield *cookie.span(2), "credential"


_LITERAL = groups("credential", lambda match: not is_placeholder(_caught(match)))
_GENERATED = groups("credential", _is_generated)
_ARGUMENT = r"""(?:"([^"\n]{4,256}+)"|'([^'\n]{4,256}+)'|(?![-"'])([!#-&(-_a-~]{4,256}+))"""
_OPTIONS = r" (?:(?:[^\n|;&\\]|\\\n?){0,200}? )??"
_NOT_A_PORT = r"(?![0-9]{2,5}(?::|\s|$))"
_STRING = r"""(?:"[^"\n]{0,128}+"|'[^'\n]{0,128}+'|[\w.]{1,40}+)"""
_LAST_STRING = r"""(?:"([^"\n]{4,128}+)"|'([^'\n]{4,128}+)')\s{0,40}+\)"""

RULES = (
    Rule(
        "://",
        r"://[^\s:/\[\"']{0,128}+:(?![0-9]{1,5}[/?#,])"
        # Up to the last `@`, because passwords are often pasted unescaped. `/@` starts a path.
        r"([^\s\"']{1,256})(?<!/)@(?!sha256:)",
        _LITERAL,
        needs="@",
    ),
    Rule("://", r"://([\w-]{20,256}+)(?::(?:x-oauth-basic)?)?@", _GENERATED, needs="@"),
    Rule(
        "@tcp(",  # Go's MySQL driver.
        r"(?<![\w.-])[\w.-]{1,64}+:([^\s\"']{4,128}?)@tcp\(",
        _LITERAL,
        needs="@",
        anywhere=True,
    ),
    Rule(
        "sqlplus |:thin:",  # Oracle
        r"(?:sqlplus (?:-\w{1,9} )?|:thin:)\w{1,64}+/([^\s\"']{4,128})@",
        _LITERAL,
        needs="@",
    ),
    Rule(
        ":0000:",  # A line of `.pgpass`.
        r":[56]43[0-9]:[\w*-]{1,64}+:[A-Za-z][\w-]{0,64}+:([!-~]{4,256}+)",
        _LITERAL,
        needs="000",
    ),
    Rule(
        "sig=|signature=|key=|appid=|code=",  # In a URL's query.
        r"(?:(?<=[?&;-])(?i:sig|signature)|(?<=[?&])(?:key|appid|code))=([\w%+/=-]{20,}+)",
        _GENERATED,
        needs="=",
    ),
    Rule("cookie", r"(?i:cookie)[\"']?[: ][^\n]{1,400}+[^\s;]{0,400}+", _cookies, needs="="),
    Rule(
        "sessionid=|sessid=|.sid=",
        r"(?:(?<=J)SESSIONID|(?<=PHP)SESSID|\.sid)=([\w%.+/-]{16,512}+)",
        _GENERATED,
        needs="=",
    ),
    Rule(
        "bearer|auth|basic ",
        r"(?:(?i:\bbearer:?|authorization\\?[\"']?\]?(?: ?[:=,]|) ?\\?[\"']?"
        r"(?:basic|token|api-?key|key|bot|ssws|negotiate|ntlm|oauth)) {1,8}+"
        r"|Bearer [\"'] ?[+.] ?[\"']|(?<=[\"'])Basic (?=[A-Za-z0-9+/]{12}))"
        r"([\w~+/=|:-][\w.~+/=|:%-]{7,4096}(?<![.:]))",
        _GENERATED,
    ),
    Rule(
        " -u| --user| --proxy-user| --auth| -a ",
        r" (?:-u ?|--(?:proxy-)?user[ =]|--auth[ =]|-a )(?:\"[\w.@/-]{1,64}+:([^\"\n]{4,256}+)\""
        r"|'[\w.@/-]{1,64}+:([^'\n]{4,256}+)'|[\w.@/-]{1,64}+:([!#-&(-_a-~]{4,256}+))",
        groups(
            "credential",
            lambda match: (
                not is_placeholder(_caught(match))
                and compiled(r"curl|\bhttps? |wget|\\\n|xh ").search(
                    match.string, max(0, match.start() - 300), match.start() + 1
                )
            ),
        ),
        needs=" -",
    ),
    Rule(
        "mysql|mariadb|sshpass|login |mongo|redis-cli|valkey-cli|sqlcmd|bcp |ldap|zip |mosquitto_"
        "|0z |smbclient|ipmitool|ssh-keygen",
        # Programs whose password follows a one-letter flag. MySQL's must touch it.
        rf"(?:\b(?:mysql|mariadb|7z)[\w-]{{0,8}}{_OPTIONS}-p"
        r"|(?:\b(?:sshpass|mongo\w{0,8})"
        r"|(?:(?<=docker )|(?<=podman )|(?<=registry )|(?<=\b[acof][zcf] ))"
        rf"login){_OPTIONS}-p ?{_NOT_A_PORT}"
        rf"|\b(?:redis|valkey)-cli{_OPTIONS}(?:-a|AUTH) |\bldap\w{{3,8}}{_OPTIONS}-w ?"
        rf"|(?:sqlcmd|bcp|zip|mosquitto_[ps]ub|ipmitool){_OPTIONS}-P ?"
        rf"|ssh-keygen{_OPTIONS}-[NP] |smbclient{_OPTIONS}-U ?[\w\\/.]{{1,64}}%){_ARGUMENT}",
        _LITERAL,
        needs=" -",
    ),
    Rule(
        "htpasswd |convertto-securestring |pass:",
        r"(?:htpasswd -\w{0,4}b\w{0,4} (?:-\w{1,4} ){0,3}\S{1,128}+ \S{1,64}+ "
        r"|(?i:ConvertTo-SecureString (?:-String )?)|"
        rf"(?:(?<=-pass )|(?<=-passin )|(?<=-passout ))pass:){_ARGUMENT}",
        _LITERAL,
        needs="-",
    ),
    Rule(
        "echo |printf ",
        r"(?:echo (?:-n )?|printf (?:['\"]%s['\"] )?)"
        r"(?:[\"']?\w{1,32}:([^\s\"']{4,128}+)[\"']? ?\| ?(?:sudo )?chpasswd"
        rf"|{_ARGUMENT} ?\| ?"
        rf"(?:sudo -S|[^\n|]{{0,160}}?(?:-stdin|--with-token|secret (?:set|create))))",
        _LITERAL,
        needs="|",
    ),
    Rule(
        "auth|login(|credential|getconnection(",
        # A user's name, then the password.
        r"(?:(?i:auth(?:enticate)?(?: ?= ?)?|login|credentials?|authentication)\("
        rf"|getConnection\(\s{{0,40}}+{_STRING},)\s{{0,40}}+{_STRING},\s{{0,40}}+{_LAST_STRING}",
        groups("credential", lambda match: is_secret("password", _caught(match), "quoted")),
        needs="(",
    ),
    Rule(
        "login|cred|account|pass|账号|帐号|账户",
        # `Log in with admin / …`, and `credentials: admin:…`.
        r"(?:(?i:login|credentials?|creds|account|(?<=/)password|(?<=/ )password)"
        r"(?: (?:for|to|on)(?: [\w.-]{1,32}+){1,3}?)?(?: is| are| with| as)?:? "
        r"|[账帐][号户][/和]?(?:密码)?[是为]?:? ?)`?[\w.@-]{2,64}+`?(?: / |[/:])`?"
        r"([!#-&(-.0-_a-~]{6,64}(?<![.,)]))(?![\w/])",
        groups(
            "credential",
            lambda match: is_mixed(match[1]) and is_secret("password", match[1], "loose"),
        ),
        needs="0",
    ),
)
