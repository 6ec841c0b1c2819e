"""The guides' commands, against a running Alaya."""

import re
import subprocess

import pytest

from alaya.ids import short
from tests import manual
from tests.support import ROOT, turn, unique

GUIDES = ROOT / "docs/guides"
# These are run whole, here or elsewhere.
FOLLOWED = ("tutorial", "incident", "README", "http")
# These reach beyond a workspace, or wait for a person. Their own tests run them.
ELSEWHERE = {
    *("up", "down", "install", "uninstall", "attach", "detach", "serve", "secrets", "replicate"),
    *("backup", "restore", "login", "key", "admin", "bench", "demo", "completion"),
    *("--open", "--follow", "--history", "--encrypt", "--direct", "-"),
}
# These name what only a longer past has: a learned path, a consent, another tool's file.
WITH_A_PAST = re.compile(r"garden path |consent revoke|erasure receipt|--session|\.zip|--as ")


def test_the_guide_to_an_incident_prints_what_it_says(alaya):
    *_, before_last, last, _ = printed = manual.follow(GUIDES / "incident.md", alaya.env)
    assert len(printed) == 6
    assert "evil" not in before_last + last


def runnable(page):
    lines = filter(ELSEWHERE.isdisjoint, manual.commands(page))
    return [line for line in lines if not WITH_A_PAST.search(" ".join(line))]


@pytest.mark.parametrize(
    "page",
    [page for page in manual.PAGES if page.stem not in FOLLOWED and runnable(page)],
    ids=lambda page: page.stem,
)
def test_each_command_of_a_page_runs(alaya, owner, tmp_path, page):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "AGENTS.md").write_text("- Never commit generated files.\n")
    (tmp_path / "pay.py").write_text("def charge_card(): ...\n")
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/ships.md").write_text("Ships sail at dawn.\n")
    bot, person = owner.invite("agent"), unique("p")
    owner.invite("reviewer", person)
    owner.remember("Payment retries stop after a day")
    failed = []
    for line in runnable(page):
        words = [stand_in(word, line, owner, bot, person, tmp_path) for word in line]
        if line[:2] == ["review", "settle"]:
            words[2] = owner("contradict", object_id=words[2], other_id=rival(words, owner))[
                "disputes"
            ][0]
        words += ["--yes"] if line[0] == "revert" else []
        done = alaya.shell(*words, cwd=tmp_path, ALAYA_WORKSPACE_ID=owner.workspace)
        failed += [f"{' '.join(line)}: {done.stderr}"] if done.returncode else []
    assert not failed, "\n".join(failed)


def stand_in(word, line, owner, bot, person, folder):
    """What a reader would type in place of an example's id or name."""
    if word == "HASH":
        return owner("audit.verify")["head"]
    if line[0] == "revert" and re.fullmatch("[0-9a-f]{8}", word):
        return owner("why", object_id=owner.remember(unique("Note ")))["history"][0]["decision_id"]
    if word == "ID" or re.fullmatch("[0-9a-f]{8}", word):
        author = bot if line[0] == "review" else owner
        return short(author.remember(unique("Note "), distinct=True))
    if word == "IMPORT_ID":
        return owner("import", turns=[turn(unique("t"), "Storks migrate")])["import_id"]
    if word == "ci-bot":
        return f"{bot.name}-ci" if line[0] == "token" else bot.name
    if line[0] == "invite" and word == line[1]:  # People are shared by all of a stack's tests.
        return unique("p")
    if word == "PERSON":
        return person
    return folder / "vault" if word == "~/vault" else word


def rival(words, owner):
    return owner.remember(unique("Rival ")) if words[-1] == "both" else words[-1]
