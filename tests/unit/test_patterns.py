"""Before 3.11.5, which Debian 12 does not have, `(?:...)*+` matches the wrong text."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[0-9,]+\}+)\+")


def test_a_group_is_made_atomic_and_never_repeated_possessively():
    assert POSSESSIVE_GROUP.search("(?:ab){1,3}+") and not POSSESSIVE_GROUP.search("(?>(?:ab)*)")
    files = [*(ROOT / "shared").rglob("*.py"), *(ROOT / "services").rglob("*.py")]
    assert files
    assert [file.name for file in files if POSSESSIVE_GROUP.search(file.read_text("utf-8"))] == []
