"""Telling what a long prompt asks from what was pasted into it."""

import re

from alaya_recall.rules import passages

_SHORT = 600  # Characters. A prompt up to this long is all ask.
_READ = 24_000  # At each end. The middle of a longer prompt is not searched.
_SENTENCES = 2  # At each end.
_SENTENCE = 240
_LAST_WORDS = 12
_PLAIN = 0.7  # The share of a sentence's words that are only letters, where a person typed it.
_TYPED = re.compile(r"[\"'(`]?[^\W\d_]+(?:['’，、-][^\W\d_]+)*[\"')`.,:;?!。？！]*")
_TROUBLE = re.compile(r"error|exception|fatal|failed|panic", re.IGNORECASE)


def ends(text: str, length: int = _READ) -> str:
    return text if len(text) <= 2 * length else f"{text[:length]}\n{text[-length:]}"


def ask(prompt: str) -> str:
    """Its first and last sentences of prose, and the last line that reports an error."""
    if len(prompt) <= _SHORT:
        return prompt
    sentences = list(filter(str.strip, passages.sentences(ends(prompt))))
    prose = [sentence for sentence in sentences if _is_prose(sentence)]
    del prose[_SENTENCES:-_SENTENCES]
    trouble = next((one for one in reversed(sentences) if _TROUBLE.search(one)), "")
    chosen = dict.fromkeys(filter(None, [*prose, trouble]))
    last_words = " ".join(prompt[-_SENTENCE:].split()[-_LAST_WORDS:])
    return "\n".join(ends(sentence, _SENTENCE // 2) for sentence in chosen) or last_words


def _is_prose(sentence: str) -> bool:
    words = sentence[:_SENTENCE].split()
    return sum(map(bool, map(_TYPED.fullmatch, words))) > _PLAIN * len(words)
