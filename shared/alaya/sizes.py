"""A text's size: what it costs a model, with no model's tokenizer, and cutting it short."""

import re

_WIDE = "[^\0-\u07ff]"  # Not compiled here: that would cost every command a millisecond.


def tokens(text: str) -> int:
    """Four characters a token, and one each for scripts such as Chinese."""
    wide = 0 if text.isascii() else len(re.findall(_WIDE, text))
    return wide + -(-(len(text) - wide) // 4)


def cut(text: str, most: int) -> str:
    """At most so many characters, the last of which then says that there was more."""
    return text if len(text) <= most else f"{text[: most - 1]}…"
