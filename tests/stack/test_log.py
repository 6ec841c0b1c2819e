import pytest

from alaya import ids
from alaya.runtime.jetstream import bus
from alaya.runtime.log import Log


def test_a_decision_made_on_an_outdated_state_is_not_appended(owner, stores):
    before = stores.head()
    owner.remember("The retry limit is 3")
    owner.remember("Logs are kept for a month")
    own = (ids.of_workspace(owner.workspace), "governance")
    first, second = (one for one in stores.entries(before) if (one.workspace, one.service) == own)

    with pytest.raises(bus.Conflict):
        stores.on_nats(lambda nc: Log(nc).append(second, expected=first.seq))
