"""Making the proposal that a file asks for. Every call carries `propose`, so none takes effect."""

from typing import Any

from alaya.rulefiles import A_TURN, FROM_FILE
from alaya_cli.client import Client, Json
from alaya_cli.rulefiles.folder import FOLDER
from alaya_cli.rulefiles.format import RuleFile
from alaya_cli.rulefiles.states import Finding, Store


def propose(client: Client, one: Finding, store: Store) -> Json:
    def call(operation: str, **body: Any) -> Json:
        return client.call(operation, {**body, "propose": True})

    file, rule = one.file, one.rule
    assert file and one.ask
    if rule and one.ask == "retract":
        return call("retract", object_id=rule.id, reason=f"{FOLDER}/{one.name} was deleted.")
    if rule and one.ask in ("lock", "unlock"):
        return call(one.ask, object_id=rule.id)
    said = _said(one.name, file)
    if rule:
        return call("supersede", object_id=rule.id, **said)
    # `distinct`, or a file that only reads like a memory would leave no trace of being imported.
    place = {"scope": file.scope, "domain": file.domain or None}
    reply = call("remember", distinct=True, **said, **place)
    if reply["standing"] == "active" and reply["object_id"] not in store.rules:
        reply = call("supersede", object_id=reply["object_id"], **said)  # It was no rule before.
    if file.locked and reply["standing"] == "draft" and not reply["duplicate_of"]:
        # Its own item, so that a reviewer can accept the words and refuse the lock.
        reply["lock_review_id"] = call("lock", object_id=reply["object_id"])["review_id"]
    return reply


def _said(name: str, file: RuleFile) -> Json:
    cited = (one for one in file.evidence if one != A_TURN and not one.startswith(FROM_FILE))
    return {
        "text": file.text,
        "dimension": file.dimension,
        "path": file.path,
        "origin": "document",
        "evidence": [f"{FROM_FILE}{file.mark} {name}", *cited],
    }
