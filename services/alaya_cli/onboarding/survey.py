"""Going through a project once, for its drafts and its evidence."""

import configparser
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import get_args

import yaml

from alaya import inbound
from alaya.redaction import redact
from alaya_cli import tree
from alaya_cli.hosts.marks import is_untouched
from alaya_cli.onboarding import (
    decisions,
    history,
    manifests,
    prose,
    ranking,
    runners,
    sentences,
    sources,
    styles,
    workflows,
)
from alaya_cli.onboarding.drafts import Draft, File
from alaya_cli.onboarding.sources import Kind, Place
from alaya_cli.readers import document
from alaya_cli.readers.files import Source
from alaya_cli.readers.records import Record, short_id

TASKS = 5
_LONGEST = 400  # Of a draft that quotes a manifest's values.
# These keep a huge repository to seconds.
_OF_A_KIND = 100
_PARSED = 100_000  # Characters of one file's prose.
_CHUNKS = 2000
_CHUNKS_OF_A_FILE = 300
_FILES = 500

_MANIFESTS: dict[str, Callable[[File], Iterable[Draft]]] = {
    r"pyproject\.toml": manifests.pyproject,
    r"\.?ruff\.toml": manifests.ruff,
    r"setup\..*": manifests.setup,
    r"package\.json": manifests.package,
    r"composer\.json": manifests.composer,
    r"Cargo\.toml.*": manifests.cargo,
    r"go\.mod": manifests.go,
    r"pom\.xml": manifests.maven,
    r"build\.gradle.*": manifests.gradle,
    r"Gemfile|.*\.gemspec": manifests.ruby,
    r"mix\.exs": manifests.mix,
    r".*-versions?|\.nvmrc|rust-toolchain.*|global\.json": manifests.pinned,
    r"Rakefile": runners.rakefile,
    r"Taskfile.*": runners.taskfile,
    r".*(ake|ust)file": runners.targets,
    r"tox\.ini": runners.tox,
    r"noxfile\.py": runners.nox,
    r"\.pre-commit.*": styles.pre_commit,
    r"\.editorconfig": styles.editorconfig,
    r"\.gitattributes": styles.attributes,
    r".*": styles.configured,
}
# The second row is of a file that parses, and has not the shape that its name promises.
_MALFORMED = (
    *(ValueError, SyntaxError, RecursionError, yaml.YAMLError, configparser.Error),
    *(TypeError, KeyError, AttributeError),
)
_LOCKS = (
    *("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"),
    *("uv.lock", "poetry.lock", "pdm.lock"),
)


@dataclass
class Survey:
    drafts: list[Draft] = field(default_factory=list)
    left_out: int = 0  # Drafts beyond the most that are proposed.
    evidence: list[tuple[str, Record]] = field(default_factory=list)
    unsure: list[str] = field(default_factory=list)  # The ids of chunks for an agent to read.
    read: dict[str, Kind] = field(default_factory=dict)
    commits: int = 0
    masked: set[str] = field(default_factory=set)
    skipped: tree.Skipped = field(default_factory=tree.Skipped)


def of(root: Path, under: str = "") -> Survey:
    survey = Survey()
    paths = tree.files(root, under, survey.skipped)
    top = under.rpartition("/")[0] if paths == [under] else under
    known = frozenset([*paths, *(one for one in _LOCKS if (root / one).is_file())])
    found: list[Draft] = []
    for path, place in _places(paths, top, survey.skipped):
        is_source = place.kind not in ("doc", "changelog")
        is_full = len(survey.evidence) >= _CHUNKS or len(survey.read) >= _FILES
        try:
            if is_full and not is_source:
                raise tree.Skip("over the limit")
            is_prose = place.kind not in ("manifest", "workflow")
            text = tree.as_text(tree.read(root, path), is_prose=is_prose or path.endswith(".json"))
            folder = "/".join(filter(None, [top, place.folder]))
            found += _drafts(File(path, text.decode().lstrip("\ufeff"), folder, known), place.kind)
        except tree.Skip as skip:
            survey.skipped[skip.args[0]] += 1
            continue
        survey.read[path] = place.kind
        if is_prose and not is_full:
            chunks = [one for one in document.read(Source.at(root / path)) if one.turn]
            survey.evidence += [(path, one) for one in chunks[:_CHUNKS_OF_A_FILE]]
    survey.unsure = _unsure(survey, found)
    commits = history.commits(root, under)
    survey.commits = len(commits)
    survey.evidence += [("git log", one) for one in history.evidence(commits)]
    best, survey.left_out = ranking.chosen([*found, *history.read(commits)])
    survey.drafts = [_finished(one, survey.masked) for one in best]
    return survey


