"""The review queue: what puts an item there, how it is shown, and deciding it."""
