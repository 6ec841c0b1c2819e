"""How long the Inspector's pages take in a large workspace, beside an ordinary recall."""

import random
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from alaya.batching import batched
from alaya.errors import Unavailable
from alaya.settings import Settings
from alaya_cli.bench import harness, longlog
from alaya_cli.bench.harness import Alaya, figure, milliseconds, timed
from alaya_cli.client import Client, Json
from alaya_cli.embedded.stack import Stack
from alaya_cli.verbs.inspecting import link

_ROUNDS, _WARMING = 40, 3
_WAITING = 100  # One draft waits for so many memories.
_NOTES = 200  # In one import.
_RECALL = "An ordinary recall"


def measure(settings: Settings, size: int) -> list[Json]:
    with harness.running(settings, on_a_clock=True) as alaya:
        return measured(alaya.client(longlog.WORKSPACE), fill(alaya, size), size)


def fill(alaya: Alaya, size: int) -> longlog.Made:
    """With a queue to review, and with all that the garden makes of it."""
    alaya.env["ALAYA_EMBEDDINGS"] = alaya.env["ALAYA_INFERENCE"] = "off"  # Recall is then quicker.
    alaya.run("up")
    made = longlog.fill_with_memories(Stack(Settings(alaya.env)).ensure_nats(), size)
    alaya.settle()
    client, draw = alaya.client(longlog.WORKSPACE), random.Random(0)
    words = " ".join(made.sentences[:_NOTES]).replace(".", "").split()
    notes = [
        {"id": str(number), "source": "notes", "text": " ".join(draw.sample(words, 12))}
        for number in range(size // _WAITING)
    ]
    for batch in batched(notes, _NOTES):
        client.call("import", {"memories": batch})
    alaya.settle()
    while not client.call("garden.run")["done"]:
        pass
    alaya.settle()
    return made


def measured(client: Client, made: longlog.Made, size: int) -> list[Json]:
    """Each is asked once a round, so that all meet the machine in the same mood."""
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    with browser.open(link(client)["url"]) as home:
        base: str = home.url

    def page(path: str, **query: str) -> Callable[[], None]:
        def get() -> None:
            with browser.open(f"{base}{path}?{urlencode(query)}") as reply:
                if b'class="alert" role="alert">' in reply.read():  # A failure would be quick.
                    raise Unavailable(f"The page {path} shows an error.", hint="Look at it.")

        return get

    seconds, draw = defaultdict[str, list[float]](list), random.Random(0)
    session = client.call("sessions", {"limit": 1})["sessions"][0]
    for _ in range(_WARMING + _ROUNDS):
        number = draw.randrange(len(made.memories))
        id, words = made.memories[number], made.sentences[number].rstrip(".").split()
        query = " ".join(words[:6])
        asked: dict[str, Callable[[], object]] = {
            _RECALL: partial(client.call, "soul.recall", {"query": query}),
            "Overview": page(""),
            "Review": page("/review"),
            "Memories": page("/memories"),
            "Memories, a far page of the timeline": page("/memories", view="timeline", after=id),
            "Memories, by two words": page("/memories", words=" ".join(words[:2])),
            "Memories, by a word that none has": page("/memories", words="qqq"),
            "Memories, by a filter that none passes": page("/memories", dimension="goal"),
            "A memory": page(f"/memories/{id}"),
            "What forgetting it would take": page(f"/memories/{id}/forget"),
            "Recall lab": page("/lab", prompt=query),
            "Graph": page("/graph"),
            "Graph, its `map`": partial(client.call, "map"),
            "Graph, a neighbourhood": partial(client.call, "expand", {"node": id}),
            "Agents": page("/agents"),
            "An agent": page("/agents/one", name=session["agent"]),
            "A session": page(f"/agents/sessions/{session['session']}"),
            "Health inbox": page("/health"),
            "Stale memories": page("/health/stale"),
            "Checkpoint": page("/health/checkpoint"),
            "Audit": page("/audit"),
            "Audit, by a kind that has none": page("/audit", kind="quarantine"),
            "Settings": page("/settings"),
            "Documents": page("/documents"),
            "Chat": page("/chat"),
        }
        for name, ask in asked.items():
            with timed(seconds[name]):
                ask()
    usual = milliseconds(seconds.pop(_RECALL)[_WARMING:], 50)
    return [
        figure(
            f"{name}, p50 at {size:,}",
            f"{(time := milliseconds(some[_WARMING:], 50))} ms, {time / usual:.1f} times",
            f"a recall: {usual} ms",
            "10 times",
        )
        for name, some in seconds.items()
    ]
