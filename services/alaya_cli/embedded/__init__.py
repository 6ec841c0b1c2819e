"""Real NATS, real Postgres and the services, run from one home without Docker."""
