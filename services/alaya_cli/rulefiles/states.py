"""Where each file stands with the store. Export and import both act on this one judgement."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from alaya import ids
from alaya.operations.rulefiles import Fate, Fates, Rule
from alaya.rulefiles import RULE_DIMENSIONS
from alaya_cli.rulefiles import format
from alaya_cli.rulefiles.folder import Folder
from alaya_cli.rulefiles.format import RuleFile

Ask = Literal["remember", "supersede", "lock", "unlock", "retract"]
State = Literal[
    "settled",  # The store has all that the file says, so export may rewrite or remove it.
    "rejected",  # So may it here.
    "unimported",
    "waiting",
    "stuck",  # It is damaged, or asks for what a file cannot.
]


@dataclass(frozen=True)
class Store:
    rules: dict[str, Rule]
    fates: Fates

    @cached_property
    def files(self) -> dict[str, RuleFile]:
        return {id: format.of(rule) for id, rule in self.rules.items()}

    @cached_property
    def by_statement(self) -> dict[tuple[str, ...], RuleFile]:
        return {file.statement: file for file in self.files.values()}

    def current(self, fate: Fate | None) -> RuleFile | None:
        return self.files.get(fate.current or "") if fate else None

    def source(self, file: RuleFile) -> Fate | None:
        """The rule that it was exported from, or that was made of another store's file."""
        return self.fates.ids.get(file.id) or self.fates.marks.get(file.exported_mark)

    def is_foreign(self, file: RuleFile) -> bool:
        return bool(file.id) and file.id not in self.fates.ids


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    state: State
    file: RuleFile | None = None
    rule: RuleFile | None = None  # The accepted rule that the file is about.
    ask: Ask | None = None
    about: str = ""  # The proposal's id; or when it is stuck, why.
    is_foreign: bool = False
    is_deleted: bool = False


def judge(folder: Folder, store: Store) -> list[Finding]:
    found = [Finding(name, "stuck", about=why) for name, why in folder.damaged.items()]
    uses = Counter(file.id for file in folder.files.values())
    for name, file in folder.files.items():
        one = Finding(name, "settled", file, is_foreign=store.is_foreign(file))
        if file.id and uses[file.id] > 1 and not file.is_untouched:
            why = "Another file has its `id`. In the copy, remove `id` and `checksum`."
            found.append(_stuck(replace(one, rule=store.files.get(file.id)), why))
        else:
            found.append(_judge(one, file, store))
    return sorted([*found, *_deletions(folder, store, found)], key=lambda one: one.name)


def _judge(one: Finding, file: RuleFile, store: Store) -> Finding:
    is_own = bool(file.id) and not one.is_foreign
    base = store.current(store.source(file))
    if is_own and (file.is_untouched or _says_the_same(file, base)):
        return replace(one, rule=base)
    proposed = store.fates.marks.get(file.mark)
    if proposed and proposed.verdict != "accepted":
        return replace(one, state=proposed.verdict, rule=base, about=proposed.object_id)
    if proposed:
        return _locking(replace(one, rule=store.current(proposed)), file, store, is_own=is_own)
    twin = store.by_statement.get(file.statement)
    if is_own and (file.mark == file.exported_mark or (base and _is_like(file, base))):
        return _unworded(replace(one, rule=base), file, store)
    if twin and not base:
        return _locking(replace(one, rule=twin), file, store, is_own=False)
    one = replace(one, rule=base)
    if base and (file.scope, file.domain) != (base.scope, base.domain):
        promote = f"alaya promote {ids.short(base.id)} --scope SCOPE"
        return _stuck(one, f"A file cannot change a rule's scope. Put it back; see `{promote}`.")
    if file.dimension not in RULE_DIMENSIONS and not file.locked:
        kinds = ", ".join(RULE_DIMENSIONS)
        return _stuck(one, f"Unless it is locked, a rule's `dimension` is one of {kinds}.")
    if base and _is_like(file, base):
        return _locking(one, file, store, is_own=False)
    return replace(one, state="unimported", ask="supersede" if base else "remember")


def _is_like(file: RuleFile, rule: RuleFile) -> bool:
    return (file.statement, file.dimension) == (rule.statement, rule.dimension)


def _says_the_same(file: RuleFile, rule: RuleFile | None) -> bool:
    return rule is not None and replace(file, id=rule.id).sealed().checksum == rule.checksum


def _unworded(one: Finding, file: RuleFile, store: Store) -> Finding:
    """An edit that leaves the statement as it was."""
    flipped = replace(file, locked=not file.locked)
    if flipped.is_untouched or _says_the_same(flipped, one.rule):
        return _locking(one, file, store, is_own=True)
    return _stuck(
        one,
        "Only its evidence, spacing, first capital or full stop changed, which makes no proposal. "
        "Reword the rule too, or delete the file and run `alaya rules export --restore`.",
    )


def _locking(one: Finding, file: RuleFile, store: Store, *, is_own: bool) -> Finding:
    """A file from elsewhere may ask for a lock. Its having none does not ask to unlock."""
    rule = one.rule
    if rule is None or file.locked == rule.locked or not (is_own or _is_like(file, rule)):
        return one
    if is_own and file.locked == file.was_locked:
        return one  # It is the store's lock that changed.
    if file.locked:
        return _asking(one, rule, "lock", store)
    return _asking(one, rule, "unlock", store) if is_own else one


def _asking(one: Finding, rule: RuleFile, ask: Ask, store: Store) -> Finding:
    for asked in store.rules[rule.id].asked:
        if asked.kind == ("retraction" if ask == "retract" else ask):
            state: State = "rejected" if asked.is_rejected else "waiting"
            return replace(one, state=state, ask=ask, about=asked.review_id)
    return replace(one, state="unimported", ask=ask)


def _stuck(one: Finding, why: str) -> Finding:
    return replace(one, state="stuck", about=why)


def held(found: list[Finding], store: Store) -> set[str]:
    """The rules that some file is about, going by its name if it cannot be read."""
    unread = {one.name.rpartition("-")[2][: ids.SHORT] for one in found if one.file is None}
    named = {id for id in store.files if ids.short(id) in unread}
    return named | {one.rule.id for one in found if one.rule}


def _deletions(folder: Folder, store: Store, found: list[Finding]) -> Iterator[Finding]:
    gone: dict[str, Finding] = {}
    present = held(found, store)
    for name, file in folder.deleted.items():
        source = store.source(file)
        # Never its successor: export itself deletes the file of a rule that was replaced.
        rule = store.files.get(source.object_id) if source else None
        if rule and rule.id not in present:
            one = Finding(name, "settled", file, rule, is_deleted=True)
            gone.setdefault(rule.id, _asking(one, rule, "retract", store))
    # Whoever removes the whole folder is done with the files, and not with the rules.
    if found or len(gone) == 1:
        yield from gone.values()
