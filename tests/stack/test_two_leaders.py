"""A real server as the leader, and beside it one that has been deposed and does not know."""

import base64
import json

import pytest

from alaya.runtime.jetstream import bus, leaders
from alaya.runtime.texts import PREFIX, Texts, prepare

OUTDATED = {
    "nothing": {"error": {"code": 404, "err_code": 10037}},
    "an earlier one": {"message": {"seq": 0, "data": base64.b64encode(b"{}").decode()}},
}


@pytest.mark.parametrize("answer", OUTDATED)
def test_an_outdated_answer_that_comes_first_is_not_believed(owner, stores, monkeypatch, answer):
    text, taken = prepare({"text": "Egrets wade"}), []

    async def read(nc):
        await Texts(nc).store([text])
        publish = nc.publish

        async def deposed_first(subject, data=b"", reply="", **more):
            if ".MSG.GET." not in subject:
                return await publish(subject, data, reply=reply, **more)
            taken.append(subject)
            # The true answer is passed on from here, so that it is second and yet not late. One
            # that comes after the answer to a later question is a limit in the cluster's guide.
            inbox = await nc.subscribe(nc.new_inbox(), max_msgs=1)
            await publish(subject, data, reply=inbox.subject)
            true = await inbox.next_msg(leaders.TIMEOUT)
            await publish(reply, json.dumps(OUTDATED[answer]).encode())
            return await publish(reply, true.data)

        nc.publish = deposed_first
        monkeypatch.setattr(leaders, "is_clustered", lambda one: one is nc)
        monkeypatch.setattr(leaders, "unrivalled", lambda _: 0)
        found = await leaders.message(nc, bus.TEXT_STREAM, last_by_subj=PREFIX + text.id)
        nc.publish = publish
        await Texts(nc).erase([text.id])
        return found

    assert (stores.on_nats(read)[1], len(taken)) == (text.data, 1)


@pytest.mark.parametrize("unrivalled", [0, 3])
def test_a_text_that_only_a_deposed_leader_was_asked_for_is_not_taken_for_erased(
    owner, stores, monkeypatch, unrivalled
):
    text, lost = prepare({"text": "Egrets wade"}), []

    async def read(nc):
        await Texts(nc).store([text])
        publish = nc.publish

        async def to_the_deposed_alone(subject, data=b"", reply="", **more):
            if ".MSG.GET." in subject and text.id.encode() in data and len(lost) < 2:
                lost.append(subject)
                await publish(reply, json.dumps(OUTDATED["nothing"]).encode())
            else:
                await publish(subject, data, reply=reply, **more)

        nc.publish = to_the_deposed_alone
        monkeypatch.setattr(leaders, "is_clustered", lambda one: one is nc)
        monkeypatch.setattr(leaders, "unrivalled", lambda _: unrivalled)
        found = await Texts(nc).read([text.id, "0" * 32, "1" * 32])
        await Texts(nc).erase([text.id])
        return found, await Texts(nc).read([text.id])

    assert (stores.on_nats(read), len(lost)) == (({text.id: text.words}, {}), 2)


def test_a_node_that_is_silent_may_be_a_rival():
    def heard(*seconds):
        replicas = [{"active": int(one * 1e9)} for one in seconds]
        return leaders.unrivalled({"cluster": {"replicas": replicas}})

    assert [heard(0.5, 1), heard(0.5, 5), heard(0.5, 0), heard()] == [2, 0, 0, leaders.LEASE]
