"""The past: what happened to each memory, what was delivered, and how things stood at a time."""
