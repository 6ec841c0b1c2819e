"""`python -m bench.fit DATA...` fits the weights of `alaya_recall.rules.weights`, and prints them.

Each figure that it reports is cross-validated: a conversation, or a set of memories, is scored by
weights that were fitted without it. The gate reads the ranking, so after pasting new weights for
the ranker, run it again for the gate's.
"""

import random
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alaya.models import embedding_model
from alaya.settings import Settings
from alaya_cli.bench import datasets
from alaya_cli.bench.datasets import DataSet, Haystack, Question
from alaya_recall.meaning.model import Model
from alaya_recall.rules import gate, weights
from alaya_recall.rules.corpus import Numbers
from alaya_recall.rules.meaning import Embedded
from bench.offline import Workspace

Array = NDArray[Any]
Embed = Callable[[str], Numbers]
EmbedQuery = Callable[[str], Embedded]

_SIGNALS = [name for signals in weights.FITTED.values() for name in signals]
_CANDIDATES = 80
_FOLDS = 5
_LEXICAL = 0.6  # What a question counts for when it is asked again with embeddings off.
_SHRINK = 0.2
_SMALL_WORKSPACES = (1, 4, 20)
_FALSE_ALARMS = 0.025  # Half of what is promised, to leave room for prompts that were not seen.


def _questions(sets: Sequence[DataSet], embed: Embed, of_query: EmbedQuery) -> Iterator[Any]:
    for data in sets:
        for fold, haystack in enumerate(data.haystacks):
            workspace = Workspace(haystack, data.unasked, embed)
            for number, asked in enumerate(one for one in haystack.questions if one.evidence):
                for embedder in (of_query, None):
                    ranked = workspace.rank(asked.text, embedder)[1][:_CANDIDATES]
                    signals = np.zeros((_CANDIDATES, len(_SIGNALS)), np.float32)
                    is_right, absent = np.zeros(_CANDIDATES, bool), np.full(_CANDIDATES, -1e4, "f")
                    for place, one in enumerate(ranked):
                        signals[place] = [one.signals.get(name, 0) for name in _SIGNALS]
                        is_right[place], absent[place] = one.item.id in asked.evidence, 0
                    part = (number if data.unasked else fold) % _FOLDS
                    yield data.name, part, bool(embedder), signals, is_right, absent


def _softmax_fit(signals: Array, is_right: Array, absent: Array, counts: Array) -> Array:
    """Newton's method on the odds that the first result is evidence. No weight goes below 0."""
    fitted, flat = np.full(len(_SIGNALS), 0.5, np.float32), signals.reshape(-1, len(_SIGNALS))

    def log_odds(weight: Array) -> Array:
        scores = signals @ weight + absent
        scores -= scores.max(axis=1, keepdims=True)
        return np.asarray(scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)))

    def loss(weight: Array, target: Array) -> float:
        return float(_SHRINK * weight @ weight / 2 - counts @ (target * log_odds(weight)).sum(1))

    for _ in range(14):
        odds = np.exp(log_odds(fitted))
        target = is_right * odds**0.5  # Of several right turns, the likelier counts for more.
        target /= np.maximum(target.sum(axis=1, keepdims=True), 1e-30)
        slope = flat.T @ ((odds - target) * counts[:, None]).ravel() + _SHRINK * fitted
        means = np.einsum("qc,qcs->qs", odds, signals)
        curve = (flat.T * (odds * counts[:, None]).ravel()) @ flat - (means.T * counts) @ means
        free, step = (fitted > 0) | (slope < 0), np.zeros_like(fitted)
        step[free] = np.linalg.solve(
            curve[free][:, free] + _SHRINK * np.eye(free.sum()), slope[free]
        )
        tries = (np.maximum(fitted - step / 2**halved, 0) for halved in range(8))
        before = loss(fitted, target)
        fitted = next((one for one in tries if loss(one, target) < before), fitted)
    return fitted


def ranker(sets: Sequence[DataSet], embed: Embed, of_query: EmbedQuery) -> dict[str, Any]:
    columns = zip(*_questions(sets, embed, of_query), strict=True)
    names, folds, embedded, *data = map(np.array, columns)
    signals, is_right, absent = data
    data.append((np.where(embedded, 1, _LEXICAL) * is_right.any(axis=1)).astype(np.float32))
    scores = absent.copy()
    for fold in range(_FOLDS):
        held = folds == fold
        scores[held] += signals[held] @ _softmax_fit(*(column[~held] for column in data))
    hits = np.take_along_axis(is_right, np.argsort(-scores, axis=1), axis=1)
    for name in dict.fromkeys(names):
        for mode, label in ((True, "on"), (False, "off")):
            some = hits[(names == name) & (embedded == mode)]
            shares = " / ".join(f"{some[:, :k].any(axis=1).mean():.1%}" for k in (1, 3, 5, 10))
            print(f"# {name}, embeddings {label}: hit@1 / 3 / 5 / 10 = {shares}")
    fitted = dict(zip(_SIGNALS, _softmax_fit(*data).tolist(), strict=True))
    return {
        key: {name: round(fitted[name], 1) for name in one} for key, one in weights.FITTED.items()
    }


