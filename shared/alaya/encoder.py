"""A sentence-embedding model in ONNX. Services that share a process share one copy of it."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from alaya import embedding_model

# Before the import: the official builds otherwise report to their maker, and leave a device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_WINDOW = 256


class Encoder:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        self.name = embedding_model.name_of(weights)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Embedding must leave a core for answering.
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        specification = Tokenizer.from_file(str(tokenizer))
        specification.truncation, specification.padding = Truncation(_WINDOW), None
        self._tokenizer = specification.compile()
        self.marks = self.tokens("")  # What the model expects at each end.
        self.run(self.tokens("A model that cannot embed should fail now."))

    def tokens(self, text: str, *, marked: bool = True) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=marked).ids)

    def run(self, ids: Sequence[int]) -> NDArray[np.float32]:
        """A row for each token, or one in all if the model pools them itself."""
        tokens = np.array([ids], dtype=np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        return np.atleast_2d(output)


_loaded: WeakValueDictionary[tuple[Path, Path], Encoder] = WeakValueDictionary()
_loading = threading.Lock()


def load(weights: Path, tokenizer: Path) -> Encoder:
    with _loading:
        encoder = _loaded.get((weights, tokenizer)) or Encoder(weights, tokenizer)
        _loaded[weights, tokenizer] = encoder
        return encoder
