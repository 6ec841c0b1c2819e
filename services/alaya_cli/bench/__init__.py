"""`alaya bench`: benchmarks, through the gateway of an embedded stack in a temporary home."""
