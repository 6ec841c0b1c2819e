"""What CI checks, what it checks that on, and how it releases."""

import re
from collections.abc import Iterator
from dataclasses import replace

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from alaya_cli.onboarding import commands
from alaya_cli.onboarding.drafts import Draft, File, coded, listed

_MAIN = re.compile(r"(?i)/(ci|cicd|tests?|test-suite|main|go|rust|ruby|node\.?js)\.ya?ml")
_SCRIPTS = ("run", "script", "command", "commands", "bash")
_CHECKS = {
    "test": "CI runs the tests with {}.",
    "lint": "A change must pass {}, which CI lints with.",
    "format": "Formatting is enforced in CI by {}.",
    "types": "Type checking in CI is {}.",
    "build": "The build step in CI is {}.",
}
_LANGUAGES = {
    **{name.lower(): name for name in ("Python", "Go", "Ruby", "Java", "PHP", "Rust", "Elixir")},
    "node": "Node.js",
}
# A script or a target that builds is mostly for one platform's job.
_BUILDER = re.compile(r"(\./)?(mvnw?|gradlew?|dotnet|sbt|swift|bazel) ")
_SERVICE = re.compile(r"postg|mysql|maria|redis|valkey|mongo|rabbit|kafka|search|memcache|minio")
_SYSTEMS = {"ubuntu": "Linux", "macos": "macOS", "windows": "Windows"}
_PUBLISHES = {
    "publishes to PyPI": r"pypi-publish|twine upload|(uv|poetry|hatch|flit|pdm) publish",
    "publishes to npm": r"(npm|pnpm|yarn) publish|npm-publish",
    "publishes to crates.io": r"cargo publish",
    "publishes to RubyGems": r"gem push|release-gem",
    "releases with GoReleaser": r"goreleaser",
    "releases with semantic-release": r"semantic-release",
    "manages releases with release-please": r"release-please",
    "manages releases with Changesets": r"changesets/action",
    "makes the GitHub release": r"action-gh-release|gh release create|create-release",
    "publishes the package": r"scripts?/(publish|release)(\.sh)?[^\w.-]|mvnw? .*deploy"
    r"|gradlew? .*publish",
}


def read(file: File) -> Iterator[Draft]:
    """Nodes are read, not values, for their lines, and so that `3.10` and `on` stay as written."""
    top = next(yaml.compose_all(file.text, yaml.SafeLoader), None)
    nodes = list(_nodes(top, "", set()))
    on = _get(top, "on")
    events = _names(on)
    pushed = _get(on, "push")
    is_tagged = bool(_get(pushed, "tags")) and not _get(pushed, "branches")
    is_gate = not on or any(one.startswith("pull_request") for one in events)
    if is_gate or "workflow_call" in events or ("push" in events and not is_tagged):
        checks = list(_checks(file, nodes))
        yield from checks
        yield from _services(file, nodes)
        is_only = not any(_MAIN.search(one) for one in file.paths if "/workflows/" in one)
        if _MAIN.search(file.path) or (is_only and any(one.topic == "test" for one in checks)):
            yield from _matrix(file, nodes)
    if not is_gate or _get(pushed, "tags"):
        yield from _release(file, on)


def _get(node: Node | None, key: str) -> Node | None:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)


def _names(node: Node | None) -> list[str]:
    if isinstance(node, MappingNode):
        return [str(name.value) for name, _ in node.value]
    values = node.value if isinstance(node, SequenceNode) else [node]
    return [one.value for one in values if isinstance(one, ScalarNode) and one.value]


def _nodes(node: Node | None, key: str, seen: set[int]) -> Iterator[tuple[str, Node]]:
    """Each once, however many aliases name it. A step that runs elsewhere is left out."""
    if node is None or id(node) in seen or _get(node, "working-directory"):
        return
    seen.add(id(node))
    if _get(_get(_get(node, "defaults"), "run"), "working-directory"):
        return
    yield key, node
    if isinstance(node, MappingNode):
        for name, value in node.value:
            yield from _nodes(value, str(name.value), seen)
    elif isinstance(node, SequenceNode):
        for value in node.value:
            yield from _nodes(value, key, seen)


