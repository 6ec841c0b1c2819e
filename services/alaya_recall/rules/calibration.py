"""A few fixed sentences, embedded once, by which any model's cosines can be read."""

import re
from dataclasses import dataclass

import numpy as np

from alaya_recall.rules.corpus import Numbers

_WORK = (
    "fix the failing test in our service",
    "add a new field to the API endpoint",
    "customers see an error after the deploy",
    "change how the app handles this case",
    "review my pull request before I merge it",
    "the job keeps failing in production",
    "a user asked us to update their account",
    "let staff edit this on the settings page",
    "should we allow this for our clients",
    "implement the validation for the order form",
    "remove the old config and ship it",
    "support reported a wrong amount on a record",
)
_CHAT = (
    "thanks, sounds good",
    "what is the capital of that country",
    "how do I cook dinner tonight",
    "explain how this algorithm works in theory",
    "any advice about a problem with my friend",
    "who won the game last night",
    "recommend a good book or film",
    "what is the difference between these two programming languages",
    "tips for a weekend trip",
    "why is the sky blue",
    "go ahead and continue",
    "help me write a birthday message",
)
# The first sentences of `_WORK`, in other words.
_REWORDED = (
    "one of the service's tests fails, so repair it",
    "the API should return one more field",
    "since the release, users get an error",
    "make the application treat this case differently",
    "look over my PR before it is merged",
    "in production this job fails again and again",
)
# In pairs that have nothing to do with each other, which an English model takes for alike.
_FOREIGN = (
    *("今天天气怎么样", "重试次数上限是三次"),
    *("Завтра будет дождь", "Сервер не отвечает на запросы"),
)
SENTENCES = (*_WORK, *_CHAT, *_FOREIGN, *_REWORDED)
_CONFUSED = 0.35
_NOT_LATIN = re.compile("[\u0370-\u1dff\u1f00-\u1fff\u3040-\ud7af\uf900-\ufdff]+")
# The default model's mean cosines: between work and chat, and between rewordings.
_UNRELATED, _REWORDING = 0.03, 0.68


@dataclass(frozen=True, slots=True)
class Calibration:
    """Puts a model's cosines where the default model's would be, as the weights expect."""

    slope: float = 1.0
    offset: float = 0.0
    anchors: Numbers | None = None
    is_multilingual: bool = False

    @classmethod
    def of(cls, vectors: Numbers) -> "Calibration":
        """`vectors` are those of `SENTENCES`."""
        sizes = np.cumsum([len(_WORK), len(_CHAT), len(_FOREIGN)])
        work, chat, foreign, reworded = np.split(vectors, sizes)
        unrelated = float((work @ chat.T).mean())
        rewording = float((work[: len(reworded)] * reworded).sum(axis=1).mean())
        slope = (_REWORDING - _UNRELATED) / max(rewording - unrelated, 0.05)
        offset = _UNRELATED - slope * unrelated
        confusion = slope * float((foreign[::2] * foreign[1::2]).sum(axis=1).mean()) + offset
        return cls(slope, offset, np.vstack((work, chat)), confusion < _CONFUSED)

    def legible(self, text: str) -> str:
        """Without the scripts that the model cannot read, in which all texts look alike to it."""
        return text if self.is_multilingual or text.isascii() else _NOT_LATIN.sub(" ", text)

    def __call__(self, cosines: Numbers) -> Numbers:
        return np.clip(self.slope * cosines + self.offset, 0, 1)

    def sounds_like_work(self, vector: Numbers) -> float:
        """Above 0 if it is nearer to a task in a project than to small talk or trivia."""
        if self.anchors is None:
            return 0
        work, chat = np.split(self(self.anchors @ vector), [len(_WORK)])
        return float(work.max() - chat.max())
