"""Every size, rate and depth past which Alaya refuses. Each is well above real use.

`docs/reference/limits.md` is tested against this module. Hooks import it, so it holds only numbers.
"""

# Requests.
REQUEST_BYTES = 2_000_000  # One largest turn, with room for JSON's escapes.
FORM_BYTES = 64_000  # An OAuth registration with every optional field is a few thousand.
MESSAGE_BYTES = 4 * 1024 * 1024  # NATS `max_payload`: a request, grown by its envelope or masks.
NESTING = 32
LIST_ITEMS = 1000
DECISIONS_PER_REQUEST = 200  # They are one entry, which must fit in one message.

# Texts, in characters.
STATEMENT = 16_384
QUERY = 65_536
CHAT_MESSAGE = 4000
LABEL = 1024
IDENTIFIER = 256
WORKSPACE_NAME = 256
NAME = 64

# Imports.
TURN_BYTES = 1_000_000  # The longest turns seen in real transcripts are 350 KB.
TURNS_PER_REQUEST = 1000  # One atomic batch in JetStream.
DOCUMENT_BYTES = 1_000_000  # As base64, it still fits in a request.
DOCUMENT_PASSAGES = 5000  # A megabyte of prose has about 3,000, and these are stored in seconds.
UNPACKED_BYTES = 4 * 1024**3  # Years of daily chats come to a tenth of it.
HOOK_BYTES = 32_000_000  # `hook.py` repeats it, since it can import nothing.

# Code.
SOURCE_BYTES = 1_000_000  # Hardly anybody writes such a file by hand.
FILES_PER_REQUEST = 500
FILES_PER_TOOL_CALL = 2000  # Some seconds of work. A host gives up on a tool after a minute.
SYMBOLS_PER_FILE = 5000  # With the next, a file still fits in one request.
FACTS_PER_FILE = 15_000

# Rates, a second. Fifty agents do about 200 calls in all, and one token may be all of them.
CALL_RATE = 1000
BURST_SECONDS = 5  # After a rest, this many seconds' calls may come at once.
MISTAKE_RATE = 100  # Answers in the 400s. Some cost more than a call, and none waits its turn.
SESSION_RATE = 1  # Of MCP sessions that are left open. A host opens one, and keeps it.
SESSION_BURST = 1000  # Seconds.
SIGN_IN_RATE = 20  # One sign-in is five requests, and a team behind a proxy has one address.
SIGN_IN_BURST_SECONDS = 30

# Queues.
CALLS_AT_ONCE = 2  # One is worked on while the other waits for a disk or a database.
WIDENING = 16  # Up to so many times that, for as long as more at once hold nobody up.
OVERDUE_SECONDS = 2  # A call that has taken this long no longer keeps its token's next one waiting.
CALLS_WAITING = 256
WAIT_SECONDS = 15  # As long as the gateway waits for a service.
SERVICE_CALLS = 1024  # A service answers 256 at once, and these within that wait.
PENDING_SIGNALS = 2000  # About a minute of governance's work.
PENDING_ITEMS = 50_000  # Years of one agent's drafts, with nobody reviewing.

# Bytes. A shorter statement, such as "Use tabs", is found in turns that have nothing to do with it.
SHORTEST_COPY = 12