def _situations(data: DataSet, others: Sequence[DataSet]) -> Iterator[tuple[Haystack, float]]:
    """The set itself, then with more memories and with very few; and what each counts for."""
    (whole,), draw = data.haystacks, random.Random(0)
    foreign = [{**t, "id": o.name + t["id"]} for o in others for t in o.haystacks[0].turns]
    yield whole, 1
    yield Haystack([*whole.turns, *foreign], whole.questions), 0.25
    for asked in whole.questions:
        needed = [turn for turn in whole.turns if turn["id"] in asked.evidence][:1]
        rest = [turn for turn in whole.turns if turn["id"] not in asked.evidence]
        for size in _SMALL_WORKSPACES:
            yield Haystack([*needed, *draw.sample(rest, size - len(needed))], [asked]), 0.25
            if needed:  # A prompt about the project, for which there is no memory yet.
                yield (
                    Haystack(draw.sample(rest, size), [Question(asked.text, frozenset(), "")]),
                    0.1,
                )


def _logistic_fit(facts: Array, needs: Array, counts: Array) -> Array:
    fitted, shrink = np.zeros(facts.shape[1]), 0.02
    for _ in range(15):
        odds = 1 / (1 + np.exp(-facts @ fitted))
        curve = (facts.T * counts * odds * (1 - odds)) @ facts + shrink * np.eye(len(fitted))
        fitted -= np.linalg.solve(curve, facts.T @ (counts * (odds - needs)) + shrink * fitted)
    return fitted


def a_gate(sets: Sequence[DataSet], embed: Embed, of_query: EmbedQuery | None) -> dict[str, float]:
    rows = []
    for data in sets:
        for haystack, count in _situations(data, [one for one in sets if one is not data]):
            workspace = Workspace(haystack, True, embed)
            for asked in haystack.questions:
                found, ranked, meant = workspace.rank(asked.text, of_query)
                if of_query and not meant:  # The model cannot read it, so the other gate judges.
                    continue
                known = gate.evidence(found, ranked, meant) if ranked else None
                hit = any(one.item.id in asked.evidence for one in ranked[:3])
                rows.append((data.name, count, bool(asked.evidence), hit, known))
    keys = list(next(row[-1] for row in rows if row[-1]))
    names, counts, needs, hits = (np.array(column) for column in list(zip(*rows, strict=True))[:4])
    facts = np.array([[(row[-1] or {}).get(key, 0) for key in keys] for row in rows])
    is_whole, counts = counts == 1, counts * (hits | ~needs) * facts[:, 0]
    scores = np.zeros(len(rows))
    for name in set(names):
        held = names == name
        scores[held] = facts[held] @ _logistic_fit(facts[~held], needs[~held], counts[~held])
    scores[facts[:, 0] == 0] = -99
    threshold = np.quantile(scores[is_whole & ~needs], 1 - _FALSE_ALARMS)
    for name in dict.fromkeys(names):
        own, passed = is_whole & (names == name), scores > threshold
        shares = (
            f"{(hits & passed)[own & needs].mean():.1%}, noise {passed[own & ~needs].mean():.1%}"
        )
        print(f"# {name}, embeddings {'on' if of_query else 'off'}: first three {shares}")
    fitted = _logistic_fit(facts, needs, counts) - threshold * (np.arange(len(keys)) == 0)
    return {key: round(float(weight), 1) for key, weight in zip(keys, fitted, strict=True)}


def main() -> None:
    sets, settings = datasets.find([Path(path) for path in sys.argv[1:]]), Settings()
    if embedding_model.needs_fetching(settings):
        embedding_model.fetch(settings)
    model = Model(*embedding_model.files(settings))
    embed, of_query = cache(model.embed), cache(model.embed_query)
    print("FITTED =", ranker(sets, embed, of_query))
    prompts = [data for data in sets if data.unasked]
    print("GATE =", a_gate(prompts, embed, of_query))
    print("LEXICAL_GATE =", a_gate(prompts, embed, None))


if __name__ == "__main__":
    main()
