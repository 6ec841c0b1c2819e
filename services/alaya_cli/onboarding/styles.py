"""The conventions that an editor, a formatter or a commit hook is set up to keep."""

import re
import tomllib
from collections.abc import Iterator
from configparser import ConfigParser
from dataclasses import replace

import yaml

from alaya_cli.onboarding.drafts import Draft, File, coded, listed

_HOOKS = 6
_CHECKER = re.compile(
    r"ruff|black|isort|flake8|mypy|pyright|prettier|clippy|.lint|.fmt|.format|spell"
)
_TOOLS = {
    "rustfmt": "Rust code is formatted with rustfmt (`cargo fmt`)",
    "clang-format": "C and C++ code is formatted with clang-format",
    "golangci": "Go code must pass `golangci-lint run`",
    "rubocop": "Ruby code must pass RuboCop",
}


def pre_commit(file: File) -> Iterator[Draft]:
    repos = yaml.safe_load(file.text)["repos"]
    hooks = dict.fromkeys(str(hook["id"]) for repo in repos for hook in repo.get("hooks", ()))
    main = [one for one in hooks if _CHECKER.search(one) and one.count("-") < 2][:_HOOKS]
    if main:
        text = f"Commits are checked by pre-commit hooks, such as {listed(main)}; "
        text += "`pre-commit run --all-files` runs them all."
        draft = file.states("pre-commit", text, file.line_of("^repos:"), "procedure", 5.5)
        yield replace(draft, commands=("pre-commit run --all-files",))


def editorconfig(file: File) -> Iterator[Draft]:
    settings = ConfigParser(strict=False, interpolation=None, inline_comment_prefixes=("#", ";"))
    settings.read_string(f"[top]\n{file.text}")
    usual = dict(settings["*"]) if "*" in settings else {}
    indents: dict[str, list[str]] = {}
    for name in settings.sections()[1:]:
        own = {**usual, **settings[name]}
        style, size = own.get("indent_style"), own.get("indent_size", "")
        indent = "tabs" if style == "tab" else f"{size} spaces" * (size.isdigit() and bool(style))
        if indent and "*" not in indents.get(indent, ()):
            indents.setdefault(indent, []).append("*" if name == "**" else name)
    parts = [
        f"{indent} by default" if "*" in names else f"{indent} in `{'`, `'.join(names)}`"
        for indent, names in indents.items()
    ]
    if parts and len(text := f"Indent with {'; '.join(parts)}.") <= 200:
        yield file.states("indent", text, file.line_of("^indent_s"), "preference", 4.5)


def attributes(file: File) -> Iterator[Draft]:
    marked = re.finditer(r"(?m)^([^#\s]\S*) .*\blinguist-generated(=true)?(?!\S)", file.text)
    found = [one for one in marked if "lock" not in one[1].lower()]
    if 0 < len(found) <= 8:
        text = f"Files that match {coded((one[1] for one in found), 'or')} are marked as generated."
        yield file.states("generated", text, file.line_at(found[0].start()), "hazard", 5.5)


def configured(file: File) -> Iterator[Draft]:
    if file.name.endswith(".toml"):
        tomllib.loads(file.text)
    else:
        list(yaml.compose_all(file.text))
    tool = file.name.lstrip(".").partition(".")[0]
    text = f"{_TOOLS[tool]}, with the settings in `{file.name}`."
    if file.text.strip():
        draft = file.states(
            "format" if tool == "rustfmt" else tool, text, file.line_of(r"^\w"), "preference", 4.5
        )
        yield replace(draft, commands=tuple(re.findall("`([^`]+)`", _TOOLS[tool])))
