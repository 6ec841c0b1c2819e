"""Sizes past which input is refused. Each is well above real use."""

TURN_BYTES = 1_000_000  # The longest turns seen in real transcripts are 350 KB.
REQUEST_BYTES = 2_000_000  # One largest turn, with room for JSON's escapes.
MESSAGE_BYTES = 4 * 1024 * 1024  # NATS `max_payload`: a request, grown by its envelope or masks.
NESTING = 32
TURNS_PER_REQUEST = 1000  # One atomic batch in JetStream.
WORKSPACE_NAME = 256
# Bytes. A shorter statement, such as "Use tabs", is found in turns that have nothing to do with it.
SHORTEST_COPY = 12
