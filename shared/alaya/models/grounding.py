"""Whether a statement that a model drew from somebody's words is really in them."""

import re

_GROUNDED = 0.4  # The share of a statement's words that its turn must have. The rest is rewording.
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]{3,}|\d+")


def is_grounded(statement: str, turn: str) -> bool:
    """A model may reword a turn. It may not bring a number, or a subject, of its own."""
    own, said = ({word[:5] for word in _WORD.findall(text.lower())} for text in (statement, turn))
    invents = any(word.isdigit() for word in own - said)
    return not invents and len(own & said) >= _GROUNDED * len(own) > 0
