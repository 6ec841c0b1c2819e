"""Asking the inference model about the pairs that words leave in doubt."""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cache

from alaya.errors import Unavailable
from alaya.models import inference_model
from alaya.settings import Settings
from alaya_governance.rules.comparing import Odds, Pair, fitted, odds_of
from alaya_governance.statements.inference import Model, Tokenizer
from alaya_governance.statements.quantised import QuickModel

logger = logging.getLogger("alaya")

FETCHING = "fetching"
_IDLE = 5.0
_UNUSED = 600.0  # Seconds. The 8-bit weights are not the file's pages, and take a second to make.
_MAY_REPEAT = 0.3  # Far below what a merge needs, so that only the full model ever makes one.
_REMEMBERED = 1000
_CROWD = 3  # In a busy process, the last of so many waits about three seconds.


class SecondOpinion:
    """The model is loaded when it is first needed, and gives its memory back when idle."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.state = FETCHING if inference_model.needs_fetching(settings) else self._look()
        self._line, self._in_line = asyncio.Lock(), 0
        self._loading = threading.Lock()
        self._loaded: tuple[Tokenizer, QuickModel, Model] | None = None
        self._answers: dict[int, Odds] = {}  # By a hash, so that no words stay here.
        self._asked_at = 0.0

    @property
    def is_ready(self) -> bool:
        return self.state == "ready"

    @property
    def is_busy(self) -> bool:
        return self._in_line > 0

    @property
    def is_crowded(self) -> bool:
        return self._in_line >= _CROWD

    def has_read(self, pairs: Mapping[str, Pair]) -> bool:
        return all(hash(pair.texts) in self._answers for pair in pairs.values())

    def _look(self) -> str:
        if self._settings.inference == "off":
            return "off"
        try:
            inference_model.files(self._settings)
        except Unavailable as error:
            return error.message
        return "ready"

    async def run(self) -> None:
        if self.state == FETCHING:
            try:
                await asyncio.to_thread(inference_model.fetch, self._settings)
                self.state = self._look()
            except Unavailable as error:
                self.state = error.message
        while self.is_ready:
            await asyncio.sleep(_IDLE)
            if self._loaded and self._answers and time.monotonic() - self._asked_at > _IDLE:
                self._answers = {}
                self._loaded[1].rest()
                self._loaded[2].rest()
            if time.monotonic() - self._asked_at > _UNUSED:
                self._loaded = None
        if self.state != "off":
            logger.warning("%s Comparing is by words alone.", self.state)

    @asynccontextmanager
    async def in_line(self) -> AsyncIterator[None]:
        """For agents, who ask ahead of their turn in the workspace."""
        self._in_line += 1
        try:
            async with self._line:
                yield
        finally:
            self._in_line -= 1

    async def on(self, pairs: Mapping[str, Pair]) -> dict[str, Odds]:
        """Nothing, without a model that works: a statement is never refused for want of one."""
        if not (pairs and self.is_ready):
            return {}
        self._asked_at = time.monotonic()
        try:
            return {id: await self._odds(pair) for id, pair in pairs.items()}
        except (OSError, KeyError, ValueError, Unavailable) as error:
            self.state = f"The inference model could not be read ({type(error).__name__})."
            return {}

    async def _odds(self, pair: Pair) -> Odds:
        key = hash(pair.texts)
        odds = self._answers.get(key) or await asyncio.to_thread(self._read, pair)
        self._answers[key] = odds
        if len(self._answers) > _REMEMBERED:
            del self._answers[next(iter(self._answers))]
        return odds

    def _read(self, pair: Pair) -> Odds:
        with self._loading:
            if not self._loaded:
                weights, vocabulary = inference_model.files(self._settings)
                tuning = fitted("tuning")
                self._loaded = (
                    Tokenizer(vocabulary),
                    QuickModel(weights, tuning),
                    Model(weights, tuning),
                )
            tokenizer, quick, full = self._loaded
        tokens = tokenizer.both_ways(*pair.legible)
        odds = odds_of(quick.scores(tokens, pair.numbers).mean(axis=0))
        if odds.duplicate < _MAY_REPEAT:
            return odds
        return odds_of(full.scores(tokens, pair.numbers).mean(axis=0))


@cache
def of(settings: Settings) -> SecondOpinion:
    """One for a service."""
    return SecondOpinion(settings)
