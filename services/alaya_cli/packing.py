"""Compressing and encrypting a file as it is written, and undoing both as it is read.

pyrage streams only to and from keys. So with a passphrase, a file is two age files in a row: a new
key under that passphrase, as text, and then the contents under that key.
"""

import gzip
import io
import os
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import pyrage

from alaya.errors import Invalid

_AGE = b"age-encryption.org/"
_ARMOUR = b"-----BEGIN AGE ENCRYPTED FILE-----"
_GZIP = b"\x1f\x8b"
_LEVEL = 3  # Ids are most of a log, and higher levels make them no smaller.
_ARMOURED_LINES = 20  # A key under a passphrase has 8.


def compressed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(_LEVEL, wbits=31)
    yield from filter(None, map(packer.compress, chunks))
    yield packer.flush()


def recipients(named: Sequence[str]) -> list[Any]:
    try:
        return [pyrage.x25519.Recipient.from_str(one.strip()) for one in named]
    except pyrage.RecipientError:
        hint = "It starts with age1, and `age-keygen` makes one."
        raise Invalid("--to takes an age public key.", hint=hint) from None


def identities(path: Path) -> list[Any]:
    try:
        lines = path.expanduser().read_text("utf-8-sig", "replace").split()
        found = [pyrage.x25519.Identity.from_str(one) for one in lines if one.startswith("AGE-")]
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}.", hint="Check the path.") from None
    except pyrage.IdentityError:
        found = []
    if not found:
        raise Invalid(f"{path} holds no age key.", hint="Name the file that `age-keygen` wrote.")
    return found


def encrypted(chunks: Iterable[bytes], keys: Sequence[Any], passphrase: str) -> Iterator[bytes]:
    if passphrase:
        own = pyrage.x25519.Identity.generate()
        yield pyrage.passphrase.encrypt(f"{own}\n".encode(), passphrase, armored=True)
        keys = [*keys, own.to_public()]
    source = _Chunks(iter(chunks))
    with _piped(lambda sink: pyrage.encrypt_io(io.BufferedReader(source), sink, keys)) as pipe:
        try:
            yield from iter(lambda: pipe.read(1 << 16), b"")
        except _Broke as broke:
            raise source.failure or broke from None


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")
        self.failure: Exception | None = None  # pyrage would raise one of its own in its place.

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self._rest = self._rest or memoryview(next(filter(None, self._chunks), b""))
        except Exception as error:
            self.failure = error
            raise
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


class _Broke(Exception):
    """What was writing to a pipe has failed."""


class _PipeEnd(io.FileIO):
    failure: Exception | None = None

    def readinto(self, buffer: Any) -> int:
        if not (size := super().readinto(buffer)) and self.failure:
            raise _Broke from self.failure
        return size or 0


@contextmanager
def _piped(produce: Callable[[IO[bytes]], None]) -> Iterator[IO[bytes]]:
    """pyrage pushes all that it makes into a file, and the callers here pull."""
    reading, writing = os.pipe()
    end = _PipeEnd(reading, "r")

    def run() -> None:
        with suppress(OSError), os.fdopen(writing, "wb") as sink:
            try:
                produce(sink)
            except Exception as error:
                end.failure = error

    threading.Thread(target=run, daemon=True).start()
    with io.BufferedReader(end, 1 << 16) as pipe:
        yield pipe


def is_encrypted(head: bytes) -> bool:
    return head.startswith((_AGE, _ARMOUR))


class Packed:
    """A file as Alaya wrote it, or as its user has since compressed or unpacked it."""

    def __init__(
        self,
        name: str,
        opener: Callable[[], io.RawIOBase],
        keys: Sequence[Any],
        passphrase: Callable[[], str],
    ) -> None:
        self._name, self._opener, self._keys = name, opener, keys
        self._passphrase = passphrase  # Asked for only if it is needed.

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        with ExitStack() as stack:
            file: Any = stack.enter_context(io.BufferedReader(self._opener()))
            if is_encrypted(file.peek(len(_ARMOUR))):
                file = stack.enter_context(self._decrypted(file))
            try:
                if file.peek(2).startswith(_GZIP):
                    file = stack.enter_context(gzip.GzipFile(fileobj=file))
                yield file
            except (_Broke, EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise self._fault(error) from None

    def _decrypted(self, file: io.BufferedReader) -> Any:
        if file.peek(len(_ARMOUR)).startswith(_ARMOUR):
            wrapped = b""
            for _ in range(_ARMOURED_LINES):
                wrapped += (line := file.readline(100))
                if line.startswith(b"-----END"):
                    break
            else:
                raise self._fault(EOFError())
            self._keys = self._keys or [self._unwrapped(wrapped)]
        if not self._keys:
            hint = "Give the file of its private key as --identity FILE."
            raise Invalid(f"{self._name} is encrypted to an age key.", hint=hint, code="WRONG_KEY")
        return _piped(lambda sink: pyrage.decrypt_io(file, sink, list(self._keys)))

    def _unwrapped(self, wrapped: bytes) -> Any:
        try:
            secret = pyrage.passphrase.decrypt(wrapped, self._passphrase())
            return pyrage.x25519.Identity.from_str(secret.decode(errors="replace").strip())
        except (pyrage.DecryptError, pyrage.IdentityError):
            raise Invalid(
                f"That passphrase does not open {self._name}.",
                hint="Try another. If it is the right one, the start of the file is damaged.",
                code="WRONG_KEY",
            ) from None

    def _fault(self, error: Exception) -> Invalid:
        if "no matching keys" in str(error.__cause__).lower():
            hint = "Give the key whose public half was in --to."
            return Invalid(f"That key does not open {self._name}.", hint=hint, code="WRONG_KEY")
        why = "it is cut short" if isinstance(error, EOFError) else "it was cut short or changed"
        hint = "Copy the file again, or use another."
        return Invalid(f"{self._name} is damaged: {why}.", hint=hint, code="FILE_DAMAGED")
