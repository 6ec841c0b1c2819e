"""What is signed of a request. The signer and the gateway each work it out, and must agree."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import BaseModel, Field

from alaya import ids
from alaya.events.envelope import Claim, Signature
from alaya.operations.identity import PublicKey
from alaya.operations.shapes import Operation, Request
from alaya.redaction import redact_json
from alaya.signing import words

SKEW = 300  # Seconds by which a signer's clock and the server's may differ.
_PREFIX = "ed25519:"
_NAMES = ("person", "agent", "agents", "name")  # The log holds these as they are anyway.
_SAID = ("text", "reason", "correction", "distilled_fact")

_Hex = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]


class Header(BaseModel, frozen=True):
    """`Alaya-Signature`: what the gateway cannot work out from the request itself."""

    key: PublicKey
    server: str = Field(pattern="^[!-~]{0,256}$")
    nonce: _Hex
    time: int = Field(ge=0, lt=2**40)
    seed: _Hex  # Each salt derives from it. It is never stored.
    value: str = Field("", pattern="^([0-9a-f]{128})?$")


def public(key: Ed25519PrivateKey) -> str:
    return _PREFIX + key.public_key().public_bytes_raw().hex()


def claim_of(
    header: Header, workspace: str, operation: Operation[Any, Any], request: Request
) -> Claim:
    terms, fields, digests = defaultdict[str, list[Any]](list), set[str](), set[str]()
    # A warning about a turn that is not yet validated would quote it in the server's log.
    given = request.model_dump(
        mode="json", exclude_none=True, exclude_defaults=True, warnings=False
    )
    # What goes to another service can be a thousand turns, of which only the words are signed.
    is_whole = operation.owner == "governance"
    shapes = operation.input_schema["properties"]
    for field, value in given.items():
        for name, leaf, is_term in _leaves(field, value, shapes[field]):
            if is_term and (is_whole or name == field):
                terms[name].append(leaf.lower() if is_target(name) else leaf)
            elif isinstance(leaf, str) and (is_whole or name in _SAID):
                stored = redact_json(leaf.strip(), set(), name)  # As the text store will mask it.
                fields.add(name)
                for form in words.forms(stored):
                    digests.add(words.digest(words.salt(header.seed, name, form), name, form))
    return Claim(
        **header.model_dump(include={"server", "nonce", "time"}),
        workspace=workspace,
        operation=operation.name,
        terms=terms,
        fields=tuple(sorted(fields)),
        words=tuple(sorted(digests)),
    )


def is_target(field: str) -> bool:
    return field in ("id", "ids", "keep") or field.endswith(("_id", "_ids"))


def _leaves(name: str, value: Any, shape: Mapping[str, Any]) -> Iterator[tuple[str, Any, bool]]:
    """Each value, with whether the log may hold it. What the schema does not name is words."""
    shape = next(iter(shape.get("anyOf", ())), shape)
    if isinstance(value, dict):
        known = shape.get("properties", {})
        for key, item in value.items():
            yield from _leaves(
                key if key in known or key in _SAID else name, item, known.get(key, {})
            )
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(name, item, shape.get("items", {}))
    elif "type" not in shape or value is None:
        yield name, value, False
    elif is_target(name):
        yield name, value, ids.is_prefix(str(value).lower()) or value == "both"
    else:
        is_closed = "enum" in shape or "format" in shape or name in _NAMES
        is_closed |= (name, value) == ("path", "")  # The root is never stored, so it has no salt.
        yield name, value, is_closed or not isinstance(value, str)


def _message(claim: Claim) -> bytes:
    canonical = json.dumps(claim.model_dump(mode="json"), sort_keys=True, separators=(",", ":"))
    return b"alaya claim 1\n" + canonical.encode()


def sign(key: Ed25519PrivateKey, claim: Claim) -> Signature:
    return Signature(key=public(key), value=key.sign(_message(claim)).hex(), claim=claim)


def is_genuine(signature: Signature) -> bool:
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(signature.key.removeprefix(_PREFIX)))
        key.verify(bytes.fromhex(signature.value), _message(signature.claim))
    except (InvalidSignature, ValueError):
        return False
    return True


def command_of(signature: Signature) -> str:
    """The entry's id, and so a new memory's, follows from the claim: a server cannot choose it."""
    return ids.derive("signed", signature.key, signature.claim.workspace, signature.claim.nonce)
