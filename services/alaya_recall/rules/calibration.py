"""A few fixed sentences, embedded once, by which any model's cosines can be read."""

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
SENTENCES = (*_WORK, *_CHAT, *_REWORDED)
# The default model's mean cosines: between work and chat, and between rewordings.
_UNRELATED, _REWORDING = 0.03, 0.68


@dataclass(frozen=True, slots=True)
class Calibration:
    """Puts a model's cosines where the default model's would be, as the weights expect."""

    slope: float = 1.0
    offset: float = 0.0
    anchors: Numbers | None = None

    @classmethod
    def of(cls, vectors: Numbers) -> "Calibration":
        """`vectors` are those of `SENTENCES`."""
        work, chat, reworded = np.split(vectors, [len(_WORK), len(_WORK) + len(_CHAT)])
        unrelated = float((work @ chat.T).mean())
        rewording = float((work[: len(reworded)] * reworded).sum(axis=1).mean())
        slope = (_REWORDING - _UNRELATED) / max(rewording - unrelated, 0.05)
        return cls(slope, _UNRELATED - slope * unrelated, np.vstack((work, chat)))

    def __call__(self, cosines: Numbers) -> Numbers:
        return np.clip(self.slope * cosines + self.offset, 0, 1)

    def one(self, cosine: float) -> float:
        return min(max(self.slope * cosine + self.offset, 0), 1)

    def sounds_like_work(self, vector: Numbers) -> float:
        """Above 0 if it is nearer to a task in a project than to small talk or trivia."""
        if self.anchors is None:
            return 0
        work, chat = np.split(self(self.anchors @ vector), [len(_WORK)])
        return float(work.max() - chat.max())
