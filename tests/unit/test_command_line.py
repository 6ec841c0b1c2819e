import json
import re
import runpy
import shlex
import subprocess
import sys

import pytest

from alaya_cli import catalogue, overview, parser, terminal
from alaya_cli.main import main
from tests.support import ROOT


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("ALAYA_HOME", str(tmp_path))
    for name in ("ALAYA_URL", "ALAYA_TOKEN"):
        monkeypatch.delenv(name, raising=False)


def test_the_generated_files_are_current():
    for path, make in runpy.run_path(str(ROOT / "docs/generate.py"))["FILES"].items():
        assert (ROOT / path).read_text(encoding="utf-8") == make(), "Run `make generate`."


def test_the_overview_lists_every_verb_and_every_example_parses():
    listed = [name for names in overview.sections().values() for name in names]
    assert sorted(listed) == sorted({verb.words[0] for verb in catalogue.verbs()})
    for verb in catalogue.verbs():
        if verb.example:
            example = shlex.split(verb.example.partition(" > ")[0])
            assert parser.parse([*verb.words, *example]).handler == verb.handler


@pytest.mark.parametrize(("line", "described"), [("--help", 10), ("", 10), ("help --all", 80)])
def test_help_leads_with_the_verbs_of_every_day(capsys, line, described):
    with pytest.raises(SystemExit):
        parser.parse(line.split())
    said = capsys.readouterr().out
    assert said.splitlines()[3].split()[0] == "remember"
    assert described <= len(re.findall(r"^  [a-z]", said, re.M)) < 2 * described
    assert max(map(len, said.splitlines())) < 80


@pytest.mark.parametrize(
    "line",
    [
        "--json --workspace w review",
        "review --workspace w --json",
        "review pending --json --workspace=w",
    ],
)
def test_the_common_flags_go_anywhere(line):
    args = parser.parse(line.split())
    assert (args.json, args.workspace, args.operation["name"]) == (True, "w", "review.pending")


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("recal x", "alaya recall"),
        ("start", "alaya up"),
        ("recall x --limt 1", "Did you mean --limit?"),
        ("review acept 123", "`alaya review accept`"),
        ("import gone.jsonl --as mei", "no such file"),
        ("recall", "QUERY"),
        ("remember x --dimension mood", "preference"),
        ("tools call remember {", "not valid JSON"),
        ("recall x", "alaya up"),
        ("up --port 70000", "65535"),
    ],
)
def test_a_failure_is_one_json_value_that_says_what_to_do(capsys, line, says):
    assert main([*line.split(), "--json"]) == 1
    error = json.loads(capsys.readouterr().out)["error"]
    assert says in error["message"] + error["hint"]


def test_recall_imports_no_library():
    probe = (
        "import sys; before = set(sys.modules);"
        "from alaya_cli.main import main; main(['recall', 'x']);"
        "new = {name.partition('.')[0] for name in set(sys.modules) - before};"
        "print(sorted(new - sys.stdlib_module_names))"
    )
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout
    assert loaded.strip() == "['alaya', 'alaya_cli']"


def test_bash_completes_a_verb_and_a_flag(capsys):
    main(["completion", "bash"])
    script = capsys.readouterr().out
    for words, wanted in (("review acc", "accept"), ("recall --lim", "--limit")):
        ask = f'COMP_WORDS=(alaya {words}); COMP_CWORD=2; _shtab_alaya; echo "${{COMPREPLY[@]}}"'
        done = subprocess.run(["bash"], input=f"{script}\n{ask}", capture_output=True, text=True)
        assert done.stdout.strip() == wanted


def test_wide_characters_are_wrapped_by_the_cells_that_they_take(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert [len(line) for line in terminal.wrapped("发" * 30, "  ").splitlines()] == [21, 13]


def test_a_gateway_starts_without_the_mcp_sdk():
    probe = "import sys, alaya_gateway.app, alaya_gateway.web; print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "False\n"
