"""The commands that a project defines: make's targets, npm's scripts and their kin."""

import re
from collections.abc import Iterator
from configparser import ConfigParser

import yaml

from alaya_cli.onboarding import commands
from alaya_cli.onboarding.drafts import Draft, File

# Only these names say what they do in any project.
_NAMES = {
    "setup": "setup bootstrap deps install-dev dev-install develop",
    "test": "test tests spec",
    "e2e": "e2e test-e2e test:e2e integration test-integration test:integration",
    "lint": "lint style rubocop",
    "format": "fmt format",
    "types": "typecheck type-check check-types typing types mypy",
    "coverage": "coverage cover test:coverage test-cov",
    "check": "check verify",
    "build": "build",
    "docs": "docs doc docs:build build-docs build:docs",
    "generate": "generate codegen",
    "bench": "bench benchmark",
    "release": "release",
    "run": "dev",
}
_PURPOSES = {name: purpose for purpose, names in _NAMES.items() for name in names.split()}
_TARGET = re.compile(r"^@?([\w-]+) *:(?![=:])(.*)\n?((?:[ \t]+\S.*\n?)*)", re.M)


def _task(file: File, line: int, program: str, name: str, runs: object = "") -> Iterator[Draft]:
    # Outside a package's scripts, `dev` may install, and `release` may only build.
    is_plain = name not in ("dev", "release") or program.endswith(" run")
    if name in _PURPOSES and is_plain and not re.match(r"echo .*&& exit 1$", str(runs)):
        command = f"{program} {name}".replace("npm run test", "npm test", name == "test")
        runs = runs.strip() if isinstance(runs, str) else ""
        yield from commands.draft(file, line, command, purpose=_PURPOSES[name], runs=runs)


def scripts(file: File, found: object, program: str) -> Iterator[Draft]:
    for name, runs in found.items() if isinstance(found, dict) else ():
        if name in _PURPOSES:
            yield from _task(file, file.line_of('"scripts"', rf'"{name}" *:'), program, name, runs)


def targets(file: File) -> Iterator[Draft]:
    program = "just" if "just" in file.name.lower() else "make"
    for found in _TARGET.finditer(file.text):
        if found[1] in _PURPOSES and "=" not in found[2].partition("#")[0]:
            is_all = not found[2].partition("#")[0].strip()  # It has no prerequisites.
            runs = found[3].strip().lstrip("@") * is_all
            yield from _task(file, file.line_at(found.start()), program, found[1], runs)


def taskfile(file: File) -> Iterator[Draft]:
    tasks = yaml.safe_load(file.text)["tasks"]
    for name in filter(tasks.__contains__, _PURPOSES):
        yield from _task(file, file.line_of("^tasks:", rf"^ +{name}:"), "task", name)


def rakefile(file: File) -> Iterator[Draft]:
    for found in re.finditer(r"(?m)^(?:task|[\w:]+Task\.new)[ (]+[:'\"]?(\w+)", file.text):
        yield from _task(file, file.line_at(found.start()), "bundle exec rake", found[1])


def tox(file: File) -> Iterator[Draft]:
    settings = ConfigParser(strict=False, interpolation=None)
    settings.read_string(file.text)
    if "testenv" in settings:
        yield from commands.draft(file, file.line_of(r"^\[testenv\]"), "tox", bonus=-1)
    for found in re.finditer(r"(?m)^\[testenv:([\w-]+)\]", file.text):
        yield from _task(file, file.line_at(found.start()), "tox -e", found[1])


def nox(file: File) -> Iterator[Draft]:
    for found in re.finditer(r"(?m)^@(?:nox\.)?session(?!.*name=).*\ndef (\w+)", file.text):
        yield from _task(file, file.line_at(found.end()), "nox -s", found[1])
