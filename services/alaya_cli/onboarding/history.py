"""What recent commits show: how their messages are written, and what had to be taken back."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from alaya import inbound
from alaya_cli import git, tree
from alaya_cli.onboarding import sentences
from alaya_cli.onboarding.drafts import Draft
from alaya_cli.readers.records import Record, masking, time_of

_RECENT = 300
_LONGEST = 4000
_ENOUGH = 10  # Fewer commits than these show no habit.
_MOSTLY = 0.8
_REVERTS = 3
_HABITS = {
    "conventional commits": (
        r"(feat|fix|docs|chore|refactor|test|ci|build|perf|style|revert)(\([^)\n]*\))?!?: ",
        "Commit subjects follow Conventional Commits: `type(scope): summary`.",
    ),
    "ticket": (
        r"\[?[A-Z][A-Z0-9]+-\d+\b",
        "A commit's subject begins with the key of its ticket.",
    ),
    "area": (
        r"[\w./, ()-]{2,40}: \S",
        "A commit's subject begins with the area that it changes: `area: summary`.",
    ),
}
_TRAILER = re.compile(r"(?mi)^([\w-]+-by|change-id|cc): .*\n?")
_REVERT = re.compile(r'Revert "(?!Revert)(.+)"')
_REASON = re.compile(r"(?i)\b(because|br(eaks?|oke)|caus(es|ed|ing)|regress\w+|fail\w*|crash\w*)\b")


class Commit(NamedTuple):
    hash: str
    time: str
    author: str
    message: str


def commits(root: Path, under: str) -> list[Commit]:
    """The newest first, less merges and what bots wrote."""
    quiet = ("--no-show-signature", "--no-ext-diff", "--no-notes", "--no-color", "--no-patch")
    shown = ("-z", "--encoding=UTF-8", "--format=%H%n%at%n%an%n%B", "--no-merges", f"-{_RECENT}")
    asked = ("--no-pager", "log", *quiet, *shown, "--", *filter(None, [under]))
    log = git.output(root, *asked) if tree.is_repository(root) else None
    entries = (one.split("\n", 3) for one in (log or b"").decode(errors="replace").split("\0"))
    found = [Commit(*one) for one in entries if len(one) == 4]
    return [one for one in found if not re.search(r"(?i)\bbot\b|dependabot", one.author)]


def evidence(found: list[Commit]) -> Iterator[Record]:
    for commit in reversed(found):
        text, masked = masking(inbound.clean(_TRAILER.sub("", commit.message)).strip())
        if sentences.length(text) >= 3:
            turn = {"id": commit.hash, "session": "git log", "speaker": "git", "role": "document"}
            turn |= {"time": time_of(commit.time) or "", "text": text[:_LONGEST]}
            yield Record(0, turn, masked=masked)


def read(found: list[Commit]) -> Iterator[Draft]:
    """A habit is worded without figures, so that the next commit does not change it."""
    for name, (pattern, text) in _HABITS.items():
        if cited := _habit(found, pattern):
            yield Draft("git#subjects", text, "preference", cited, 5.5, topic=name)
            break
    if cited := _habit(found, r"(?s).*\nSigned-off-by: "):
        text = "Commits carry a `Signed-off-by` line, which `git commit -s` adds."
        yield Draft("git#sign-off", text, "preference", cited, 5.5, topic="signed-off-by")
    yield from list(filter(None, map(_reverted, found)))[:_REVERTS]


def _habit(found: list[Commit], pattern: str) -> tuple[str, ...]:
    keeping = [one.hash for one in found if re.match(pattern, one.message)]
    return tuple(keeping[:3]) if len(keeping) >= max(_ENOUGH, _MOSTLY * len(found)) else ()


def _reverted(commit: Commit) -> Draft | None:
    """Only one that says why is a lesson."""
    subject, _, body = commit.message[:_LONGEST].partition("\n")
    if not (tried := _REVERT.match(subject)):
        return None
    body = re.sub(r"This reverts\s+commit\s+\w+\.?", "", _TRAILER.sub("", body))
    said = (one for part in body.split("\n\n") for _, one in sentences.split(part))
    why = next((one for one in said if _REASON.search(one) and len(one) <= 250), "")
    if sentences.length(why) < 4 or not sentences.is_clean(why):
        return None
    text = f"The change “{tried[1]}” was reverted: {sentences.closed(why)}"
    return Draft(f"git#{commit.hash}", text, "hazard", (commit.hash,), 5)
