"""What governance and the command line agree on about rules that are kept as files."""

from alaya.vocabulary import Dimension

# What goes on holding: not an episode, which is over, or a goal, which will be. A plain `remember`
# makes a fact. A lock is a rule whatever its dimension.
RULE_DIMENSIONS: tuple[Dimension, ...] = (
    "constraint",
    "procedure",
    "decision",
    "hazard",
    "preference",
    "fact",
    "glossary",
)
# Begins the evidence that an import gives its proposal, by which any clone knows it was made.
FROM_FILE = "rule-file:"
# Stands in a file's evidence for turns, whose words and ids are their own person's.
A_TURN = "(a captured turn)"
KEYS_PER_REQUEST = 1000
