"""What a package's manifest requires, and which tools it sets up."""

import json
import re
import tomllib
from collections.abc import Iterator
from configparser import ConfigParser
from typing import Any
from xml.etree import ElementTree

from alaya_cli.onboarding import commands, runners
from alaya_cli.onboarding.drafts import Draft, File, coded

_MEMBERS = 8  # More than these are a listing, not a fact.
_OTHERS = ("pyproject.toml", "Cargo.toml", "go.mod", "CMakeLists.txt", "composer.json", "Gemfile")
_PINS = {"python": "Python", "node": "Node.js", "nvmrc": "Node.js", "ruby": "Ruby", "java": "Java"}


def at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _needs(file: File, language: str, version: object, *where: str) -> Iterator[Draft]:
    if isinstance(version, str) and re.fullmatch(r"[\w\s.,<>=~^!*|]*\d[\w\s.,<>=~^!*|]*", version):
        least = re.fullmatch(r"(?:>=)?\s*([\d.]+)", version.strip())
        needed = f"{least[1]} or later" if least else f"`{version}`"
        text = f"The code must work on {language} {needed}."
        yield file.states(f"needs {language}", text, file.line_of(*where), "constraint", 6.5)


def _members(file: File, kind: str, members: object, *where: str) -> Iterator[Draft]:
    if isinstance(members, list) and 1 < len(members) + ("*" in str(members)) <= _MEMBERS:
        text = f"The repository is a {kind} whose members are {coded(map(str, members))}."
        yield file.states(kind, text, file.line_of(*where), score=4.5)


def _about(file: File, package: object, where: str) -> Iterator[Draft]:
    name, about = at(package, "name"), at(package, "description")
    if isinstance(name, str) and isinstance(about, str) and not file.folder:
        about = " ".join(about.split()).rstrip(".")
        is_left = re.search(r"(?i)your description|description here|generated (by|with)", about)
        if 4 <= len(about.split()) <= 30 and not is_left:
            is_named = about.lower().startswith(f"{name.lower()} ")
            about = (
                about[len(name) + 2 :] if about.lower().startswith(f"{name.lower()}: ") else about
            )
            text = f"{about}." if is_named else f"What `{name}` is: {about}."
            yield file.states("about", text, file.line_of(where, r"^\W*description\b"), score=5)


def _programs(file: File, programs: object, where: str) -> Iterator[Draft]:
    if isinstance(programs, dict) and 0 < len(programs) <= 3:
        # Of several names for one, the plainest.
        plainest = sorted(programs, key=lambda name: (len(name), name), reverse=True)
        starts = {str(programs[name]): name for name in plainest}
        parts = [f"`{name}` command starts at `{to}`" for to, name in reversed(starts.items())]
        yield file.states(
            "programs", f"The {'; the '.join(parts)}.", file.line_of(where), score=4.5
        )


