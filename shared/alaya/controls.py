"""Drawing the characters that would otherwise act on a terminal or a page, or hide there."""

import re

# Stored text could otherwise move the cursor, or reverse what a reviewer thinks they are reading.
# The last range is of tags, which a model reads and a person is not shown.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")


def safe(text: object) -> str:
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", str(text).replace("\r\n", "\n"))
