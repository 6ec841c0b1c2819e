"""The graph of memories, entities and code, and the questions that it answers."""
