"""What an export writes and removes."""

from dataclasses import dataclass, field

from alaya import ids
from alaya_cli.rulefiles import format, states
from alaya_cli.rulefiles.format import RuleFile
from alaya_cli.rulefiles.states import Finding, Store


@dataclass(frozen=True)
class Plan:
    changes: dict[str, RuleFile | None] = field(default_factory=dict)  # None removes the file.
    kept: list[Finding] = field(default_factory=list)


def plan(found: list[Finding], store: Store, *, restore: bool = False) -> Plan:
    done, shown = Plan(), states.held([one for one in found if not one.file], store)
    for one in found:
        is_decided = one.state in ("settled", "rejected")
        if one.is_deleted and (is_decided or restore):
            continue
        if one.is_foreign or not is_decided:
            done.kept.append(one)
            if one.rule and _stands_for(one, one.rule):
                shown.add(one.rule.id)
        elif one.rule and one.file and one.file.id == one.rule.id:
            shown.add(one.rule.id)
            if one.file != one.rule:  # Not the bytes, which git may give other line ends.
                done.changes[one.name] = one.rule
        else:
            done.changes[one.name] = None
    taken = {one.name.lower() for one in found if not one.is_deleted}
    for rule in (rule for id, rule in store.files.items() if id not in shown):
        names = (format.name_of(rule, digits) for digits in range(ids.SHORT, ids.LENGTH + 1))
        name = next(name for name in names if name not in taken)
        taken.add(name)
        done.changes[name] = rule
    return done


def _stands_for(one: Finding, rule: RuleFile) -> bool:
    """Whether the rule needs no other file than this one, which is kept."""
    if one.is_deleted or one.file is None or one.file.id == rule.id:
        return True
    if one.is_foreign and one.state == "settled":
        return one.file.statement == rule.statement and one.file.locked >= rule.locked
    return one.is_foreign and one.state != "rejected"