def pyproject(file: File) -> Iterator[Draft]:
    data = tomllib.loads(file.text)
    tool = at(data, "tool")
    yield from _needs(file, "Python", at(data, "project", "requires-python"), "^requires-python")
    yield from _needs(file, "Python", at(tool, "poetry", "dependencies", "python"), r"^python *=")
    yield from _about(file, at(data, "project"), r"^\[project\]")
    yield from _programs(file, at(data, "project", "scripts"), r"^\[project\.scripts|^scripts\b")
    setups = {"poetry": "poetry install", "pdm": "pdm install", "uv": "uv sync"}
    locked = [name for name in setups if file.has_beside(f"{name}.lock")]
    for name in locked or [name for name in ("poetry", "uv") if at(tool, name)]:
        text = f"Dependencies are managed with {name}: `{setups[name]}` installs them."
        line = file.line_of(r"^\[project\]", rf"^\[+tool\.{name}")
        yield file.states("setup", text, line, "procedure", 5.5)
    if isinstance(news := at(tool, "towncrier", "directory"), str):
        text = f"The changelog is built by towncrier: a change adds its own file to `{news}`."
        yield file.states("news", text, file.line_of(r"^\[tool\.towncrier"), "preference", 5.5)
    if at(tool, "pytest"):
        yield from commands.implied(file, file.line_of(r"^\[tool\.pytest"), "pytest")
    warnings = at(tool, "pytest", "ini_options", "filterwarnings")
    if warnings == "error" or (isinstance(warnings, list) and "error" in warnings):
        text = "pytest turns warnings into errors, so a new warning fails the test that raises it."
        yield file.states("warnings", text, file.line_of("^filterwarnings"), "hazard")
    if least := at(tool, "coverage", "report", "fail_under"):
        text = f"Test coverage must be at least {least}%, or the coverage report fails."
        yield file.states("least coverage", text, file.line_of("^fail_under"), "constraint")
    for name in ("mypy", "pyright"):
        is_strict = at(tool, name, "strict") is True
        if is_strict or at(tool, name, "typeCheckingMode") == "strict":
            line = file.line_of(rf"^\[tool\.{name}\]", r"^(strict|typeCheckingMode)\b")
            yield file.states(name, f"Code must pass {name} in strict mode.", line, "constraint")
    if at(tool, "ruff"):
        yield _ruff(file, at(tool, "ruff"), r"^\[tool\.ruff")
    if at(tool, "black"):
        text = f"Python code is formatted with Black{_width(at(tool, 'black', 'line-length'))}."
        yield file.states("black", text, file.line_of(r"^\[tool\.black"), "preference")
    if at(tool, "setuptools_scm") is not None or at(tool, "hatch", "version", "source") == "vcs":
        text = "The package's version comes from Git tags, so it is not edited by hand."
        yield file.states("version", text, file.line_of(r"tool\.(setuptools_scm|hatch\.version)"))
    elif isinstance(path := at(tool, "hatch", "version", "path"), str):
        line = file.line_of(r"^\[tool\.hatch\.version", "^path")
        yield file.states("version", f"The package's version is set in `{path}`.", line, score=4.5)


def _width(columns: object) -> str:
    return f", with lines of up to {columns} characters" if isinstance(columns, int) else ""


def _ruff(file: File, settings: object, where: str) -> Draft:
    width = _width(at(settings, "line-length"))
    text = f"Python code is linted with Ruff{width}, as `{file.name}` configures it."
    return file.states("ruff", text, file.line_of(where), "preference")


def ruff(file: File) -> Iterator[Draft]:
    yield _ruff(file, tomllib.loads(file.text), r"^[\w\[]")


def setup(file: File) -> Iterator[Draft]:
    if file.name.endswith(".cfg"):
        ConfigParser(strict=False, interpolation=None).read_string(file.text)
    if found := re.search(r"python_requires *= *['\"]?([^'\"\n]+)", file.text):
        yield from _needs(file, "Python", found[1], "python_requires")


def package(file: File) -> Iterator[Draft]:
    data = json.loads(file.text)
    yield from _needs(file, "Node.js", at(data, "engines", "node"), '"engines"', '"node"')
    named = str(at(data, "packageManager")).partition("@")[0]
    locks = {"pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock"}
    locked = (name for name, lock in locks.items() if file.has_beside(lock) or lock in file.paths)
    is_npm = named == "npm" or file.has_beside("package-lock.json")
    manager = named if named in locks else "npm" if is_npm else next(locked, "npm")
    yield from _about(file, data, "^")
    yield from _programs(file, at(data, "bin"), '"bin" *:')
    if manager != "npm" and not file.folder:
        text = f"JavaScript packages are installed with {manager}, not npm: `{manager} install`."
        yield file.states("manager", text, file.line_of('"packageManager"'), "constraint", 6.5)
    yield from _members(file, f"{manager} workspace", at(data, "workspaces"), '"workspaces"')
    if at(data, "type") == "module":
        text = "The package is ES modules: its `.js` files use `import`, not `require`."
        yield file.states("esm", text, file.line_of(r'"type": *"module"'), score=4)
    if not any(map(file.has_beside, _OTHERS)):  # Or its `test` would be of a part only.
        yield from runners.scripts(file, at(data, "scripts"), f"{manager} run")


def composer(file: File) -> Iterator[Draft]:
    data = json.loads(file.text)
    yield from _needs(file, "PHP", at(data, "require", "php"), '"require"', '"php"')
    yield from _about(file, data, "^")
    yield from runners.scripts(file, at(data, "scripts"), "composer")
    if at(data, "require-dev", "phpunit/phpunit"):
        line = file.line_of('"phpunit/phpunit"')
        yield from commands.implied(file, line, "vendor/bin/phpunit")
    spaces = at(data, "autoload", "psr-4")
    if isinstance(spaces, dict) and len(spaces) == 1:
        [(name, folder)] = spaces.items()
        text = f"Classes in the namespace `{name}` are autoloaded from `{folder}`, by PSR-4."
        yield file.states("psr-4", text, file.line_of('"autoload"', '"psr-4"'), score=4)


