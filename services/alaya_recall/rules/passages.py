"""Cutting a long text into passages."""

from collections.abc import Sequence

from alaya.documents.fitting import pieces

LENGTH = 800  # About 200 tokens: within the model's window, and ten fit the default budget.


def split(text: str) -> list[str]:
    return list(pieces(text, LENGTH))


def sentences(text: str) -> list[str]:
    """By replacing, which is several times as fast as a pattern."""
    text = text.replace(". ", ".\n").replace("? ", "?\n").replace("! ", "!\n")
    if not text.isascii():
        text = text.replace("。", "。\n").replace("？", "？\n").replace("！", "！\n")
    return text.split("\n")


def preview(text: str, number: int) -> str:
    """One passage, with an ellipsis on each side where the text goes on."""
    passages = split(text)
    number = min(number, len(passages) - 1)
    before, after = "…" * (number > 0), "…" * (number < len(passages) - 1)
    return f"{before}{passages[number].strip()}{after}"


def best_sentence(passage: str, words: Sequence[str]) -> str:
    """For a passage that would not fit whole: the sentence with most of these words."""
    said = sentences(passage)
    best = max(said, key=lambda one: sum(word.lower() in one.lower() for word in words))
    return passage if len(said) == 1 or not words else f"…{best.strip('… ')}…"


def span(text: str, shown: str) -> tuple[int, int] | None:
    """Which characters of a text a preview has, unless it has all of them."""
    if (
        shown == text.strip()
        or (start := text.find(core := shown.removeprefix("…").removesuffix("…"))) < 0
    ):
        return None
    return start, start + len(core)


def part(text: str, start: int, end: int) -> str:
    """The preview of that span."""
    return "…" * bool(text[:start].strip()) + text[start:end] + "…" * bool(text[end:].strip())
