"""Damaging the real stores, once in each way, to see that the checker finds it."""

import secrets

from nats.aio.client import Client

from alaya.events.governance import ItemDecided
from alaya.runtime.jetstream import bus
from alaya.runtime.log import message_of
from alaya.runtime.texts import PREFIX, Texts, prepare
from chaos import observing
from chaos.clients import Team
from chaos.deployment import Deployment


def plant(deployment: Deployment, team: Team) -> set[tuple[str, str]]:
    """Returns the kind and the subject of each violation that there now is."""
    client = team.client("planter")
    client.giving_up = team.agent.giving_up = 0
    write, item, erased = client.remember(), client.race(team.agent, team.rival), client.forget()
    assert write and item and erased
    twice = client.text()
    for _ in range(2):  # Under two keys.
        client.signal(twice)
    team.settle()

    async def damage(nc: Client) -> None:
        for _, subject, data in await observing.stream(nc, bus.TEXT_STREAM):
            if write.markers[0].encode() in data:
                await Texts(nc).erase([subject.removeprefix(PREFIX)])
        await Texts(nc).store([prepare({"text": erased})])
        for entry in await observing.entries(nc):
            again = [e for e in entry.events if isinstance(e, ItemDecided) and e.item_id == item]
            if again:
                copy = entry.model_copy(update={"id": secrets.token_hex(16), "events": again})
                await bus.publish(nc, [message_of(copy)])

    observing.on_nats(deployment, damage)
    return {
        ("lost", write.markers[0]),
        ("doubled", twice[0]),
        ("decided twice", item),
        ("returned", erased),
    }
