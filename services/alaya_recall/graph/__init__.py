"""Serving the graph: its tables, its index in memory, and the operations on it."""
