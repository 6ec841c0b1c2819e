import json


def test_a_trace_follows_a_request_into_the_log_and_through_the_gardens_job(owner, stores):
    id, head, trace = owner.remember("Traced"), owner.settle()["head"], "ab" * 16
    headers = {
        "Authorization": f"Bearer {owner.token}",
        "Alaya-Workspace": owner.workspace,
        "traceparent": f"00-{trace}-{'cd' * 8}-01",
    }
    owner.request("POST", "/v1/forget", json.dumps({"object_id": id}).encode(), headers)
    owner.settle()

    forgotten, erased = stores.entries(head)[:2]
    assert (erased.events[0].TYPE, erased.cause) == ("object.erased", forgotten.id)
    assert [entry.trace.split("-")[1] for entry in (forgotten, erased)] == [trace, trace]
