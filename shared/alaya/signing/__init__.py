"""Signed writes: making a claim, tying it to an entry's events, and checking a whole log.

All of it is pure, so that a client can check what a server gives it.
"""
