"""Telling a command from other code, and what it is for."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from alaya_cli.onboarding.drafts import Draft, File

_PROGRAM = re.compile(
    r"(\w+=\S* +)*(cd \S+ && )?((\./|(scripts?|bin|tools|hack|vendor/bin)/)[\w./-]+|g?make|just"
    r"|task"
    r"|npm|npx|pnpm|yarn|bunx?|deno|node|cargo|go|gofmt|golangci-lint|python[\d.]*|pip3?|uvx?|tox"
    r"|nox|poetry|pdm|hatch|pipenv|pixi|pytest|coverage|ruff|black|flake8|mypy|pyright|pre-commit"
    r"|prek|mkdocs|sphinx-build|bundle|rake|rspec|rubocop|mvn|gradle|sbt|composer|phpunit|dotnet"
    r"|cmake|ctest|meson|ninja|bazel|mix|swift|zig|dart|flutter|stack|cabal|lein|mage|mise|turbo"
    r"|nx|autoreconf|docker[ -]compose|eslint|prettier|tsc|jest|vitest|shellcheck|bash|sh"
    r"|php artisan)( |$)"
)
_RUNNER = re.compile(
    r"^((uv|poetry|pdm|pipenv) run( --(group|extra) \S+| --[\w-]+)*|bundle exec|npx"
    r"|python[\d.]* -I?m) "
)
_SHELLS = ("", "sh", "bash", "shell", "zsh", "fish", "text", "txt", "none", "shell-session")
_PROMPT = re.compile(r"\s*(\([\w.-]+\) )?[$%❯] +")
# Installing a tool or the released package, which is not work on the project.
_ELSE = re.compile(
    r"\b(pip3?|tool|gem|cargo|go) install (?!.*(-e|-r|--editable|--group|--path) |\.)"
    r"|\b(npm|pnpm|yarn|bun|composer) (i|install|add|require|global) +(-g|--global|-?-?save|[\w@])"
    r"|\bgo (get|mod)\b|(--version|--help| -V)\b|\bmake (un)?install\b|(?<!\S)/path/to"
)
_PURPOSES = {
    "hooks": r"(pre-commit|prek|lefthook) install",
    "setup": r"install|sync|setup(?!\.py)|bootstrap|(?<!-)deps|npm (ci|i)$|^yarn$|^bundle$|restore",
    "release": r"release(?<!--release)|publish|deploy",
    "docs": r"docs?|mkdocs|sphinx|rustdoc|javadoc",
    "bench": r"bench(marks?)?",
    "fuzz": r"fuzz(ing)?",
    "e2e": r"e2e|integration|acceptance|playwright|cypress",
    "types": r"mypy|pyright|tsc|type-?check|check-types|typing|types|typescript",
    "coverage": r"cov|cover|coverage(?! (run|erase|combine))",
    "format": r"fmt|format|gofmt|prettier|black|spotless\w*|php-cs-fixer",
    "lint": r"lint|clippy|ruff|flake8|eslint|rubocop|vet|phpstan|psalm|(pre-commit|prek)( run|$)"
    r"|style",
    "test": r"tests?|pytest|unittest|nextest|r?spec|jest|vitest|mocha|phpunit|ctest|^(tox|nox)$",
    "check": r"check|verify|ci|validate",
    "generate": r"generate|codegen|gen|proto",
    "build": r"build|compile|package|assemble|^make$",
    "run": r"dev|start|serve",
}
_PURPOSE = {name: re.compile(rf"(?<![a-z])({one})(?![a-z])") for name, one in _PURPOSES.items()}
# Each is worded its own way, or two of them would look like two values of one thing.
_SAID = {
    "hooks": ("Install the Git hooks with {}.", 4.5),
    "setup": ("Set up for development with {}.", 5.5),
    "release": ("A release is made with {}.", 5),
    "docs": ("{} builds the documentation.", 4.5),
    "bench": ("Benchmarks are run by {}.", 4),
    "e2e": ("Integration or end-to-end testing has its own command, {}.", 4.5),
    "types": ("Types are checked by {}.", 5),
    "coverage": ("Coverage reports come from {}.", 4),
    "format": ("Formatting is done by {}.", 5.5),
    "lint": ("Lint the code with {}.", 6),
    "test": ("Run the tests with {}.", 7),
    "check": ("{} runs the project's checks.", 5),
    "generate": ("Generated files are refreshed by {}.", 5),
    "build": ("To build the project, run {}.", 6),
    "run": ("{} starts the project locally.", 4.5),
}
LONGEST = 130


class Command(NamedTuple):
    offset: int  # Lines from the start of its block.
    text: str
    comment: str = ""


def is_command(text: str) -> bool:
    return bool(_PROGRAM.match(text)) and len(text) <= LONGEST and "`" not in text


def is_for_developers(text: str) -> bool:
    return is_command(text) and not _ELSE.search(text)


def lines_of(code: str, language: str = "") -> Iterator[Command]:
    """Without prompts and output. A comment is the one beside the line, or else just above it."""
    if language not in _SHELLS and not language.startswith(("console", "shell", "bash")):
        return
    lines = code.split("\n")
    has_prompts = any(map(_PROMPT.match, lines))
    above, held, start = "", "", 0
    for offset, line in enumerate(lines):
        prompt = _PROMPT.match(line)
        line = line[prompt.end() if prompt else 0 :].strip()
        if not held and (not line or line.startswith("#")):
            above = f"{above} {line.lstrip('# ')}".strip() if line else ""
        elif held or prompt or not has_prompts:
            start = start if held else offset
            held += line.removesuffix("\\")
            if not line.endswith("\\"):
                text, _, beside = " ".join(held.split()).partition(" # ")
                yield Command(start, text, beside or above)
                above, held = "", ""


def purpose_of(command: str) -> str:
    """By the program and its verbs, since a path or an option may hold any word."""
    program, *rest = re.sub(r"^(\w+=\S* +)*(cd \S+ && )?", "", command).split() or [""]
    verbs = [word for word in rest if not re.search(r"^-|/|=|\.", word) or word.endswith(".sh")]
    words = " ".join([program.rpartition("/")[2], *verbs]).lower()
    if re.match(r"mvnw? .*(install|verify)", words):
        return "build"
    if words.startswith("cargo check"):
        return "types"
    return next((name for name, one in _PURPOSE.items() if one.search(words)), "")


def names_purpose(words: str) -> bool:
    return bool(re.search(r"\b(test|lint|build|format|install|check|doc|bench|releas)", words))


def is_obvious(command: str) -> bool:
    return bool(re.fullmatch(r"(npm|bundle) (i|install)|pre-commit|coverage report", command))


def is_usual(command: str) -> bool:
    """Whether it does the whole of its job, and not one file, variant or part of it."""
    command = re.sub(r"^[\w/]*(scripts?|bin)/", "", plain(command))
    is_variant = re.match(
        r"(make|just|task|npm|pnpm|yarn|bun|rake|composer) \w+([-_]| \w)", command
    )
    wraps = any(map(_PROGRAM.match, command.split()[1:]))
    return not is_variant and not wraps and not re.search(r"[<=:,]|\w[/.](?!sh\b)\w", command)


def plain(command: str) -> str:
    """The same for two spellings of one command."""
    command = _RUNNER.sub("", command.removeprefix("./"))
    command = re.sub(
        r" (-[xsv]*v[xs]*|--verbose|-q|--quiet|--locked|-B|--batch-mode)(?= |$)", "", command
    )
    command = re.sub(r"^cargo fmt .*", "cargo fmt", command)
    command = re.sub(r"^pre-commit run .*--all-files.*", "pre-commit run --all-files", command)
    return re.sub(r"^(npm|pnpm|yarn|bun|tox|composer) run ", r"\1 ", command)


def implied(file: File, line: int, command: str) -> Iterator[Draft]:
    """The usual command of a tool that the project sets up, for when it names none itself."""
    found = draft(file, line, command, bonus=-2)
    return (replace(one, commands=()) for one in found if not file.folder)


def draft(
    file: File, line: int, command: str, *, purpose: str = "", runs: str = "", bonus: float = 0
) -> Iterator[Draft]:
    """One, if the command's purpose is known. `runs` is what it stands for."""
    purpose = purpose or purpose_of(command)
    if purpose == "run" and re.search(r"\bdocs?\b", runs):
        purpose = "docs"
    if purpose not in _SAID or is_obvious(command):
        return
    wording, score = _SAID[purpose]
    if purpose == "format" and re.search(
        r"[-:]check\b|--diff|--dry-run| -l\b", f"{command} {runs}"
    ):
        wording = "Formatting is checked by {}."
    if purpose == "docs" and re.search(r"serve|watch|dev\b|autobuild", f"{command} {runs}"):
        wording = "The documentation is previewed by {}."
    is_shown = runs and len(runs) <= 80 and not re.search(r"[$`{\n]", runs)
    text = wording.format(f"`{command}`" + f" (which runs `{runs}`)" * bool(is_shown))
    commands = (plain(command), *([plain(runs)] if is_shown else []))
    key, cited = f"{file.path}#{purpose}", file.cite(line)
    yield Draft(key, text, "procedure", cited, score + bonus, file.folder, False, commands, purpose)
