"""The Python client, and the pages of examples, against a real stack."""

import os
import re
import shutil
import subprocess
import sys
import typing
from datetime import UTC, datetime
from unittest.mock import patch

import pytest

from alaya.client import Client, Invalid, TooFast, Unauthenticated, Unavailable
from alaya.client.methods import Methods
from alaya.operations.perception import IMPORT, Import, Turn
from tests.proxying import LOSE, proxy_to
from tests.support import ROOT, refusal, turn


def examples(page, language):
    """Its code, and a pattern for all that it says is printed."""
    text = (ROOT / "docs/guides" / page).read_text()
    code, printed = (re.findall(f"```{kind}\n(.*?)```", text, re.S) for kind in (language, "text"))
    lines = (".*".join(map(re.escape, line.split("…"))) for line in "".join(printed).splitlines())
    return "".join(code), r"\n(?:.*\n)*?".join(lines)


@pytest.fixture
def environ(alaya, owner):
    return alaya.env | {"ALAYA_URL": owner.url, "ALAYA_TOKEN": owner.token, "no_proxy": "*"}


def test_the_page_of_http_examples_prints_what_it_says(environ):
    if not (shutil.which("curl") and shutil.which("jq")):
        pytest.skip("It needs curl and jq.")
    script, printed = examples("http.md", "sh")
    command = ["bash", "-euo", "pipefail", "-c", script]
    done = subprocess.run(command, env=environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.match(printed, done.stdout), done.stdout


def test_the_clients_page_prints_what_it_says(environ, capsys):
    code, printed = examples("client.md", "python")
    with patch.dict(os.environ, environ, clear=True):
        exec(code, {})
    assert re.fullmatch(printed, capsys.readouterr().out.strip())


@pytest.mark.long
def test_the_clients_page_passes_mypy_and_a_wrong_field_does_not(tmp_path):
    wrong = 'alaya.recall("x", limit=1)\nalaya.show("x")["txt"]\nalaya.lock("x", scope="all")\n'
    (tmp_path / "use.py").write_text(examples("client.md", "python")[0] + wrong)
    command = [sys.executable, "-m", "mypy", "--strict", "use.py"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.findall(r"error: .*\[(.*)\]", said) == ["call-arg", "typeddict-item", "arg-type"], (
        said
    )


def test_each_method_gets_the_keys_that_its_type_promises(owner, agent):
    alaya, called = Client(owner.url, owner.token, workspace=owner.workspace), set()

    def use(name, *args, **fields):
        reply = getattr(alaya, name)(*args, **fields)
        assert (
            reply.keys() == typing.get_type_hints(getattr(alaya, name))["return"].__required_keys__
        )
        called.add(name)
        return reply

    then = datetime(2026, 1, 2, tzinfo=UTC)
    id = use("remember", "Herons nest in the yard", valid_from=then, evidence=("a.md",))[
        "object_id"
    ]
    assert datetime.fromisoformat(use("show", id)["valid_from"]) == then
    use("report_usage", use("recall", "herons")["delivery_id"], "skipped")
    use("context", "where do herons nest?", session="s")
    for name in ("lock", "unlock", "why"):
        use(name, object_id=id)
    use("feedback", id, "used")
    newer = use("supersede", id, "Herons nest on the roof")["object_id"]
    use("retract", newer)
    use("forget", newer)
    agent.remember("Owls hoot at night"), agent.remember("Invoices go by quarter")
    for name, item in zip(("accept", "reject"), use("pending")["items"], strict=True):
        use(name, item["id"])
    use("import_turns", [turn(1, "Egrets wade", time=then)])
    use("import_document", "notes.md", "Storks migrate.")
    use("whoami")
    assert called == {name for name in vars(Methods) if not name.startswith("_")}

    assert alaya.run(IMPORT, Import(turns=[Turn(**turn(2, "Cranes dance", time=then))])).imported
    assert alaya.using(workspace=f"{owner.workspace}-2").recall("egrets")["results"] == []
    assert alaya.recall("egrets")["results"]


def test_a_write_whose_answer_is_lost_is_done_once(owner):
    with proxy_to(owner.url) as proxy:
        alaya = Client(proxy.url, owner.token, workspace=owner.workspace)
        slow = TooFast("Slow.", hint="Wait.", retry_after=0)
        proxy.plan = {1: LOSE, 2: slow, 3: 429, 4: 502}.get
        stated = alaya.remember("Herons nest in the yard")
        assert (stated["duplicate_of"], len(proxy.seen), len(set(proxy.seen))) == (None, 5, 1)

        proxy.plan = {6: LOSE}.get
        assert alaya.recall("herons")["results"]

        proxy.plan = {8: LOSE}.get
        once = Client(proxy.url, owner.token, workspace=owner.workspace, retry_for=0)
        error = refusal(once.supersede, stated["object_id"], "Herons nest on the roof")
        assert isinstance(error, Unavailable)
        key = error.idempotency_key
        assert once.supersede(stated["object_id"], "Herons nest on the roof", idempotency_key=key)
        assert owner.settle()["counts"]["active"] == 1


def test_a_lost_answer_is_never_taken_for_given_or_for_refused(owner):
    owner("lock", text="Never force-push")
    with proxy_to(owner.url) as proxy:
        alaya = Client(proxy.url, owner.token, workspace=owner.workspace)
        proxy.plan = {1: LOSE, 3: LOSE, 4: TooFast("Slow.", hint="Wait.", retry_after=50)}.get
        assert "Never force-push" in alaya.context("Tidy the docs", session="one")["block"]
        error = refusal(alaya.remember, "Herons nest in the yard")
        assert (type(error), bool(error.idempotency_key)) == (Unavailable, True)


def test_what_needs_a_person_is_not_tried_again(owner):
    with proxy_to(owner.url) as proxy:
        alaya = Client(proxy.url, owner.token, workspace=owner.workspace, retry_for=10_000)
        proxy.plan = {1: TooFast("Full.", hint="Review.", code="QUEUE_FULL", retry_after=600)}.get
        assert refusal(alaya.remember, "x").retry_after == 600
        assert refusal(alaya.remember, " ").code == "VALIDATION"
        assert len(proxy.seen) == 2


def test_a_mistake_in_making_a_client_is_named(owner, tmp_path):
    (tmp_path / "config.toml").write_text('url = "https://alaya.example"\ntoken = "kept"')
    with patch.dict(os.environ, {"ALAYA_HOME": str(tmp_path)}, clear=True):
        assert isinstance(refusal(Client(owner.url).whoami), Unauthenticated)
        assert "missing" in refusal(Client(owner.url).whoami).message  # It was not sent.
        for bad in ({"url": "alaya"}, {"session": "a\nb"}, {"workspace": " "}, {"timeout": 0}):
            assert isinstance(refusal(Client, **bad), Invalid)
        assert "bytes" in refusal(Client(owner.url, owner.token).remember, b"x").message


def test_it_imports_no_library():
    probe = (
        "import sys; before = set(sys.modules); import alaya.client;"
        "print({name.partition('.')[0] for name in set(sys.modules) - before}"
        " - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "{'alaya'}\n"


@pytest.mark.parametrize("status", [401, 403, 503])
@pytest.mark.parametrize("more", [{}, {"error": "denied"}, {"error": {"hint": "Sign in."}}])
def test_a_proxys_own_json_is_not_taken_for_a_refusal(status, more):
    with proxy_to("") as proxy:
        proxy.plan = lambda _: (status, {"ok": False, **more})
        error = refusal(Client(proxy.url, "token", workspace="w", retry_for=0).call, "status")

    assert f"status {status}, and not as Alaya's gateway does" in error.message
