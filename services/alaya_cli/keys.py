"""A person's private key, the public keys that they trust, and signing a call."""

import os
import time
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization as formats
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import AwareDatetime, TypeAdapter, ValidationError

from alaya import ids, inbound, operations
from alaya.encodings import encoding_of
from alaya.errors import Invalid, NotFound, Unavailable
from alaya.operations.identity import PublicKey
from alaya.operations.shapes import validated
from alaya.signing import claims
from alaya_cli.home import Home, locked, read_json, write

Pins = dict[str, dict[str, datetime]]
_BY_SERVER = TypeAdapter(dict[str, dict[str, dict[PublicKey, AwareDatetime]]])


class NeedsPassphrase(Invalid):
    pass


def parse(data: bytes, what: str, passphrase: str | None = None) -> Ed25519PrivateKey:
    """PKCS #8 in PEM, as `alaya key export` and `openssl genpkey` write it."""
    text = data.decode(encoding_of(data), "replace").replace("\r\n", "\n").replace("\r", "\n")
    is_sealed = "ENCRYPTED PRIVATE KEY" in text
    if is_sealed and not passphrase:
        raise NeedsPassphrase(
            f"{what} needs its passphrase.", hint="Type it, or set ALAYA_KEY_PASSPHRASE."
        )
    try:
        secret = passphrase.encode(errors="replace") if is_sealed and passphrase else None
        key = formats.load_pem_private_key(text.encode(), secret)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise Invalid(
            f"{what} is not an Ed25519 private key{', or that is not its passphrase' * is_sealed}.",
            hint="Give `alaya key import` the file that `alaya key export` wrote.",
        )
    return key


def pem(key: Ed25519PrivateKey, passphrase: str | None = None) -> str:
    sealing: formats.KeySerializationEncryption = formats.NoEncryption()
    if passphrase:
        sealing = formats.BestAvailableEncryption(passphrase.encode(errors="replace"))
    return key.private_bytes(formats.Encoding.PEM, formats.PrivateFormat.PKCS8, sealing).decode()


def load(home: Home) -> Ed25519PrivateKey:
    try:
        return parse(home.signing_key.read_bytes(), str(home.signing_key))
    except FileNotFoundError:
        raise NotFound(
            "This home holds no key.", hint="Run `alaya key create`, or `alaya key import FILE`."
        ) from None


def _every_pin(home: Home) -> dict[str, Pins]:
    try:
        return _BY_SERVER.validate_python(read_json(home.pinned_keys))
    except ValidationError:
        raise Unavailable(
            f"{home.pinned_keys} is damaged.", hint="Repair it, or remove it and pin them again."
        ) from None


def pins(home: Home, server: str) -> Pins:
    return _every_pin(home).get(server, {})


def pin(home: Home, server: str, person: str, key: str, *, remove: bool = False) -> None:
    """An earlier key stays, as what it signed is still in the log."""
    home.create()
    with locked(home.path):
        every = _every_pin(home)
        theirs = every.setdefault(server, {}).setdefault(person, {})
        theirs.setdefault(key, datetime.now(UTC))
        if remove:
            del theirs[key]
        if not theirs:
            del every[server][person]
        write(home.pinned_keys, _BY_SERVER.dump_json(every, indent=2).decode() + "\n")


def header(
    key: Ed25519PrivateKey,
    server: str,
    workspace: str,
    name: str,
    body: Any,
    retry: str | None = None,
) -> str | None:
    """The value of `Alaya-Signature`, for a write. A retry's key gives the same nonce again."""
    operation = operations.find(name)
    if operation.effect == "reads" or operation.owner == "all":
        return None
    fields = ", ".join(operation.request.model_fields) or "no fields"
    hint = f"{operation.name} takes: {fields}."
    request = validated(operation.request, inbound.clean(body), hint)
    unsigned = claims.Header(
        key=claims.public(key),
        server=quote(server, safe=":/[]")[:256],
        nonce=ids.derive(retry or os.urandom(16).hex(), key=key.private_bytes_raw()),
        time=int(time.time()),
        seed=os.urandom(16).hex(),
    )
    claim = claims.claim_of(unsigned, ids.of_workspace(workspace.strip()), operation, request)
    return unsigned.model_copy(update={"value": claims.sign(key, claim).value}).model_dump_json()
