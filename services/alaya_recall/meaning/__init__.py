"""Embeddings: the models, the cache of vectors, and asking pgvector."""
