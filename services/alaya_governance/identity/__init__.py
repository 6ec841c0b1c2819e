"""Who may call: people, their tokens and their keys."""
