"""An invented team's week, for `alaya demo --week`. The story is in the TOML files here."""
