"""Rules as files, through the command line and real git."""

import json
import os
import subprocess

import pytest

from tests.support import refusal, turn

PUSH, PNPM = "Never push to main", "Install packages with pnpm"
CENTS, UTC = "Store amounts as integers of cents", "Write every timestamp in UTC"
_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Clone:
    def __init__(self, alaya, caller, root):
        self.alaya, self.caller, self.root = alaya, caller, root
        self.folder = root / ".alaya/rules"
        named = {"ALAYA_WORKSPACE_ID": caller.workspace, "ALAYA_TOKEN": caller.token}
        self.options = {"cwd": root, **named, **_GIT}

    def git(self, *args, check=True):
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *args]
        env = os.environ | _GIT
        return subprocess.run(command, cwd=self.root, env=env, check=check, capture_output=True)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Rules")

    def clone(self, caller):
        self.git("clone", ".", "../other")
        return Clone(self.alaya, caller, self.root.with_name("other"))

    def pull(self, other, check=True):
        return self.git("pull", "--no-rebase", "--no-edit", other.root, "main", check=check)

    def state(self, text, **body):
        return self.caller.remember(text, dimension="constraint", **body)

    def export(self, *args):
        return self.alaya.run("rules", "export", *args, **self.options)

    def propose(self, *args):
        return self.alaya.run("rules", "import", *args, **self.options)["proposals"]

    def fails(self, *args):
        done = self.alaya.shell("rules", *args, "--json", **self.options)
        assert done.returncode == 1, done.stdout + done.stderr
        return json.loads(done.stdout)

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def file(self, words):
        (path,) = (one for one in self.folder.iterdir() if words in one.read_text())
        return path

    def edit(self, old, new):
        path = self.file(old)
        path.write_text(path.read_text().replace(old, new))
        return path

    def add(self, name, text):
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)
        return self.folder / name

    def waiting(self):
        return self.caller("review.pending")["items"]


@pytest.fixture
def repo(alaya, owner, tmp_path):
    (tmp_path / "repo").mkdir()
    made = Clone(alaya, owner, tmp_path / "repo")
    made.git("init", "-b", "main")
    return made


def test_only_accepted_shared_rules_are_written_and_for_everybody_alike(alaya, repo, owner, agent):
    owner("import", turns=[turn(1, "My own words about lunch")])
    said = owner.recall("lunch")["results"][0]["object_id"]
    drafted = agent.remember(PNPM, dimension="procedure", path="web", evidence=["ADR-7", said])
    owner("review.accept", id=drafted)
    owner("lock", text=PUSH)
    repo.state("Keep my notes short", scope="personal")
    repo.state("Ask Kim about salaries", sensitivity="private")
    agent.remember(UTC, dimension="constraint")
    owner.remember("We deploy from the release branch")
    owner.remember("The office flooded in May", dimension="episode")

    report = repo.export()

    assert (len(repo.files()), report["others"]) == (3, 1)
    assert "dimension: fact" in repo.file("release branch").read_text()
    assert "locked: true" in repo.file(PUSH).read_text()
    assert (
        f"scope: project\npath: web\nlocked: false\nauthor: {agent.name}\n"
        f"approver: {owner('whoami')['name']}\norigin: agent_inferred\n"
        "evidence:\n- ADR-7\n- (a captured turn)\n"
    ) in repo.file(PNPM).read_text()
    # In a process of its own, where sets have another order.
    other = Clone(alaya, owner.invite("reviewer", person="mei"), repo.root)
    assert other.export("--check")["changes"] == []
    assert other.propose() == []
    assert repo.propose() == []


def test_a_check_or_a_dry_run_writes_nothing_and_a_retired_rule_goes(repo, owner):
    id = repo.state(PUSH)
    assert repo.fails("export", "--check")["error"]["code"] == "STALE"
    assert [one["action"] for one in repo.export("--dry-run")["changes"]] == ["create"]
    assert not repo.folder.exists()
    repo.export()
    owner("forget", object_id=id)
    repo.export()
    assert repo.files() == {}


def test_two_clones_of_one_store_each_add_a_rule_and_merge(repo, owner):
    old = repo.state(PUSH)
    repo.export()
    repo.commit()
    other = repo.clone(owner.invite("reviewer", person="mei"))
    owner("retract", object_id=old)  # Git must not take a removal and an addition for a rename.
    for clone, text in ((repo, CENTS), (other, UTC)):
        clone.state(text)
        clone.export()
        clone.commit()

    repo.pull(other)

    assert len(repo.files()) == 2
    assert repo.export("--check")["changes"] == []


