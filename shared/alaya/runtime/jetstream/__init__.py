"""Talking to NATS, alone or as a cluster. The log and the text store are built on this."""
