"""The object axis: presence and erasure, with the garden that does the work."""