def _places(paths: list[str], top: str, skipped: tree.Skipped) -> Iterator[tuple[str, Place]]:
    """The most useful first."""
    places = {path: sources.place_of(path.removeprefix(f"{top}/" * bool(top))) for path in paths}
    useful = [(path, place) for path, place in places.items() if place]
    # A part's manifest says little that the one above it, of the same name, does not.
    at_top = {Path(path).name for path, place in useful if place == Place("manifest")}
    useful.sort(key=lambda one: (sources.is_aside(one[0]), one[0].count("/")))
    for kind in get_args(Kind):
        same = [(path, place) for path, place in useful if place.kind == kind]
        if kind == "manifest":
            same = [one for one in same if not one[1].folder or Path(one[0]).name not in at_top]
        if kind not in ("doc", "changelog") and same[_OF_A_KIND:]:
            skipped["over the limit"] += len(same[_OF_A_KIND:])
            del same[_OF_A_KIND:]
        yield from same


def _drafts(file: File, kind: Kind) -> list[Draft]:
    if kind == "rules" and is_untouched(file.text):
        raise tree.Skip("generated")  # By `alaya attach`.
    try:
        return list(_read(file, kind)) if file.text.strip() else []
    except _MALFORMED:
        raise tree.Skip("with syntax errors") from None


def _read(file: File, kind: Kind) -> Iterator[Draft]:
    if kind in ("rules", "guide", "readme"):
        yield from prose.read(file._replace(text=file.text[:_PARSED]), kind)
    elif kind == "decision":
        yield from decisions.read(file._replace(text=file.text[:_PARSED]))
    elif kind in ("manifest", "workflow"):
        readers = (one for name, one in _MANIFESTS.items() if re.fullmatch(name, file.name))
        for draft in (workflows.read if kind == "workflow" else next(readers))(file):
            if len(draft.text) <= _LONGEST:
                yield replace(draft, score=draft.score - bool(draft.folder))


def _unsure(survey: Survey, found: list[Draft]) -> list[str]:
    """The chunks that sound most like rules, of those that gave no draft."""
    cited = {one for draft in found for one in draft.evidence}
    scored = []
    for path, chunk in survey.evidence:
        kind = survey.read[path]
        if kind not in ("rules", "guide", "decision"):
            continue
        text = chunk.turn["text"].partition("\n\n")[2] or chunk.turn["text"]
        lines = range(chunk.line, chunk.line + text.count("\n") + 1)
        if sentences.length(text) < 8 or any(f"{path}:{line}" in cited for line in lines):
            continue
        said = [one for line in text.split("\n- ") for _, one in sentences.split(line.lstrip("-*"))]
        score = sum(sorted(map(sentences.force, said))[-3:])
        # A rule file is all rules, even in a language whose cues are not known here.
        if kind == "rules" or (score >= 2 and sentences.is_about_craft(text)):
            scored.append((score + (kind == "rules"), chunk.turn["id"]))
    return [id for _, id in sorted(scored, key=lambda one: -one[0])[:TASKS]]


def _finished(draft: Draft, masked: set[str]) -> Draft:
    text = f"In `{draft.folder}/`: {draft.text}" if draft.folder else draft.text
    return replace(draft, key=short_id(draft.key), text=redact(inbound.clean(text), masked))
