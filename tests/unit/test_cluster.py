import math

import pytest

from alaya.runtime.jetstream import leaders
from chaos import composing
from tests.support import Alaya, InProcess


def info(leader, copies=3, **silences):
    others = [
        {"name": name, "active": int(seconds * 1e9), "current": True}
        for name, seconds in silences.items()
    ]
    return {"config": {"num_replicas": copies}, "cluster": {"leader": leader, "replicas": others}}


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        (info("a", copies=1), math.inf),
        (info("a", b=0.5, c=60), leaders.LEASE - 0.5),
        (info("a", b=3.5, c=3.5), 0),  # It is cut off, and does not know yet.
        (info("a", b=0, c=0), 0),  # It has never heard from them.
        (info("", b=0.1, c=0.1), 0),  # During an election, any node answers.
        (info("a", a=0.1, c=0.1), 0),  # From b, which follows.
        (info("a", copies=5, b=0.1, c=9, d=9, e=9), 0),
    ],
)
def test_only_a_leader_that_has_lately_heard_a_majority_is_believed(answer, seconds):
    assert leaders.lease(answer) == seconds


def test_an_erasure_needs_every_replica():
    assert leaders.all_follow(info("a", copies=1))
    assert leaders.all_follow(info("a", b=0.01, c=0.01))
    assert not leaders.all_follow(info("a", b=0.01, c=2))


def test_a_clusters_secrets_give_each_part_every_node_and_only_nats_the_routes(tmp_path):
    alaya, folder = InProcess(Alaya(tmp_path / "home")), tmp_path / "secrets"
    alaya.run("secrets", folder, "--nats=a:4222,b:4222,c:4222", "--postgres=p:5432")

    urls = (folder / "recall/nats-url").read_text().strip().split(",")
    assert [url.partition("@")[2] for url in urls] == ["a:4222", "b:4222", "c:4222"]
    password = (folder / "nats/route-password").read_text().strip()
    holders = [file.name for file in sorted(folder.glob("*/*")) if password in file.read_text()]
    assert holders == ["node-1.conf", "node-2.conf", "node-3.conf", "route-password"]
    assert 'listen: "b:6222"' in (folder / "nats/node-2.conf").read_text()


@pytest.mark.parametrize("nodes", ["a:1,b:2", "a:1,a:2,a:3", "a:1, b:1, c:1", "a,b,c"])
def test_a_cluster_that_could_not_work_is_refused_before_anything_is_written(tmp_path, nodes):
    alaya, folder = InProcess(Alaya(tmp_path / "home")), tmp_path / "secrets"
    assert alaya.fails("secrets", folder, "--nats", nodes, "--postgres=p:1")["code"] == "VALIDATION"
    assert not folder.exists()


def test_the_cluster_has_two_of_each_part_and_publishes_only_its_balancer():
    single, cluster = map(composing.services, (composing.SINGLE, composing.CLUSTER))
    parts = [name for name, one in single.items() if one.get("command", [])[1:2] == ["serve"]]
    for name in parts:
        assert cluster[name] == {k: v for k, v in cluster[f"{name}2"].items() if k != "extends"}
    assert [name for name, one in cluster.items() if one.get("ports")] == ["proxy"]
    # A node would delete what the lone server holds.
    assert not any("nats:/data" in cluster[f"nats{number}"]["volumes"] for number in (1, 2, 3))
