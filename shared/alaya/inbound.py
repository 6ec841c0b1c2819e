"""Making JSON from outside safe to pass on."""

import json
import math
import re
from typing import Any

from alaya import limits
from alaya.errors import Invalid

# Postgres cannot hold a NUL, and UTF-8 cannot hold half a surrogate pair. Real transcripts have
# both, so they are replaced and the text around them is kept.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def parse(data: bytes | str, what: str) -> Any:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
    except UnicodeDecodeError:
        problem = "it is not UTF-8"
    except (ValueError, RecursionError):
        problem = "it is nested too deeply, or has a number that is too long"
    raise Invalid(f"{what} is not valid JSON: {problem}.", hint="Send one JSON object.")


def clean(value: Any, depth: int = 0) -> Any:
    """A copy of a JSON value that every store can hold."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value)
    if depth > limits.NESTING:
        raise Invalid(f"The JSON is nested more than {limits.NESTING} deep.", hint="Flatten it.")
    if isinstance(value, dict):
        return {clean(key): clean(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [clean(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise Invalid("The JSON holds a number that is not finite.", hint="Send a finite number.")
    return value
