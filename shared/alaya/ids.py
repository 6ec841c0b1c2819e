"""Ids are 32 hexadecimal digits and say nothing about what they name."""

import hashlib

LENGTH = 32
SHORT = 8  # Digits shown to people. Any unambiguous prefix of at least MINIMUM is accepted.
MINIMUM = 4
SYSTEM = "system"  # Stands for the workspace in what belongs to none, such as tokens.


def derive(*parts: str | int, key: bytes = b"") -> str:
    """The same parts give the same id, so work that runs twice is recorded once.

    Pass a key when the parts are users' words: without it, an id could confirm a guess at them.
    """
    digest = hashlib.blake2b(digest_size=16, key=key)
    for part in parts:
        data = str(part).encode("utf-8", "surrogatepass")
        digest.update(b"%d:%b" % (len(data), data))
    return digest.hexdigest()


def of_workspace(name: str) -> str:
    return derive("workspace", name)


def of_session(token_name: str, workspace: str, name: str) -> str:
    return derive(token_name, workspace, name)


def of_conversation(person: str, session: str, key: bytes) -> str:
    return derive(person, session, key=key)


def of_token(secret: str) -> str:
    """What is stored of a token. Secrets are 256 random bits, so a fast hash is enough."""
    return derive("token", secret)


def of_link(secret: str) -> str:
    return derive("link", secret)


def of_browser(cookie: str) -> str:
    return derive("browser", cookie)


def short(full: str) -> str:
    return full[:SHORT]


def is_prefix(text: str) -> bool:
    return MINIMUM <= len(text) <= LENGTH and not text.strip("0123456789abcdef")
