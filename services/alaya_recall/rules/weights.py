"""What each signal is worth. There is one set, with embeddings and without."""

from typing import get_args

from alaya.vocabulary import Factor, Standing

FACTORS: tuple[Factor, ...] = get_args(Factor)

# In log-odds of being the evidence. `make fit` prints this table.
FITTED: dict[Factor, dict[str, float]] = {
    "words": {
        "statement": 7.0,
        "cover": 1.5,
        "bm25": 1.9,
        "word_form": 2.4,
        "told": 0.5,
        "phrase": 0.9,
    },
    "identifiers": {"identifier": 4.6},
    "context": {
        "continues": 0.5,
        "answers": 2.2,
        "with_question": 0.6,
        "exchange": 1.5,
        "nearby": 1.5,
        "earlier": 0.4,
        "short_reply": 2.7,
        "refers_back": 0.6,
        "later": 0.6,
        "session": 1.4,
    },
    "speaker": {
        "named": 1.0,
        "named_first": 1.2,
        "about_self": 1.4,
        "asker": 2.4,
        "addressed": 3.0,
        "brought_up": 1.1,
    },
    "dates": {"day": 7.3, "month": 4.7, "year": 3.0, "dated": 0.9},
    "form": {
        "gives_time": 2.1,
        "gives_number": 1.8,
        "gives_name": 1.3,
        "gives_past": 0.8,
        "names": 0.4,
        "states": 0.3,
        "impersonal": 1.4,
        "substance": 1.1,
        "novelty": 2.4,
        "brevity": 2.6,
    },
    "meaning": {
        "similarity": 0.7,
        "opening": 1.6,
        "near_statement": 5.0,
        "near_words": 5.1,
        "near_previous": 2.8,
        "near_words_before": 2.0,
        "near_question": 0.4,
        "near_next": 1.7,
        "near_session": 3.1,
        "turns_to_it": 2.1,
        "new_subject": 1.3,
        "not_echoed": 0.7,
    },
}

# No data set has standing, receipts, edges or goals, so these are set by judgement. Together the
# first four settle close matches, and are worth less than matching the query's words.
JUDGED: dict[Factor, dict[str, float]] = {
    "standing": {"standing": 1.5},
    "use": {"use": 1.0},
    "activation": {"freshness": 0.6},
    "confidence": {"confidence": 1.0},
    "graph": {"graph": 6.0},
    "goal": {"open_goal": 12.0},
}
STANDING: dict[Standing, float] = {
    "locked": 1,
    "active": 0.8,
    "draft": 0.3,
    "evidence": 0,
    "retired": 0,
}
UNASKED_GOAL = 0.05
# Penalties are shares of the score, so that it stays above 0.
CONFLICTED = 0.15
DOUBTED = 0.5
FULL = 32.0  # The sum that is reported as 1. Few results pass it, and then the best one is 1.

# In log-odds that a prompt needs a memory. `make fit` prints these too.
GATE: dict[str, float] = {
    "bias": -6.3,
    "cover": -0.6,
    "phrase": 3.4,
    "identifier": 1.4,
    "known": 3.2,
    "specific": 2.3,
    "rambling": -2.1,
    "size": -3.3,
    "joined_script": 0.5,
    "closest": 16.6,
    "around": 5.2,
    "work": 4.8,
}
LEXICAL_GATE: dict[str, float] = {
    "bias": -3.8,
    "cover": 5.3,
    "phrase": 5.0,
    "identifier": 3.1,
    "known": 7.8,
    "specific": 3.9,
    "rambling": -5.5,
    "size": -5.8,
    "joined_script": 3.3,
}

BY_SIGNAL = {
    name: [weight * (factor == one) for one in FACTORS]
    for factor, signals in (FITTED | JUDGED).items()
    for name, weight in signals.items()
}
