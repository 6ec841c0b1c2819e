"""The ranker's rules in one process, with no servers, so that a fit takes minutes."""

from collections.abc import Callable
from datetime import UTC, datetime

import numpy as np

from alaya.access import EVERYONE, Actor, Viewer
from alaya_cli.bench.datasets import Haystack
from alaya_recall.rules import gist, lanes, meaning, passages, prompts, question, ranking
from alaya_recall.rules.calibration import SENTENCES, Calibration
from alaya_recall.rules.corpus import Corpus, Item, Numbers
from alaya_recall.rules.filters import Filter, Kind
from alaya_recall.rules.matches import Matches
from alaya_recall.rules.meaning import Embedded, Meaning, Vectors
from alaya_recall.rules.ranking import Ranked, Tuning

_NOW = datetime(2030, 1, 1, tzinfo=UTC)
_ANYONE = Filter(Viewer(Actor("bench", "bench", "admin"), "solo"))


class Workspace:
    def __init__(self, haystack: Haystack, unasked: bool, embed: Callable[[str], Numbers]) -> None:
        self._corpus, self._today = Corpus(), None if unasked else _NOW.date()
        self._calibration = Calibration.of(np.array(list(map(embed, SENTENCES))))
        kind, cut = Kind(EVERYONE, None, "active" if unasked else "evidence"), []
        for slot, turn in enumerate(haystack.turns, 1):
            item = Item(turn["id"], turn["id"], kind)
            if not unasked:
                item.conversation, item.speaker = turn["session"], turn["speaker"]
                item.by_assistant = turn.get("role") == "assistant"
                item.created_at = datetime.fromisoformat(turn["time"] or "2026-01-01").timestamp()
            self._corpus.add(item, gist.of(turn["text"]))
            cut += [(slot, *passage) for passage in enumerate(passages.split(turn["text"]))]
        slots, numbers, texts = zip(*cut, strict=True)
        rows = np.array(list(map(embed, texts)))
        self._stored = Vectors(np.array(slots), np.array(numbers), rows)

    def rank(
        self, query: str, of_query: Callable[[str], Embedded] | None
    ) -> tuple[Matches, list[Ranked], Meaning | None]:
        found = Matches(self._corpus, question.read(query, self._today), _ANYONE)
        ask = self._calibration.legible(prompts.ask(query))
        embedded = of_query(ask) if of_query and any(map(str.isalnum, ask)) else None
        meant = Meaning(embedded, found, self._calibration) if embedded else None
        stored, nearest, boost = self._stored, dict[int, float](), None
        if meant:
            cosines = stored.rows @ meant.vector
            for row in np.argsort(-cosines)[: lanes.NEAREST]:
                nearest.setdefault(int(stored.slots[row]), float(cosines[row]))
        listed = ranking.shortlist(found, nearest, 10, Tuning())
        if meant:
            boost = meaning.boost(found, listed.slots, meant, stored, listed.signals["cover"])
        return found, ranking.rank(found, listed, boost, _NOW.timestamp(), Tuning()), meant
