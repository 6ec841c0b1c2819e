"""`python -m bench.fit_pairs FOLDER` fits both ways of comparing to the folder's cases.

It writes the weights into `alaya_governance.rules.comparing`. An eighth of the first statements
are left out with all their pairs, and the thresholds in `judging` are chosen on those.
"""

import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from alaya.models import inference_model
from alaya.settings import Settings
from alaya_cli.bench import datasets
from alaya_governance.rules import comparing
from alaya_governance.rules.comparing import Odds, Pair
from alaya_governance.statements.inference import Floats, Tokenizer
from bench import tuning

_HIDDEN, _STEPS, _SHRINK = 128, 1200, 2e-4
_NEIGHBOURS = 8
_COMPATIBLE = Odds._fields.index("compatible")


def is_left_out(first: str) -> bool:
    return zlib.crc32(first.encode()) % 8 == 0


def _labelled(folder: Path) -> list[tuple[Pair, int]]:
    return [
        (comparing.weigh(line["b"], {"": line["a"]})[""], Odds._fields.index(line["label"]))
        for path in sorted(folder.glob("dev-*.jsonl"))
        for line in datasets.lines(path)
        if not is_left_out(line["a"])
    ]


def _side_by_side(folder: Path) -> Iterator[dict[str, Pair]]:
    """Each statement of a store in which nothing conflicts, with the closest of those before it.
    Most of what comparing meets is like these, and no labelled pair is."""
    for path in sorted(folder.glob("store-*.jsonl")):
        earlier: dict[str, set[str]] = {}
        for text in (line["text"] for line in datasets.lines(path)):
            terms = set(comparing.terms(text))
            having = Counter(term for own in earlier.values() for term in own & terms)
            shared = {one: sum(1 / having[t] for t in own & terms) for one, own in earlier.items()}
            closest = sorted(filter(shared.get, shared), key=lambda one: -round(shared[one], 6))
            yield comparing.weigh(text, {one: one for one in closest[:_NEIGHBOURS]})
            earlier[text] = terms


def _by_words(cases: Sequence[tuple[Pair, int]]) -> dict[str, Floats]:
    torch.manual_seed(0)
    signs = torch.tensor(np.stack([pair.numbers for pair, _ in cases]))
    labels = torch.tensor([label for _, label in cases])
    layers = {"in": torch.nn.Linear(signs.shape[1], _HIDDEN), "out": torch.nn.Linear(_HIDDEN, 3)}
    network = torch.nn.Sequential(layers["in"], torch.nn.ReLU(), torch.nn.Dropout(), layers["out"])
    optimiser = torch.optim.Adam(network.parameters(), 5e-3, weight_decay=_SHRINK)
    for _ in range(_STEPS):
        optimiser.zero_grad()
        functional.cross_entropy(network(signs), labels).backward()
        optimiser.step()
    weights = {name: one.weight.detach().numpy().T for name, one in layers.items()}
    return weights | {f"{name}.bias": one.bias.detach().numpy() for name, one in layers.items()}


def _by_model(cases: Sequence[tuple[Pair, int]]) -> dict[str, Floats]:
    settings = Settings()
    if inference_model.needs_fetching(settings):
        inference_model.fetch(settings)
    weights, vocabulary = inference_model.files(settings)
    cut = Tokenizer(vocabulary).both_ways
    return tuning.tune(weights, [tuning.Case(cut(*p.legible), p.numbers, n) for p, n in cases])


def _write(name: str, weights: Mapping[str, Floats]) -> None:
    halved = {key: one.astype(np.float16) for key, one in weights.items()}
    np.savez(Path(comparing.__file__).with_name(f"{name}.npz"), allow_pickle=False, **halved)


if __name__ == "__main__":
    torch.set_num_threads(1)
    pairs = _labelled(Path(sys.argv[1]))
    around = list(_side_by_side(Path(sys.argv[1])))
    _write("words", _by_words(pairs + [(p, _COMPATIBLE) for some in around for p in some.values()]))
    asked = [pair for some in around for pair in comparing.doubtful(some).values()]
    _write("tuning", _by_model(pairs + [(pair, _COMPATIBLE) for pair in asked]))
