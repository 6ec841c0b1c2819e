"""Pure rules: no database, bus, clock or random source."""