def _checks(file: File, nodes: list[tuple[str, Node]]) -> Iterator[Draft]:
    is_main = bool(re.search(r"\b(ci|tests?|main|build|lint|checks?)\b", file.name, re.I))
    for key, node in nodes:
        if key not in _SCRIPTS or not isinstance(node, ScalarNode):
            continue
        for one in commands.lines_of(node.value):
            if one.text.startswith(("cd ", "pushd ")):
                break
            purpose = commands.purpose_of(one.text)
            is_plain = commands.is_for_developers(one.text) and not re.search(
                r"[$|>;]| [A-Z_]+=|\.\w+$|-install|-run[= ]| \./\w+$", one.text
            )
            is_known = purpose != "build" or (is_main and _BUILDER.match(one.text))
            if is_plain and purpose in _CHECKS and is_known:
                line = node.start_mark.line + 1 + (node.style in ("|", ">")) + one.offset
                bonus = 0.5 * is_main - 1.5 - len(one.text) / 200
                for draft in commands.draft(file, line, one.text, bonus=bonus):
                    yield replace(draft, text=_CHECKS[purpose].format(f"`{one.text}`"))


def _services(file: File, nodes: list[tuple[str, Node]]) -> Iterator[Draft]:
    for node in (node for key, node in nodes if key == "services"):
        images = [one for name in _names(node) for one in _names(_get(_get(node, name), "image"))]
        images = [re.sub(r":.*\$.*", "", one) for one in images if _SERVICE.search(one)]
        if images and "$" not in "".join(images):
            text = f"A job in `{file.name}` runs against {coded(images)}, which CI starts for it."
            yield file.states("services", text, node.start_mark.line + 1, score=5 + len(images) / 9)


def _matrix(file: File, nodes: list[tuple[str, Node]]) -> Iterator[Draft]:
    named = [one for one in _SYSTEMS if f"{one}-" in file.text.lower()]  # In any of its jobs.
    for matrix in (node for key, node in nodes if key == "matrix"):
        parts, line = list[str](), 0
        for name in _names(matrix):
            node = _get(matrix, name)
            values = _names(node) if isinstance(node, SequenceNode) else []
            language = _LANGUAGES.get(re.sub(r"[_-]?versions?$", "", name))
            systems = [one for key, one in _SYSTEMS.items() if key in " ".join(values).lower()]
            if language and not all(
                re.search(r"\d|^(stable|beta|nightly|head)$", v) for v in values
            ):
                continue
            if language == "Go" and "." not in "".join(values):
                continue
            if language and 1 < len(values) <= 12 and "$" not in "".join(values):
                parts.insert(0, f"{language} {listed(values)}")
            elif name in ("os", "platform", "runs-on") and len(systems) == len(named) > 1:
                parts.append(listed(systems))
            else:
                continue
            line = line or (node.start_mark.line + 1 if node else 1)
        if parts:
            text = f"The CI matrix in `{file.name}` covers {', on '.join(parts)}."
            yield file.states("matrix", text, line, score=4.5 + len(text) / 1000)


def _release(file: File, on: Node | None) -> Iterator[Draft]:
    code = re.sub(r"(?m)^\s*#.*", "", file.text)
    does = next((what for what, sign in _PUBLISHES.items() if re.search(sign, code)), None)
    pushed = _get(on, "push")
    score = 6.5 - ("test" in file.name)
    if "release" in _names(on):
        when = "Publishing a GitHub release"
    elif tags := _names(_get(pushed, "tags")):
        is_legible = tags[0].strip("*") != "" and len("".join(tags)) <= 30
        when = "Pushing a tag" + f" that matches {coded(tags, 'or')}" * is_legible
    elif branches := _names(_get(pushed, "branches")):
        when, score = f"A push to {coded(branches, 'or')}", score - 0.5
    elif _names(on) == ["workflow_dispatch"]:
        when, score = "A maintainer", score - 1
    else:
        return
    if does and on:
        text = f"{when} starts `{file.path}`, which {does}."
        line = file.line_of(r"^['\"]?on['\"]?:")
        yield file.states("publishing", text, line, "procedure", score)
