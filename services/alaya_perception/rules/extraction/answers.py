"""An assistant mostly narrates and teaches. What lasts is what it found out about the project."""

from alaya_perception.rules.extraction.patterns import lazy

_SHORT_CHARS = 400  # A remark. Anything longer is a report or a lesson.
_ANCHOR = lazy(
    r" (?:th(?:is|e) (?:repo|repository|codebase|monorepo)\b|in this project|this project['’]s"
    r"|gotcha|(?:a|one) trap\b|quirk|worth (?:knowing|remembering)"
    r"|turns out|root cause|future (?:work|sessions))"
)
_ANCHORS_CHINESE = ("本项目", "这个项目", "个仓库", "本仓库", "坑", "根因")
_SENTENCE_END = lazy(r"(?<=[.!?]) |(?<=。)")
_WORD = lazy(r"[a-z0-9_]{3,}|[\u4e00-\u9fff]")
_ECHO = 0.6  # The share of a statement's words that the user had just said.
_HEARD_CHARS = 4000


def worth_reading(answer: str) -> str:
    """Of a long answer, only the sentences that speak of this project or of a trap in it."""
    if len(answer) <= _SHORT_CHARS:
        return answer
    if not _is_anchored(answer):
        return ""
    lines = filter(_is_anchored, answer.splitlines())
    return "\n".join(
        one for line in lines for one in _SENTENCE_END.split(line) if _is_anchored(one)
    )


def _is_anchored(text: str) -> bool:
    spaced = " " + text.lower().replace("\n", " ").replace("*", " ")
    return bool(_ANCHOR.search(spaced)) or any(anchor in text for anchor in _ANCHORS_CHINESE)


def echoes(statement: str, before: str) -> bool:
    """The user's own words are the better record of a rule that the assistant says back."""
    if before.rstrip().endswith(("?", "？")):
        return False  # An answer repeats the words of its question.
    said = set(_WORD.findall(statement.lower()))
    heard = set(_WORD.findall(before[:_HEARD_CHARS].lower()))
    return bool(heard) and len(said & heard) >= _ECHO * len(said)
