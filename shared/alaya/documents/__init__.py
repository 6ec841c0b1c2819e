"""From a file's bytes to the passages that are stored, for `alaya import` and for an upload alike.
Hooks call parts of this, so it imports only the standard library until it has to mask."""
