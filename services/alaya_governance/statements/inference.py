"""A small natural-language-inference model, which reads two statements together.

It is DeBERTa-v3, run in NumPy from the published weights. The libraries that run it would bring
PyTorch, and its tokenizer alone takes 150 MB in `tokenizers`. Here the weights stay in the file's
pages, so they cost memory only while they are in use.
"""

import json
import math
import mmap
import unicodedata
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Tokens = NDArray[np.int64]

_SIDE = 46  # Tokens of each statement. Below 128 in all, the model's distances need no buckets.
_LONGEST = 2 * _SIDE + 3
LAYERS, _HEADS, _WIDTH = 12, 6, 384
_MIDDLE = 256  # The row for a distance of zero.
_START, _END, _UNKNOWN = 1, 2, 3
_PIECE = 16  # Characters.
_UNKNOWN_SCORE = -30.0


class Tokenizer:
    def __init__(self, file: Path) -> None:
        vocabulary = json.loads(file.read_bytes())["model"]["vocab"]
        self._ids = {piece: id for id, (piece, _) in enumerate(vocabulary) if id > _UNKNOWN}
        self._scores = np.array([score for _, score in vocabulary], np.float32)

    def both_ways(self, first: str, second: str) -> Tokens:
        a, b = self._tokens(first), self._tokens(second)
        return np.array([[_START, *a, _END, *b, _END], [_START, *b, _END, *a, _END]])

    def _tokens(self, text: str) -> list[int]:
        words = unicodedata.normalize("NFKC", text).split()[:_SIDE]
        return [id for word in words for id in self._pieces(f"▁{word[: _SIDE * 2]}")][:_SIDE]

    def _pieces(self, word: str) -> list[int]:
        """The likeliest way to cut it."""
        best: list[tuple[float, list[int]]] = [(0, [])]
        for end in range(1, len(word) + 1):
            ways = [(best[-1][0] + _UNKNOWN_SCORE, [*best[-1][1], _UNKNOWN])]
            for start in range(max(end - _PIECE, 0), end):
                if id := self._ids.get(word[start:end]):
                    ways.append((best[start][0] + float(self._scores[id]), [*best[start][1], id]))
            best.append(max(ways))
        return best[-1][1]


class Model:
    """`tuning` was fitted on top: a low-rank change to each layer, and a way in for the signs."""

    def __init__(self, weights: Path, tuning: Mapping[str, Floats]) -> None:
        with weights.open("rb") as file:
            self._pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._tensors, self._tuning = _read(self._pages), dict[str, Floats]()
        table = self._tensors["encoder.rel_embeddings.weight"]
        distances = self._norm("encoder", table[_MIDDLE - _LONGEST : _MIDDLE + _LONGEST])
        self._distances = [
            [_heads(self._linear(f"{at}.{name}_proj", distances)) for name in ("key", "query")]
            for at in (f"encoder.layer.{layer}.attention.self" for layer in range(LAYERS))
        ]
        self._tuning.update(tuning)

    def rest(self) -> None:
        """Give the weights' pages back. The next reading takes them again."""
        self._pages.madvise(mmap.MADV_DONTNEED)

    def scores(self, tokens: Tokens, signs: Floats) -> Floats:
        """For each row of tokens, the scores for conflict, duplicate and compatible."""
        words = self._tensors["embeddings.word_embeddings.weight"][tokens]
        states = self._norm("embeddings", words) + (signs @ self._tuning["signs"])[..., None, :]
        for layer in range(LAYERS):
            states = self._layer(layer, states)
        pooled = self._gelu(self._linear("pooler.dense", states[:, 0]))
        added: Floats = states.mean(axis=1) @ self._tuning["mean"] + signs @ self._tuning["direct"]
        return self._linear("classifier", pooled) + added

    def _layer(self, layer: int, states: Floats) -> Floats:
        at = f"encoder.layer.{layer}"
        attended = self._linear(f"{at}.attention.output.dense", self._attend(layer, states))
        states = self._norm(f"{at}.attention.output", states + attended)
        wide = self._gelu(self._linear(f"{at}.intermediate.dense", states))
        return self._norm(f"{at}.output", states + self._linear(f"{at}.output.dense", wide))

    def _attend(self, layer: int, states: Floats) -> Floats:
        """A token attends by content, and by its distance from each other token, both ways."""
        at, size = f"encoder.layer.{layer}.attention.self", states.shape[1]
        query, key, value = (
            _heads(self._linear(f"{at}.{name}_proj", states)) for name in ("query", "key", "value")
        )
        to_key, to_query = (
            one[:, _LONGEST - size : _LONGEST + size].mT for one in self._distances[layer]
        )
        asking, asked = np.indices((size, size))
        apart = asking - asked + size
        scores = query @ key.mT + (query @ to_key)[..., asking, apart]
        scores += (key @ to_query)[..., asked, apart]
        scores /= math.sqrt(3 * _WIDTH / _HEADS)
        mixed: Floats = self._softmax(scores) @ value
        return mixed.swapaxes(-2, -3).reshape(states.shape)

    def _linear(self, name: str, states: Floats) -> Floats:
        weight, bias = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]
        rows = states.reshape(-1, states.shape[-1])
        product: Floats = (weight @ rows.T).T + bias
        if f"{name}.down" in self._tuning:
            product += rows @ self._tuning[f"{name}.down"] @ self._tuning[f"{name}.up"]
        return product.reshape(*states.shape[:-1], -1)

    def _norm(self, name: str, states: Floats) -> Floats:
        centred = states - states.mean(axis=-1, keepdims=True)
        spread = np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + 1e-7)
        scaled: Floats = centred / spread * self._tensors[f"{name}.LayerNorm.weight"]
        return scaled + self._tensors[f"{name}.LayerNorm.bias"]

    def _softmax(self, scores: Floats) -> Floats:
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        whole: Floats = shares / shares.sum(axis=-1, keepdims=True)
        return whole

    def _gelu(self, x: Floats) -> Floats:
        curved: Floats = 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x)))
        return curved


def _read(pages: mmap.mmap) -> dict[str, Floats]:
    """A safetensors file is the length of its header, the header, and the numbers."""
    start = 8 + int.from_bytes(pages[:8], "little")
    return {
        name.removeprefix("deberta."): np.frombuffer(
            pages, "<f4", math.prod(one["shape"]), start + one["data_offsets"][0]
        ).reshape(one["shape"])
        for name, one in json.loads(pages[8:start]).items()
        if one.get("dtype") == "F32"
    }


def _heads(states: Floats) -> Floats:
    return states.reshape(*states.shape[:-1], _HEADS, -1).swapaxes(-2, -3)