def cargo(file: File) -> Iterator[Draft]:
    data = tomllib.loads(file.text)
    crate = at(data, "workspace", "package") or at(data, "package")
    yield from _needs(file, "Rust", at(crate, "rust-version"), r"^rust-version *=")
    members = at(data, "workspace", "members")
    yield from _members(file, "Cargo workspace", members, r"^\[workspace\]", "^members")
    line = file.line_of(r"^\[(workspace|package)\]")
    yield from commands.implied(file, line, "cargo test" + " --workspace" * bool(members))
    yield from _about(file, at(data, "package"), r"^\[package\]")


def go(file: File) -> Iterator[Draft]:
    if found := re.search(r"(?m)^go +([\d.]+)", file.text):
        yield from _needs(file, "Go", found[1], r"^go +\d")
    if found := re.search(r"(?m)^module +(\S+)", file.text):
        yield from commands.implied(file, file.line_at(found.start()), "go test ./...")


def maven(file: File) -> Iterator[Draft]:
    project = ElementTree.fromstring(file.text.strip())
    level = r"<(?:maven\.compiler\.(?:release|source|target)|java\.version)>([\d.]+)<"
    if found := re.search(level, file.text):
        yield from _needs(file, "Java", found[1].removeprefix("1."), level)
    modules = [one.text for one in project.findall("{*}modules/{*}module")]
    yield from _members(file, "Maven build", modules, "<modules>")
    program, line = "./mvnw" if file.has_beside("mvnw") else "mvn", file.line_of(r"<project\b")
    yield from commands.implied(file, line, f"{program} test")
    yield from commands.implied(file, line, f"{program} package")


def gradle(file: File) -> Iterator[Draft]:
    level = r"(?:sourceCompatibility\W+(?:JavaVersion\.VERSION_)?)(?:1[._])?(\d+)"
    if found := re.search(level, file.text):
        yield from _needs(file, "Java", found[1], level)
    program = "./gradlew" if file.has_beside("gradlew") else "gradle"
    line = file.line_of(r"^(plugins|apply|dependencies)\b")
    yield from commands.implied(file, line, f"{program} test")
    yield from commands.implied(file, line, f"{program} build")


def ruby(file: File) -> Iterator[Draft]:
    level = r"(?:required_ruby_version *=[^'\"\n]*|^ruby +)['\"]([^'\"]+)"
    if found := re.search(level, file.text, re.M):
        version = found[1] if file.name != "Gemfile" or found[1][0] in "<>~" else f"= {found[1]}"
        yield from _needs(file, "Ruby", version, level)
    if re.search(spec := r"gem ['\"]rspec(-rails)?['\"]", file.text):
        yield from commands.implied(file, file.line_of(spec), "bundle exec rspec")


def mix(file: File) -> Iterator[Draft]:
    if found := re.search(r'elixir: *"([^"]+)"', file.text):
        yield from _needs(file, "Elixir", found[1], "elixir:")
    yield from commands.implied(file, file.line_of("def project"), "mix test")


def pinned(file: File) -> Iterator[Draft]:
    """A file that names the version to develop with, which may be above the least that works."""
    if file.name == ".tool-versions":
        tools = re.findall(r"(?m)^([\w-]+ [\w.-]+)", file.text)[:_MEMBERS]
        name, found = "tools", re.search(r"(?m)^\w", file.text) if tools else None
        pin = ", ".join(tools)
    else:
        value = r'(?m)(?:^|"version": *"|channel *= *")v?(\d[\w.-]*|stable|nightly[\d-]*|lts/\S+)'
        found = re.search(value, file.text)
        names = {**_PINS, "rust": "Rust", "global": ".NET SDK"}
        name = names[re.split(r"[.-]", file.name.lstrip("."))[0]]
        pin = f"{name} {found[1]}" if found else ""
    if found:
        text = f"`{file.name}` pins the development environment to {pin}."
        yield file.states(f"pins {name}", text, file.line_at(found.start()), score=4.5)
