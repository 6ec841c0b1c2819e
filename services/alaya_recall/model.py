"""Embeddings from a local model: tokenise, run, and take the mean."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from alaya import encoder
from alaya_recall.rules.corpus import Numbers
from alaya_recall.rules.meaning import Embedded, unit

_QUERY_WINDOW = 96  # Time grows with the tokens, so a longer query loses its middle.
_LONGEST_WORD = 200


class Model:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        self._encoder = encoder.load(weights, tokenizer)
        self.name = self._encoder.name

    def embed_all(self, texts: Sequence[str]) -> list[Numbers | None]:
        return [self.embed(text) for text in texts]

    def embed(self, text: str) -> Numbers:
        """One at a time: batches are no faster on one core, and make a quantised model's output
        depend on the other texts."""
        return unit(self._encoder.run(self._encoder.tokens(text)).mean(axis=0))

    def embed_query(self, query: str) -> Embedded:
        words = [word[:_LONGEST_WORD] for word in query.split()]
        del words[_QUERY_WINDOW:-_QUERY_WINDOW]
        pieces = [
            (place, id)
            for place, word in enumerate(words)
            for id in self._encoder.tokens(word, marked=False)
        ]
        del pieces[_QUERY_WINDOW // 2 : -_QUERY_WINDOW // 2]
        marks = self._encoder.marks
        opening, closing = ([(-1, id) for id in ids] for ids in (marks[:1], marks[1:]))
        places, tokens = zip(*opening, *pieces, *closing, strict=True)
        output = self._encoder.run(tokens)
        if len(output) != len(tokens):  # The model pools them itself.
            return Embedded([""], output)
        kept, rows = np.unique(places, return_inverse=True)
        belongs = (rows == np.arange(len(kept))[:, None]).astype(np.float32)
        return Embedded([words[place] if place >= 0 else "" for place in kept], belongs @ output)
