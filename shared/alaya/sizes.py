"""What a text costs a model, estimated without any model's tokenizer."""

import re

_WIDE = re.compile("[^\0-\u07ff]")


def tokens(text: str) -> int:
    """Four characters a token, and one each for scripts such as Chinese."""
    wide = 0 if text.isascii() else len(_WIDE.findall(text))
    return wide + -(-(len(text) - wide) // 4)
