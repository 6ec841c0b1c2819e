"""One rule as a Markdown file with front matter."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, get_args

import yaml

from alaya import ids
from alaya.likeness import fingerprint
from alaya.operations.rulefiles import Rule
from alaya.places import plain_path
from alaya.vocabulary import Dimension
from alaya_cli import slugs

_FIELDS = (
    *("id", "dimension", "scope", "path", "domain", "locked"),
    *("author", "approver", "origin", "evidence", "checksum"),
)
_CHOICES = {
    "dimension": get_args(Dimension),
    "scope": ("project", "global_domain", "global_core"),
    "locked": ("true", "false", "yes", "no"),
}
_DIGITS = {"id": ids.LENGTH, "checksum": 2 * ids.LENGTH}
_OPENING = re.compile(r"\s*---\n")
_CLOSING = re.compile(r"^---$", re.M)
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.M)
_STRAY_FIELD = re.compile(r"^\W*(?:id|checksum)\W+[0-9a-f]{32}", re.M | re.I)


class Damaged(ValueError):
    """Says what is wrong with a file and how to mend it."""


@dataclass(frozen=True, slots=True)
class RuleFile:
    text: str
    id: str = ""
    dimension: str = "constraint"
    scope: str = "project"
    path: str = ""
    domain: str = ""
    locked: bool = False
    author: str = ""
    approver: str = ""
    origin: str = ""
    evidence: tuple[str, ...] = ()
    checksum: str = ""

    @property
    def statement(self) -> tuple[str, ...]:
        """Equal for files that the store would take for one memory."""
        return fingerprint({"text": _composed(self.text)}) or "", self.scope, self.path, self.domain

    @property
    def mark(self) -> str:
        """Names what this file proposes. It is the same in every clone."""
        return ids.derive(self.id, self.dimension, *self.statement)

    @property
    def exported_mark(self) -> str:
        """What `mark` was before anybody edited the file."""
        return self.checksum[: ids.LENGTH]

    @property
    def was_locked(self) -> bool:
        return self.checksum.endswith("1")

    @property
    def is_untouched(self) -> bool:
        """Who wrote and approved a rule is the store's to say, so changing that is no edit."""
        return self.checksum == self.sealed().checksum

    def sealed(self) -> "RuleFile":
        rest = ids.derive(*map(_composed, (self.text, *self.evidence)))[1:]
        return replace(self, checksum=f"{self.mark}{rest}{self.locked:d}")


def of(rule: Rule) -> RuleFile:
    said = rule.model_dump(include={*_FIELDS} - {"evidence"})
    text = _tidy(rule.text).strip()
    return RuleFile(text, rule.object_id, evidence=_labels(rule.evidence), **said).sealed()


def name_of(file: RuleFile, digits: int = ids.SHORT) -> str:
    return f"{slugs.of(file.text) or 'rule'}-{file.id[:digits]}.md"


def write(file: RuleFile) -> str:
    fields = {name: value for name in _FIELDS if (value := getattr(file, name)) != ""}
    # Left to itself, PyYAML writes some unprintable characters in a way that it reads otherwise.
    is_printable = "".join((file.path, file.domain, file.author, file.approver)).isprintable()
    front = yaml.safe_dump(fields, sort_keys=False, allow_unicode=is_printable, width=10**6)
    return f"---\n{front}---\n\n{file.text}\n"


def read(whole: str) -> RuleFile:
    whole = _tidy(whole)
    try:
        file = _parse(whole)
    except Damaged:
        _check_merged(whole)
        raise
    if not file.is_untouched:  # A rule may well be about conflict markers.
        _check_merged(whole)
    return file


def _tidy(text: str) -> str:
    """Without what editors and git change unasked."""
    lines = re.split(r"\r*\n|\r", re.sub("[\ufeff\x1a]", "", text))
    return "\n".join(line.rstrip() for line in lines)


def _composed(text: str) -> str:
    """Some editors save an accent apart from its letter, which is no edit."""
    return unicodedata.normalize("NFC", text)


def _labels(given: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, (" ".join(_tidy(one).split()) for one in given)))


def _check_merged(whole: str) -> None:
    if marker := _CONFLICT.search(whole):
        line = whole.count("\n", 0, marker.start()) + 1
        raise Damaged(
            f"Line {line} is a merge's conflict marker. Keep one side, "
            "or delete the file and run `alaya rules export --restore`."
        )


def _parse(whole: str) -> RuleFile:
    fields, body = {}, whole
    if opening := _OPENING.match(whole):
        if not (closing := _CLOSING.search(whole, opening.end())):
            raise Damaged("Its front matter never ends. Put a line of `---` before the rule.")
        above = "\n" * opening[0].count("\n")  # So that errors give the file's own line numbers.
        fields = _fields(above + whole[opening.end() : closing.start()])
        body = whole[closing.end() :]
    if "id" not in fields and _STRAY_FIELD.search(body):
        raise Damaged(
            "It has an `id` or a `checksum` outside its front matter. "
            "Begin the file with `---`, the fields, and `---` again."
        )
    if not body.strip():
        raise Damaged("It has no rule in it. Write one, or delete the file.")
    if "domain" in fields:
        fields.setdefault("scope", "global_domain")
    return RuleFile(body.strip(), **fields)


def _fields(front: str) -> dict[str, Any]:
    """Only the syntax tree is read, so no tag builds an object and no alias is expanded."""
    try:
        tree = yaml.compose(front, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        raise Damaged(
            f"Its front matter is not YAML{f', at line {mark.line + 1}' if mark else ''}. "
            "Write each field as `name: value`, and put a value with a colon in quotes."
        ) from None
    if tree is not None and not isinstance(tree, yaml.MappingNode):
        raise Damaged("Its front matter has no fields. Write each as `name: value`.")
    fields: dict[str, Any] = {}
    for key, node in tree.value if tree else ():
        name = key.value.lower() if isinstance(key, yaml.ScalarNode) else "?"
        try:
            if name in fields:
                raise ValueError("it is given twice, so keep one")
            fields[name] = _value(name, node)
        except ValueError as error:
            raise Damaged(f"Line {key.start_mark.line + 1}, `{name[:40]}`: {error}.") from None
    return {name: value for name, value in fields.items() if value != ""}


def _value(name: str, node: Any) -> str | bool | tuple[str, ...]:
    if name not in _FIELDS:
        raise ValueError(f"a rule's fields are {', '.join(_FIELDS)}")
    many = name == "evidence" and isinstance(node, yaml.SequenceNode)
    nodes = node.value if many else [node]
    if not all(isinstance(one, yaml.ScalarNode) for one in nodes):
        raise ValueError("give plain text, in quotes if it has a colon or brackets")
    if name == "evidence":
        return _labels(one.value for one in nodes)
    value: str = node.value
    if name == "path":
        return plain_path(value)
    if name in ("author", "approver", "origin") or not value:
        return value
    value = value.strip().lower()
    if name in _CHOICES and value not in _CHOICES[name]:
        raise ValueError(f"give one of {', '.join(_CHOICES[name])}")
    if name in _DIGITS and not re.fullmatch(f"[0-9a-f]{{{_DIGITS[name]}}}", value):
        raise ValueError("it is not as export wrote it. Put it back, or for a new rule remove it")
    return value in ("true", "yes") if name == "locked" else value
