"""What Alaya's services share: events, operations, errors, settings and one runtime."""

__version__ = "0.1.0"
