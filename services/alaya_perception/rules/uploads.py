"""Which uploads are documents, and what is said of those that are not."""

from base64 import b64decode
from pathlib import PurePosixPath

from alaya import limits
from alaya.documents.cutting import ENDINGS, Passage, cut
from alaya.documents.decoding import HEAD, UNDECODED, decoded, is_garbled
from alaya.errors import Invalid, TooLarge
from alaya.operations.perception import DOCUMENT_BYTES, ImportDocument

MOST_PASSAGES = limits.DOCUMENT_PASSAGES
_ANY_SIZE = "Split it, or use `alaya import FILE`, which takes any size."


def passages(upload: ImportDocument) -> tuple[list[Passage], frozenset[str]]:
    """With the kinds that were masked. At least one passage can be stored."""
    if PurePosixPath(upload.name).suffix.lower() not in ("", *ENDINGS):
        raise Invalid(
            f"It is not Markdown or text, whose names end in {', '.join(ENDINGS)}.",
            hint="Save it as one of those. For a transcript or an export, use `alaya import FILE`.",
            code="NOT_A_DOCUMENT",
        )
    found, masked = cut(upload.name, _text(_bytes(upload)))
    if not found:
        raise Invalid("It has no text to store.", hint="Choose another file.", code="EMPTY")
    if not any(one.turn for one in found):
        raise _wrongly_encoded()
    if len(found) > MOST_PASSAGES:
        limit = f"the limit is {MOST_PASSAGES:,}"
        raise TooLarge(f"It has {len(found):,} passages, and {limit}.", hint=_ANY_SIZE)
    return found, masked


def _bytes(upload: ImportDocument) -> bytes:
    try:
        given = "".join((upload.base64 or "").split())
        data = upload.text.encode() if upload.text else b64decode(given, validate=True)
    except ValueError:
        raise Invalid("`base64` is not base64.", hint="Encode the file's bytes again.") from None
    if len(data) > DOCUMENT_BYTES:
        limit = f"the limit is {DOCUMENT_BYTES:,}"
        raise TooLarge(f"It is {len(data):,} bytes, and {limit}.", hint=_ANY_SIZE)
    return data


def _text(data: bytes) -> str:
    text = decoded(data)
    if not is_garbled(text[:HEAD]):
        return text
    if min(text.replace(UNDECODED, " ")[:HEAD]) >= "\t":
        raise _wrongly_encoded()
    raise Invalid(
        "It is a binary file, and not text.",
        hint="Export its words as Markdown or plain text.",
        code="NOT_A_DOCUMENT",
    )


def _wrongly_encoded() -> Invalid:
    return Invalid(
        "It is not in UTF-8, UTF-16 or UTF-32.", hint="Save it as UTF-8.", code="WRONG_ENCODING"
    )
