"""What a file is, by its name and place."""

import re
from typing import Literal, NamedTuple

from alaya_cli.readers.document import ENDINGS

# In the order of their worth as evidence.
Kind = Literal["rules", "guide", "decision", "readme", "manifest", "workflow", "doc", "changelog"]

_PROSE = r"(\.(md|markdown|mdx|rst|txt|adoc))?"
_RULES = re.compile(
    r"((?P<folder>.*?)/)??("
    r"(\.(claude|gemini|codex|github)/)?(AGENTS?|CLAUDE|GEMINI|QWEN|WARP|CRUSH)\.md"
    r"|\.(cursor|windsurf|cline|roo)?rules|\.goosehints|\.junie/guidelines\.md"
    r"|\.(cursor|windsurf|claude|roo|continue|amazonq|augment|trae|kilocode)/rules/.*\.(mdc?|txt)"
    r"|\.(clinerules|kiro/steering)/.*\.(md|txt)"
    r"|\.github/(copilot-instructions|instructions/.*\.instructions)\.md)"
)
_HOME = r"((?P<folder>.*?)/)??((\.github|\.gitlab|docs?|documentation)/(.*/)?)?"
_GUIDE = re.compile(
    rf"{_HOME}(contribut(ing|e|ions?)([_-]guide(lines)?)?|hacking|develop(ment|ing|ers?)?"
    r"|dev(eloper|elopment)?[_-]?guide|releasing|release[_-](process|checklist|guide|procedure)"
    r"|(how[_-]to|making[_-]a)[_-]release|maintaining|(code|coding)[_-]?(style|standards"
    r"|guidelines)"
    r"|style[_-]?guide|(contribut(ing|e)|develop(ment|ers?)?|dev)/(index|readme|getting[_-]started"
    r"|set[_-]?up|test(s|ing)|build(ing)?|conventions|style|guidelines|releases?|pull[_-]requests)"
    rf"){_PROSE}",
    re.I,
)
# Among the docs, a page of one of these names is for the project's users.
_TOP_GUIDE = re.compile(
    r"(\.github/)?(release|testing|build(ing)?|style|conventions)\.(md|rst|adoc)|RELEASE", re.I
)
_DECISION = re.compile(
    r"(.*/)?((adrs?|(architectur(e|al)[_-]|design[_-])?decisions?([_-](records|log))?)/(.*/)?[^/]+"
    r"|adr[_-]?\d[^/]*|decisions)\.(md|markdown|mdx|rst|adoc)",
    re.I,
)
_README = re.compile(rf"(\.github/)?readme{_PROSE}", re.I)
_WORKFLOW = re.compile(
    r"\.(github|forgejo|gitea)/workflows/[^/]+\.ya?ml|\.circleci/config\.yml"
    r"|(\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines|\.woodpecker|\.drone)\.ya?ml"
)
_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.(cfg|py)|tox\.ini|noxfile\.py|(package|composer)\.json"
    r"|Cargo\.toml(\.orig)?"
    r"|go\.mod|pom\.xml|build\.gradle(\.kts)?|Gemfile|[\w-]+\.gemspec|Rakefile|mix\.exs"
    r"|(GNUm|M|m)akefile|\.?[jJ]ustfile|Taskfile\.ya?ml|\.(python|node|ruby|java)-version|\.nvmrc"
    r"|\.tool-versions|rust-toolchain(\.toml)?|\.pre-commit-config\.yaml|\.editorconfig"
    r"|\.?(ruff|rustfmt)\.toml|\.clang-format|\.golangci\.ya?ml|\.rubocop\.yml|global\.json"
    r"|\.gitattributes"
)
_PACKAGE = re.compile(r"(package|composer)\.json|(pyproject|Cargo)\.toml|go\.mod|pom\.xml|Gemfile")
_CHANGELOG = re.compile(
    r"(^|/)\.?(change(s|log|set)|history|news|release[_-]?notes|releases|relnotes|whats[_-]?new)"
    r"([._/-]|$)",
    re.I,
)
_UNWANTED = re.compile(
    r"(^|/)((un)?licen[cs]es?|copying|copyright|notice|patents|authors|contributors|thanks"
    r"|code[_-]of[_-]conduct|(issue|pull_request)_template|requirements|constraints|CMakeLists"
    r"|robots|llms(-full)?)([._/-]|$)",
    re.I,
)
# What these folders hold is about some other project, or repeats the docs of this one.
_ASIDE = re.compile(
    r"(^|/)(_*(examples?|samples?|demos?|templates?|tests?|e2e|bench(marks?|es)?|fuzz(ing)?|deps"
    r"|extern(al)?|contrib|debian|archived?|i18n|locales?|translations?|versioned_docs|skills"
    r"|static|assets)_*"
    r"|v\d[\d.x]*|(zh|ja|ko|ru|es|fr|de|pt|it|tr|uk|fa|vi)([_-]\w{2,4})?|[^/]*\{\{[^/]*)/",
    re.I,
)
_NO_PART = re.compile(r"docs?|documentation|website|site|www|scripts?|tools?|m4|man|ci|\..*", re.I)


class Place(NamedTuple):
    kind: Kind
    folder: str = ""


def place_of(path: str) -> Place | None:
    """None for code, and for whatever else onboarding has no use for."""
    folder, _, name = path.rpartition("/")
    is_aside = bool(_ASIDE.search(path))
    if found := _RULES.fullmatch(path):
        folder = found["folder"] or ""
        is_own = not is_aside or folder in ("", "test", "tests", "e2e")
        return Place("rules", folder) if is_own else Place("doc")
    if path.lower() in ("agents.md", "claude.md"):
        return Place("rules")
    if _WORKFLOW.fullmatch(path):
        return Place("workflow")
    if _MANIFEST.fullmatch(name):
        is_part = "/" not in folder and not is_aside and not _NO_PART.fullmatch(folder)
        is_read = not folder or (is_part and _PACKAGE.fullmatch(name))
        return Place("manifest", folder) if is_read else None
    if _UNWANTED.search(path):
        return None
    if not is_aside and _DECISION.fullmatch(path):
        return Place("decision")
    if _CHANGELOG.search(path):
        return Place("changelog") if name.lower().endswith(ENDINGS) else None
    if _README.fullmatch(path):
        return Place("readme")
    if _TOP_GUIDE.fullmatch(path):
        return Place("guide")
    if not is_aside and ("." in name or name.isupper()) and (found := _GUIDE.fullmatch(path)):
        return Place("guide", found["folder"] or "")
    is_data = name.endswith(".txt") and not re.match(r"docs?/", path) and bool(folder)
    return Place("doc") if name.lower().endswith(ENDINGS) and not is_data else None


def is_aside(path: str) -> bool:
    return bool(_ASIDE.search(path))
