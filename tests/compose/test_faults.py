"""Short runs of `make chaos`."""

import os
import subprocess
import sys
from collections import Counter

import pytest

from chaos.faults import Fault
from chaos.running import Run
from tests.support import ROOT, until


def test_faults_break_no_promise_and_the_checker_catches_what_is_planted(deployment):
    plan = [Fault("kill", victim, 0) for victim in ("nats", "governance", "postgres")]
    plan += [Fault("pause", victim, 1) for victim in ("nats", "recall")]

    outcome = Run(deployment, seed=1, disks={}).through(plan)

    assert (outcome.violations, len(outcome.recoveries)) == ([], len(plan))
    assert (outcome.planted, outcome.missed) == (4, [])
    acknowledged = Counter(
        type(one).__name__
        for one in outcome.history
        if getattr(one, "outcome", None) == "acknowledged"
    )
    assert set(acknowledged) == {"Write", "Verdict", "Erasure"}


def test_streams_that_were_made_with_no_accounts_are_kept(deployment):
    head, store = deployment.stores.head(), deployment.folder / "nats/jetstream"
    deployment.stop("nats")
    (store / "ALAYA").rename(store / "$G")

    deployment.up(["nats"])

    assert deployment.stores.head() >= head > 0
    until(lambda: deployment.get(f"{deployment.url}/readyz"))


def chaos(folder, *args):
    command = [sys.executable, "-m", "chaos", "--bound=60", *args]
    env = {**os.environ, "TMPDIR": str(folder)}
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    if done.stdout.startswith("Skipped"):
        pytest.skip(done.stdout.partition("\n")[0])
    return done


@pytest.mark.long
def test_nats_comes_back_from_a_full_disk_and_a_power_cut(tmp_path):
    done = chaos(tmp_path, "--faults=4", "--only", "full disk", "power cut")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.long
def test_with_natss_default_sync_a_power_cut_is_seen_to_lose_writes(tmp_path):
    done = chaos(tmp_path, "--faults=2", "--only", "power cut", "--unsynced")
    assert done.returncode == 1
    assert "- lost: " in done.stdout, done.stdout + done.stderr
