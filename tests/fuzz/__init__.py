"""Fuzzing what reads other programs' bytes. `make test` runs a few seeded cases of each target, and
`make fuzz` lets atheris steer the same mutations by coverage.

A target is a module with `seeds()`, and `check(data, folder)`, which raises if a promise is broken.
A case's first two bytes choose how it is presented, and the rest are the input.
"""
