from contextlib import contextmanager

import pytest

from chaos import composing
from chaos.deployment import Deployment
from tests.support import Caller, Stores


class Deployed(Deployment):
    def owner(self, workspace):
        return Caller(self.url, self.secret("gateway/owner-token"), workspace)

    @property
    def stores(self):
        return Stores(self.secret("nats/nats-url"), self.secret("postgres/database-url"))


@pytest.fixture(scope="package")
def deploy():
    @contextmanager
    def running(folder, files=composing.SINGLE, names=None, network=None, **variables):
        deployment = Deployed(folder, files, network, {"ALAYA_INFERENCE": "off", **variables})
        try:
            deployment.run("secrets")
            deployment.up(names)
            yield deployment
        finally:
            deployment.down()

    return running


@pytest.fixture(scope="package")
def deployment(deploy, tmp_path_factory):
    with deploy(tmp_path_factory.mktemp("compose")) as running:
        yield running
