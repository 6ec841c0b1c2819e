"""Tuning the inference model on labelled pairs, with PyTorch. Its published weights stay fixed."""

import math
import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from alaya_governance.statements.inference import LAYERS, Floats, Model, Tokens

_RANK, _EPOCHS, _ROWS, _RATE = 8, 4, 16, 1.5e-3
_DROPPED, _SMOOTHED = 0.1, 0.02
_PARTS = (
    *(f"attention.self.{one}_proj" for one in ("query", "key", "value")),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
)


class Case(NamedTuple):
    tokens: Tokens  # A row for each order of the two statements.
    signs: Floats
    label: int


class _Learner(Model):
    """The service's own model, with the steps that NumPy and PyTorch spell differently."""

    def __init__(self, weights: Path, signs: int) -> None:
        fixed = Model(weights, {})
        tensors = {name: torch.tensor(one) for name, one in fixed._tensors.items()}
        self._tensors = tensors
        self._distances = [[torch.tensor(one) for one in two] for two in fixed._distances]
        width = self._tensors["pooler.dense.bias"].shape[0]
        shapes = {"signs": (signs, width), "mean": (width, 3), "direct": (signs, 3)}
        self.learned = {name: torch.zeros(shape) for name, shape in shapes.items()}
        layers = (f"encoder.layer.{layer}.{part}" for layer in range(LAYERS) for part in _PARTS)
        for name in (*layers, "pooler.dense"):
            wide, narrow = self._tensors[f"{name}.weight"].shape
            self.learned[f"{name}.down"] = torch.randn(narrow, _RANK) / math.sqrt(3 * narrow)
            self.learned[f"{name}.up"] = torch.zeros(_RANK, wide)
        self._tuning = {name: one.requires_grad_() for name, one in self.learned.items()}
        self._halved = {name: one.bfloat16() for name, one in tensors.items()}

    def _linear(self, name: str, states: Any) -> Any:
        weight, bias = self._halved[f"{name}.weight"], self._halved[f"{name}.bias"]
        product = functional.linear(states.bfloat16(), weight, bias).float()
        if f"{name}.down" in self.learned:
            product = product + states @ self.learned[f"{name}.down"] @ self.learned[f"{name}.up"]
        return product

    def _norm(self, name: str, states: Any) -> Any:
        weight, bias = (self._tensors[f"{name}.LayerNorm.{one}"] for one in ("weight", "bias"))
        return functional.layer_norm(states, weight.shape, weight, bias, 1e-7)

    def _softmax(self, scores: Any) -> Any:
        return functional.dropout(scores.softmax(-1), _DROPPED)

    def _gelu(self, x: Any) -> Any:
        return functional.gelu(x)


def _batches(cases: Sequence[Case], chance: random.Random) -> Iterator[list[Case]]:
    """Of one length each, so that nothing is padded."""
    lengths = defaultdict(list)
    for case in chance.sample(cases, len(cases)):
        lengths[case.tokens.shape[1]].append(case)
    batches = [some[n : n + _ROWS] for some in lengths.values() for n in range(0, len(some), _ROWS)]
    yield from chance.sample(batches, len(batches))


def tune(weights: Path, cases: Sequence[Case]) -> dict[str, Floats]:
    torch.manual_seed(0)
    chance, model = random.Random(0), _Learner(weights, len(cases[0].signs))
    batches = [batch for _ in range(_EPOCHS) for batch in _batches(cases, chance)]
    optimiser = torch.optim.AdamW(model.learned.values(), _RATE, weight_decay=0.05, fused=True)
    losses = []
    for step, batch in enumerate(batches):
        done = step / len(batches)
        optimiser.param_groups[0]["lr"] = _RATE * min(done / 0.05, 1 - done)
        tokens = np.stack([case.tokens[chance.randrange(2)] for case in batch])
        signs = functional.dropout(torch.tensor(np.stack([case.signs for case in batch])), _DROPPED)
        labels = torch.tensor([case.label for case in batch])
        scores = model.scores(tokens, signs)
        loss = functional.cross_entropy(scores, labels, label_smoothing=_SMOOTHED)
        (loss * len(batch) / _ROWS).backward()
        torch.nn.utils.clip_grad_norm_(model.learned.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 100 == 0:
            print(f"{done:.0%}: loss {np.mean(losses[-100:]):.3f}", file=sys.stderr, flush=True)
    return {name: one.detach().numpy() for name, one in model.learned.items()}
