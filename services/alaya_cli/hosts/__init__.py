"""Attaching Alaya to the programs that run agents, which are called hosts."""