def test_two_clones_with_stores_of_their_own_merge_and_learn_each_others_rule(repo, alaya):
    repo.commit()
    other = repo.clone(alaya.owner())
    for clone, text in ((repo, CENTS), (other, UTC)):
        clone.state(text)
        clone.export()
        clone.commit()

    repo.pull(other)

    merged = repo.files()
    assert len(merged) == 2
    assert repo.export()["changes"] == []
    (made,) = repo.propose()
    assert made["standing"] == "draft"
    repo.caller("review.accept", id=made["review_id"])
    assert (repo.propose(), repo.export("--check")["changes"], repo.files()) == ([], [], merged)

    # What the other store then does with its rule arrives as proposals too.
    theirs = other.caller("lock", text=UTC)["object_id"]
    for operation in ("lock", "retract"):
        other.caller(operation, object_id=theirs)
        other.export()
        other.commit()
        repo.pull(other)
        (asked,) = repo.propose()
        assert (asked["operation"], asked["object_id"]) == (operation, made["object_id"])
        repo.caller("review.accept", id=asked["review_id"])
        assert repo.export("--check")["changes"] == []


def test_an_edit_is_kept_proposed_once_accepted_and_exported(repo, owner):
    old = owner("lock", text="Retry a request at most 3 times")["object_id"]
    repo.export()
    repo.commit()
    repo.edit("most 3 times", "most 5 times")
    edited = repo.files()
    assert repo.export()["kept"][0]["state"] == "unimported"
    repo.fails("export", "--check")
    assert (len(repo.propose("--dry-run")), repo.waiting()) == (1, [])

    (made,) = repo.propose()

    assert (made["supersedes"], made["standing"]) == (old, "draft")
    assert (repo.propose(), len(repo.waiting())) == ([], 1)
    assert (repo.export()["kept"][0]["state"], repo.files()) == ("waiting", edited)
    owner("review.accept", id=made["review_id"])
    repo.export()
    assert list(repo.files()) == [f"retry-a-request-at-most-5-times-{made['object_id'][:8]}.md"]
    assert "locked: true" in repo.file("5 times").read_text()
    assert (repo.propose(), repo.export("--check")["changes"]) == ([], [])


def test_a_rejected_edit_is_not_proposed_again_and_export_puts_the_rule_back(repo, owner):
    repo.state(PUSH)
    repo.export()
    before = repo.files()
    repo.edit(PUSH, "Push to main freely")
    owner("review.reject", id=repo.propose()[0]["review_id"])
    assert repo.propose() == []
    repo.export()
    assert repo.files() == before


def test_an_edit_outlives_its_rule_and_is_proposed_against_what_holds_now(repo, owner):
    first, second = repo.state("The timeout is 3 seconds"), repo.state(PUSH)
    repo.export()
    edited = repo.edit("3 seconds", "9 seconds"), repo.edit("to main", "to trunk")
    later = owner("supersede", object_id=first, text="The timeout is 5 seconds")["object_id"]
    owner("retract", object_id=second)
    repo.export()
    assert all(path.exists() for path in edited)
    assert [one["supersedes"] for one in repo.propose()] == [None, later]


def test_a_hand_written_file_only_ever_makes_a_draft(repo, owner, agent):
    owner("policy.allow", name="all", kinds=["preference"])
    front = "dimension: preference\nlocked: true\nauthor: ceo\napprover: cto"
    repo.add("claims.md", f"---\n{front}\n---\n{PNPM}\n")
    repo.add("plain.md", f"# Money\n\n{CENTS}\n")
    repo.add("README.md", "These are our rules.")
    assert repo.export()["changes"] == []

    claims, plain = repo.propose()

    assert {owner.standing(one["object_id"]) for one in (claims, plain)} == {"draft"}
    assert Clone(repo.alaya, agent, repo.root).propose() == []
    owner("review.accept", id=claims["review_id"])
    owner("review.reject", id=claims["lock_review_id"])
    owner("review.accept", id=plain["review_id"])
    assert repo.propose() == []
    repo.export()
    assert len(repo.files()) == 3
    written = repo.file(PNPM).read_text()
    assert "locked: false" in written
    assert not {"ceo", "cto", "rule-file"} & set(written.replace(":", " ").split())


def test_under_team_an_import_is_its_importers_work_whoever_the_file_names(repo, owner):
    owner("policy.set", preset="team")
    mei = owner.invite("reviewer", person="mei")
    repo.add("a.md", f"---\nauthor: mei\n---\n{UTC}")
    (made,) = repo.propose()
    assert refusal(owner, "review.accept", id=made["review_id"]).code == "OWN_WORK"
    assert Clone(repo.alaya, mei, repo.root).propose() == []
    mei("review.accept", id=made["review_id"])
    repo.export()
    assert f"author: owner\napprover: {mei.name}\n" in repo.file(UTC).read_text()


@pytest.mark.usefixtures("unembedded")
def test_more_rules_than_one_reply_holds_are_all_written(repo, owner):
    evidence = [f"{number} {'long ' * 200}" for number in range(100)]
    for number in range(22):
        repo.state(f"Service s{number} needs review", path=f"s{number}", evidence=evidence)
    assert owner("rules.list")["next"]
    assert (repo.export()["rules"], len(repo.files()), repo.propose()) == (22, 22, [])


def test_a_rule_that_a_policy_let_in_names_no_approver(repo, owner, agent):
    owner("policy.allow", name="all", kinds=["preference"])
    agent.remember(PNPM, dimension="preference")
    assert owner("rules.list")["rules"][0]["approver"] == "(the policy)"


