"""A sentence-embedding model in ONNX: tokenise, run, and take the mean."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, Truncation

from alaya import ids
from alaya.models import onnx
from alaya_recall.rules.corpus import Numbers
from alaya_recall.rules.meaning import Embedded, unit

_WINDOW = 256
_QUERY_WINDOW = 96  # Time grows with the tokens, so a longer query loses its middle.
_LONGEST_WORD = 200


class Model:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        with weights.open("rb") as file:
            sample = file.read(1 << 20).hex()
        # Says which model made a stored vector, wherever its folder is.
        self.name = ids.short(ids.derive(sample, weights.stat().st_size))
        self._session = onnx.session(weights)
        self._inputs = [given.name for given in self._session.get_inputs()]
        specification = Tokenizer.from_file(str(tokenizer))
        specification.truncation, specification.padding = Truncation(_WINDOW), None
        self._tokenizer = specification.compile()
        self._marks = self._tokenizer.encode("").ids  # What the model expects at each end.
        self.embed("A model that cannot embed should fail now.")

    def embed_all(self, texts: Sequence[str]) -> list[Numbers | None]:
        return [self.embed(text) for text in texts]

    def embed(self, text: str) -> Numbers:
        """One at a time: batches are no faster on one core, and make a quantised model's output
        depend on the other texts."""
        return unit(self._run(self._tokenizer.encode(text).ids).mean(axis=0))

    def embed_query(self, query: str) -> Embedded:
        words = [word[:_LONGEST_WORD] for word in query.split()]
        del words[_QUERY_WINDOW:-_QUERY_WINDOW]
        pieces = [
            (place, id)
            for place, word in enumerate(words)
            for id in self._tokenizer.encode(word, add_special_tokens=False).ids
        ]
        del pieces[_QUERY_WINDOW // 2 : -_QUERY_WINDOW // 2]
        opening, closing = ([(-1, id) for id in ids] for ids in (self._marks[:1], self._marks[1:]))
        places, tokens = zip(*opening, *pieces, *closing, strict=True)
        output = self._run(list(tokens))
        if len(output) != len(tokens):  # The model pools them itself.
            return Embedded([""], output)
        kept, rows = np.unique(places, return_inverse=True)
        belongs = (rows == np.arange(len(kept))[:, None]).astype(np.float32)
        return Embedded([words[place] if place >= 0 else "" for place in kept], belongs @ output)

    def _run(self, ids: list[int]) -> Numbers:
        tokens = np.array([ids], dtype=np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        return np.atleast_2d(output)
