"""Talking to Postgres: a service's schema, and writing and rewriting its tables."""
