"""A workspace's settings for embeddings and extraction are signed like any other."""

from alaya.events.recall import EmbeddingsSet
from tests.stack.test_signing import Log, keyed


def test_a_server_cannot_choose_a_model_in_an_admins_name(owner):
    admin = keyed(owner)
    admin("embeddings.set", embeddings="off")
    admin("extraction.set", mode="local_heuristics")
    admin("domain.join", domain="billing")
    log = Log.of(admin)
    assert (log.check().findings, sum(log.check().verified.values())) == ([], 3)

    log.alter_events("embeddings.set", embeddings="on")
    log.alter_events("extraction.set", mode="official_api")
    log.add("domain.join", EmbeddingsSet(embeddings="on"))

    assert [one.level for one in log.check().findings] == ["forged"] * 3
