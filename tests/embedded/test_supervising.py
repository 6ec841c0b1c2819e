import json
import socket
from contextlib import chdir

from alaya_cli.embedded import processes
from tests.support import kill, until


def test_in_the_foreground_a_dead_process_comes_back_and_down_ends_it_all(fresh, tmp_path):
    alaya = fresh(ALAYA_EMBEDDINGS="off")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, chdir(tmp_path):
        systemd.bind("notify")  # A whole path may be too long for a socket's name.
        systemd.settimeout(300)
        supervisor = alaya.start("up", "--foreground", "--json", NOTIFY_SOCKET="notify")
        assert systemd.recv(100) == b"READY=1"
    owner = alaya.owner()
    id, before = owner.remember("It survives"), processes.running(alaya.home)
    assert "watching this home" in alaya.fails("up", "--foreground")["message"]

    kill(before["nats"])

    assert until(lambda: owner.standing(id)) == "active"
    assert processes.running(alaya.home)["core"] == before["core"]
    assert set(alaya.run("down")["stopped"]) == set(processes.NAMES)
    out, err = supervisor.communicate(timeout=60)
    assert (supervisor.returncode, json.loads(out)["processes"]) == (0, before)
    assert "Starting again: nats." in err
    assert processes.running(alaya.home) == {}
