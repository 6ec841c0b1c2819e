"""What onboarding makes of a project's files."""

import subprocess
from textwrap import dedent

import pytest

from alaya_cli.hosts.marks import RULES, add_block, stamped
from alaya_cli.onboarding import history, ranking, survey

RULE = "- Never call `time.sleep()` in a handler.\n"
WORKFLOW = """\
    on: [push, pull_request]
    jobs:
      test:
        strategy:
          matrix:
            python-version: [3.9, 3.10]
        steps:
          - run: |
              pip install tox
              make test
"""


@pytest.fixture
def read(tmp_path):
    def surveyed(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(dedent(text).encode() if isinstance(text, str) else text)
        return survey.of(tmp_path)

    return surveyed


def texts(found):
    return [one.text for one in found.drafts]


def cited(found):
    return {one.text: one.evidence for one in found.drafts}


def test_a_bullet_gets_its_heading_or_its_lead_in_and_loses_its_markup(read):
    found = read({"AGENTS.md": """\
        # Shop

        ## Migrations

        - **Never** rename a [column](docs/db.md) that `billing` reads.

        ## Don't

        - Import `legacy` from new modules

        ## Notes

        When you change the schema:

        - Regenerate `schema.json` in the same commit.
    """})  # fmt: skip

    assert cited(found) == {
        "Migrations: Never rename a column that `billing` reads.": ("AGENTS.md:5",),
        "Don't: Import `legacy` from new modules.": ("AGENTS.md:9",),
        "When you change the schema: Regenerate `schema.json` in the same commit.": (
            "AGENTS.md:15",
        ),
    }


@pytest.mark.parametrize(
    "line",
    [
        "This must be done before `make dist`.",
        "Always run it with `--frozen`.",
        "Tests must follow the layout below.",
        "Commits must name [PROJECT NAME] in their subject.",
        "Thanks! Feel free to add tests in `spec/`.",
        "Always be kind.",
        "Make sure to add unit tests for it.",
        "The output is cut at the edge. Do not use tildes.",
        "To publish the site, run:\n```\n./deploy\n```",
        "Run `git checkout -b topic` to make a branch.",
        "<!-- Never commit `.env`. -->",
    ],
)
def test_what_cannot_stand_alone_or_is_no_rule_is_left_as_evidence(read, line):
    found = read({"CONTRIBUTING.md": f"# Contributing\n\n{line}\n"})

    assert not found.drafts
    assert len(found.evidence) == 1


def test_a_terse_rule_counts_in_a_list_of_rules_and_a_platitude_does_not(read):
    found = read({"AGENTS.md": "## Style\n\n- Single quotes\n- Write clean code\n- ❌ `any`\n"})

    assert set(texts(found)) == {"Style: Single quotes.", "Style: Avoid: `any`."}


def test_a_rule_that_leans_on_the_sentence_before_takes_it_along(read):
    text = (
        "Hello there.\nThe client is in `api/gen`.\nIt must be regenerated for each API change.\n"
    )

    assert cited(read({"CONTRIBUTING.md": text})) == {
        "The client is in `api/gen`. It must be regenerated for each API change.": (
            "CONTRIBUTING.md:2",
        )
    }


def test_a_command_gets_its_purpose(read):
    found = read({"CLAUDE.md": """\
        ## Commands

        ```sh
        pnpm db:seed   # Fill the local database
        # Check the types
        pnpm tsc
        pnpm build
        ```

        | Command | Does |
        |---|---|
        | `pnpm e2e` | Drive a real browser |

        - `pnpm lint` - Lint every package
    """})  # fmt: skip

    assert cited(found) == {
        "Fill the local database: `pnpm db:seed`.": ("CLAUDE.md:4",),
        "Check the types: `pnpm tsc`.": ("CLAUDE.md:6",),
        "To build the project, run `pnpm build`.": ("CLAUDE.md:7",),
        "Drive a real browser: `pnpm e2e`.": ("CLAUDE.md:12",),
        "`pnpm lint` - Lint every package.": ("CLAUDE.md:14",),
    }


def test_a_command_in_three_places_is_one_draft_that_cites_each(read):
    readme = "# Shop\n\n## Usage\n\nYou must call `open()`.\n\n## Development\n\n    $ make test\n"
    files = {"README.md": readme, "Makefile": "all:\n\ntest:\n\tpytest\n"}

    assert cited(read({**files, ".github/workflows/ci.yml": WORKFLOW})) == {
        "Run the tests with `make test`.": (
            "README.md:9",
            "Makefile:3",
            ".github/workflows/ci.yml:10",
        ),
        "The CI matrix in `ci.yml` covers Python 3.9 and 3.10.": (".github/workflows/ci.yml:6",),
    }


def test_restructured_text_keeps_its_lines(read):
    found = read({"docs/contributing.rst": """\
        ============
        Contributing
        ============

        To run the whole suite::

            $ tox

        .. warning::

           The tests empty the ``shop_dev`` database.
    """})  # fmt: skip

    assert cited(found) == {
        "To run the whole suite: `tox`.": ("docs/contributing.rst:7",),
        "The tests empty the `shop_dev` database.": ("docs/contributing.rst:11",),
    }
    found = read({"docs/contributing.txt": "Docstrings must follow :pep:`257` in `shop/api`.\n"})
    assert "Docstrings must follow PEP 257 in `shop/api`." in cited(found)


@pytest.mark.parametrize(
    ("name", "front", "folder", "start"),
    [
        ("api/AGENTS.md", "", "api", "In `api/`: Never"),
        (".cursor/rules/a.mdc", "globs: api/**", "api", "In `api/`: Never"),
        (".cursor/rules/a.mdc", "globs: *.py,*.pyi", "", "For `*.py, *.pyi` files: Never"),
        (".cursor/rules/a.mdc", "globs:\nalwaysApply: true", "", "Never"),
        (".claude/rules/a.md", "paths:\n  - 'api/*.py'", "api", "In `api/`: For `*.py` files"),
    ],
)
def test_a_rule_holds_where_its_file_says(read, name, front, folder, start):
    [draft] = read({name: f"---\n{front}\n---\n" * bool(front) + RULE, "api/app.py": ""}).drafts

    assert (draft.folder, draft.is_scoped) == (folder, True)
    assert draft.text.startswith(start)


def test_some_files_and_alayas_own_blocks_give_no_drafts(read):
    names = ("CHANGELOG.md", "LICENSE.md", "CODE_OF_CONDUCT.md", ".alaya/rules/a.md")
    others = ("docs/agents.md", "examples/app/AGENTS.md", "vendor/x/AGENTS.md")
    ours = add_block("", "- Always use `uv`, not pip.\n", RULES) + f"\n{RULE}"

    files = dict.fromkeys((*names, *others), "Never use `eval`.")
    files[".cursor/rules/alaya.mdc"] = stamped("Always call `remember`.\n", "<!-- %s -->")

    found = read({**files, "AGENTS.md": ours})

    assert [one.evidence for one in found.drafts] == [("AGENTS.md:5",)]


def test_only_a_decision_that_is_in_force_is_a_draft(read):
    record = "# 2. {}\n\n## Status\n\n{}\n\n## Decision\n\nWe will queue jobs in {}.\n"
    found = read(
        {
            "docs/adr/0001-a.md": record.format("Queue", "Superseded by 2", "Redis"),
            "docs/adr/0002-b.md": record.format("Job queue", "Accepted", "Postgres"),
            "docs/adr/template.md": record.format("Title", "Accepted", "something"),
        }
    )

    assert cited(found) == {
        "Decision on “Job queue”: We will queue jobs in Postgres.": ("docs/adr/0002-b.md:9",)
    }


@pytest.mark.parametrize(
    ("name", "text", "said", "line"),
    [
        ("pyproject.toml", '[project]\nrequires-python = ">=3.11"', "Python 3.11 or later", 2),
        ("setup.cfg", "[options]\npython_requires = >=3.9", "Python 3.9 or later", 2),
        ("tox.ini", "[tox]\n[testenv:lint]", "`tox -e lint`", 2),
        ("noxfile.py", "@nox.session\ndef tests(s): ...", "`nox -s tests`", 2),
        ("package.json", '{"scripts": {\n"test": "jest"}}', "`npm test` (which runs `jest`)", 2),
        ("package.json", '{\n"packageManager": "pnpm@9"}', "with pnpm, not npm", 2),
        ("composer.json", '{"require": {\n"php": ">=8.2"}}', "PHP 8.2 or later", 2),
        ("Cargo.toml", '[package]\nrust-version = "1.80"', "Rust 1.80 or later", 2),
        ("go.mod", "module shop\n\ngo 1.22", "Go 1.22 or later", 3),
        ("pom.xml", "<project>\n<java.version>17</java.version></project>", "Java 17", 2),
        ("build.gradle", "sourceCompatibility = JavaVersion.VERSION_1_8", "Java 8", 1),
        ("a.gemspec", "s.required_ruby_version = '>= 3.1'", "Ruby 3.1 or later", 1),
        ("justfile", "# Tasks\nfmt:\n  cargo fmt", "`just fmt`", 2),
        (".nvmrc", "v22.1.0", "Node.js 22.1.0", 1),
        (".editorconfig", "root = true\n[*]\nindent_style = tab", "tabs by default", 3),
        (".pre-commit-config.yaml", "repos:\n- hooks: [{id: ruff}]", "such as ruff", 1),
        (".gitlab-ci.yml", "unit:\n  script:\n    - go test ./...", "`go test ./...`", 3),
        (
            ".github/workflows/out.yml",
            "on: {push: {tags: ['v*']}}\njobs: {a: {steps: [{run: cargo publish}]}}",
            "a tag that matches `v*`",
            1,
        ),
    ],
)
def test_a_manifest_is_cited_by_its_line(read, name, text, said, line):
    found = cited(read({name: text}))

    assert [where for draft, where in found.items() if said in draft] == [(f"{name}:{line}",)]


def test_a_file_that_cannot_be_read_is_counted_and_costs_only_itself(read):
    found = read(
        {
            "pyproject.toml": "[project",
            "package.json": "[" * 5000,
            "pom.xml": "<project>",
            ".pre-commit-config.yaml": "- a list",
            ".github/workflows/ci.yml": "a: [",
            "README.md": b"\x89PNG\0\0",
            "CONTRIBUTING.md": "Caf\xe9".encode("latin-1"),
            "AGENTS.md": RULE.replace("\n", "\r\n").encode("utf-16"),
        }
    )

    assert found.skipped == {"with syntax errors": 5, "binary": 1, "in another encoding": 1}
    assert texts(found) == [RULE[2:-1]]


def test_a_draft_keeps_its_id_through_an_edit_elsewhere_or_to_its_end(read):
    [before] = read({"AGENTS.md": "- Keep each line of code within 80 columns.\n"}).drafts
    after = read({"AGENTS.md": f"{RULE}- Keep each line of code within 100 columns.\n"}).drafts

    assert [one.evidence for one in after if one.key == before.key] == [("AGENTS.md:2",)]


def test_rule_files_come_first_and_the_rest_is_cut(read):
    rules = "".join(f"- Never import `mod{n}` in `pkg{n}`, only `alt{n}`.\n" for n in range(70))
    found = read({"AGENTS.md": rules, "CLAUDE.md": rules, ".nvmrc": "22"})

    assert len({one.key for one in found.drafts}) == ranking.MOST
    assert found.left_out == 21
    assert found.drafts[0].evidence == ("AGENTS.md:1", "CLAUDE.md:1")


def test_an_agent_gets_a_few_of_the_rules_that_gave_no_draft(read):
    unsure = "".join(
        f"Die Tests im Teil {n} laufen nie gegen die echte Datenbank.\n\n" for n in "abcdefg"
    )
    found = read({"AGENTS.md": f"{RULE}\n{unsure}"})

    assert found.unsure == [f"{found.evidence[0][1].turn['session']}#{n}" for n in range(2, 7)]


def test_history_gives_its_habits_and_the_reverts_that_say_why():
    messages = [
        'Revert "Cache prices"\n\nThis reverts commit abc.\n\nIt broke checkout for guests.',
        'Revert "Add a logo"\n\nThis reverts commit def.',
        *(f"fix(cart): case {n}" for n in range(10)),
    ]
    commits = [history.Commit(f"h{n}", "0", "Ada", one) for n, one in enumerate(messages)]

    assert {one.text: one.evidence[0] for one in history.read(commits)} == {
        "Commit subjects follow Conventional Commits: `type(scope): summary`.": "h2",
        "The change “Cache prices” was reverted: It broke checkout for guests.": "h0",
    }
    assert not list(history.read(commits[2:6]))


def test_a_repository_with_no_commit_has_no_history(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)

    assert survey.of(tmp_path) == survey.Survey()
