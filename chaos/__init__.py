"""Faults against a running Alaya, and a check of what its clients were told. See docs/chaos.md."""
