"""A sentence-embedding model in ONNX: tokenise, run, and take the mean."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from alaya import ids

# Before the import: the official builds otherwise report to their maker, and leave a device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

Vector = NDArray[np.float32]
_WINDOW = 256


class Model:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        with weights.open("rb") as file:
            sample = file.read(1 << 20).hex()
        # Says which model made a stored vector, wherever its folder is.
        self.name = ids.short(ids.derive(sample, weights.stat().st_size))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Embedding must leave a core for answering.
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        specification = Tokenizer.from_file(str(tokenizer))
        specification.truncation, specification.padding = Truncation(_WINDOW), None
        self._tokenizer = specification.compile()
        self.embed("A model that cannot embed should fail now.")

    def embed(self, text: str) -> Vector:
        """One at a time: batches are no faster on one core, and make a quantised model's output
        depend on the other texts."""
        tokens = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        vector: Vector = output.mean(axis=0) if output.ndim == 2 else output
        return vector / (np.linalg.norm(vector) or 1)