def test_a_file_that_repeats_a_memory_or_holds_a_secret_is_proposed_once(repo, owner):
    owner.remember(UTC, dimension="goal")
    repo.state(PUSH)
    repo.add("goal.md", UTC)
    repo.add("like.md", "Do not ever push to main")
    repo.add("same.md", f"{PUSH}.")
    repo.add("secret.md", "Deploy with the token ghp_" + "a1B2" * 9)
    goal, _, secret = repo.propose()
    assert goal["supersedes"]
    card = repo.alaya.shell("review", "show", goal["review_id"], **repo.options).stdout
    assert "the rule file goal.md" in card and "rule-file:" not in card
    assert secret["masked"]
    assert repo.propose() == []


def test_the_lock_field_asks_and_an_author_field_does_nothing(repo, owner):
    id = owner("lock", text=PUSH)["object_id"]
    repo.export()
    repo.edit("author: ", "author: not-")
    assert repo.propose() == []
    assert [one["action"] for one in repo.export()["changes"]] == ["change"]
    repo.edit("locked: true", "locked: false")
    (made,) = repo.propose()
    assert (made["operation"], owner.standing(id), repo.propose()) == ("unlock", "locked", [])
    owner("review.accept", id=made["review_id"])
    repo.export()
    assert repo.export("--check")["kept"] == []


@pytest.mark.parametrize("committed", [False, True])
def test_a_deleted_file_asks_for_a_retraction_once(repo, owner, committed):
    id, _ = repo.state(PUSH), repo.state(UTC)
    repo.export()
    repo.commit()
    before = repo.files()
    repo.file(PUSH).unlink()
    if committed:
        repo.commit()
    assert repo.export()["changes"] == []
    assert len(repo.export("--restore", "--dry-run")["changes"]) == 1

    (made,) = repo.propose()

    assert (made["operation"], made["object_id"], made["standing"]) == ("retract", id, "active")
    owner("review.reject", id=made["review_id"])
    assert repo.propose() == []
    repo.export()
    assert repo.files() == before


def test_a_file_that_is_only_absent_retracts_nothing(repo):
    repo.commit()
    repo.git("branch", "older")
    repo.state(PUSH), repo.state(UTC)
    repo.export()
    repo.commit()
    repo.state(CENTS)  # Never exported.
    repo.file(PUSH).rename(repo.folder / "renamed.md")
    repo.commit()
    assert repo.propose() == []
    repo.git("sparse-checkout", "set", "--no-cone", "/.alaya/rules/write-*")
    assert (len(repo.files()), repo.propose()) == (1, [])
    repo.git("sparse-checkout", "disable")
    (repo.folder / "web").mkdir()
    (repo.folder / "renamed.md").rename(repo.folder / "web/moved.md")
    assert repo.propose() == []
    repo.commit()
    repo.git("rm", "-r", ".alaya")
    assert repo.propose() == []
    repo.git("checkout", "-f", "older")
    assert repo.propose() == []


def test_damaged_files_and_links_are_named_left_alone_and_hold_up_nothing(repo, tmp_path):
    repo.state(PUSH)
    repo.export()
    repo.commit()
    repo.edit(PUSH, f"<<<<<<< HEAD\n{PUSH}\n=======\nPush\n>>>>>>> theirs")
    (tmp_path / "outside.md").write_text("Words from outside")
    (repo.folder / "link.md").symlink_to(tmp_path / "outside.md")
    repo.add("long.md", "word " * 4000)
    repo.add("new.md", UTC)
    before = repo.files()

    report = repo.fails("import")

    notes = [one["note"] for one in report["left"]]
    assert all(map(str.__contains__, notes, ("link", "16384", "conflict marker"))), notes
    assert [one["text"] for one in repo.waiting()] == [UTC]
    assert (repo.fails("export")["changes"], repo.files()) == ([], before)


def test_nothing_is_written_through_a_link_out_of_the_tree(repo, tmp_path):
    repo.state(PUSH)
    (outside := tmp_path / "outside").mkdir()
    (repo.root / "AGENTS.md").symlink_to(outside / "file")
    assert "outside the repository" in repo.fails("export", "--agents-md")["error"]["message"]
    (repo.root / ".alaya").symlink_to(outside)
    assert "is a link" in repo.fails("export")["error"]["message"]
    assert list(outside.iterdir()) == []


def test_a_conflict_in_the_block_is_mended_by_exporting_again(repo, alaya):
    (repo.root / "AGENTS.md").write_text("# Ours\n")
    repo.export("--agents-md")
    repo.commit()
    other = repo.clone(alaya.owner())
    for clone, text in ((repo, CENTS), (other, UTC)):
        clone.state(text)
        clone.export("--agents-md")
        clone.commit()
    assert repo.pull(other, check=False).returncode == 1

    repo.caller("review.accept", id=repo.propose()[0]["review_id"])
    repo.export("--agents-md")

    text = (repo.root / "AGENTS.md").read_text()
    assert text.startswith("# Ours\n")
    assert (CENTS in text, UTC in text, "<<<" in text) == (True, True, False)
