"""Which drafts onboarding finds worth proposing, and how it words them."""

from textwrap import dedent

import pytest

from alaya_cli.onboarding import survey


@pytest.fixture
def drafts(tmp_path):
    def surveyed(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(dedent(text))
        return [one.text for one in survey.of(tmp_path).drafts]

    return surveyed


@pytest.mark.parametrize("name", ["AGENTS.md", "CONTRIBUTING.md"])
@pytest.mark.parametrize(
    "text",
    [
        "- Always add tests for every new feature in your PR.",
        "- Keep your Kotlin idiomatic.",
        "- Raise a `CartError` instead.",
        "- You must read CONTRIBUTING.md before each commit to `main`.",
        "## Start\n\n1. Make sure the `dev` branch is checked out.\n2. Go on as below.",
        "The `night.yml` job is there to:\n\n- Run the tests on Windows\n- Update the API docs",
    ],
)
def test_stock_advice_and_fragments_give_no_draft(drafts, name, text):
    assert not drafts({name: f"# Shop\n\n{text}\n"})


def test_a_draft_has_one_label_at_most(drafts):
    text = "# Shop\n\n## Ledger\n\n- Rounding: always call `to_cents` before a sum is stored.\n"

    assert drafts({"AGENTS.md": text}) == [
        "Rounding: always call `to_cents` before a sum is stored."
    ]


def test_a_map_of_the_project_is_one_draft_of_the_folders_that_exist(drafts):
    text = """\
        ```
        src/
        ├── cart/   # Baskets
        ├── gone/   # Old invoices
        └── pay/    # Card payments
        ops/        # Deployment
        ```
    """
    code = dict.fromkeys(["src/cart/a.py", "tests/cart/a.py", "src/pay/a.py", "ops/a.sh"], "")

    assert drafts({"CLAUDE.md": text, **code}) == [
        "Where things are: `ops/`: Deployment; `src/cart/`: Baskets; `src/pay/`: Card payments."
    ]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"package.json": "{}", "pnpm-lock.yaml": ""}, "with pnpm, not npm"),
        ({"package.json": "{}", "yarn.lock": "", "package-lock.json": ""}, None),
        ({"package.json": '{"name": "a", "description": "Sells hats to owls"}'}, "hats to owls"),
        ({"pyproject.toml": "[project]", "uv.lock": ""}, "`uv sync`"),
        ({"pyproject.toml": '[project.scripts]\nshop = "shop.cli:main"'}, "at `shop.cli:main`"),
        ({"tox.ini": "[testenv:dev]"}, None),
        ({".gitattributes": "api/*.go linguist-generated\na linguist-generated=false"}, "go` are"),
        (
            {".github/workflows/a.yml": "on: push\njobs: {a: {services: {b: {image: redis}}}}"},
            "against `redis`",
        ),
    ],
)
def test_a_setting_gives_only_what_it_shows(drafts, files, said):
    assert [said in one for one in drafts(files)] == ([True] if said else [])
