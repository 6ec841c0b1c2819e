"""The operation table. MCP, HTTP and the command line are each one loop over it."""

from typing import Any

from alaya.errors import NotFound
from alaya.operations import (
    admin,
    audit,
    backlog,
    browsing,
    chat,
    code,
    compute,
    context,
    continuity,
    copies,
    erasure,
    exporting,
    garden,
    graph,
    health,
    history,
    identity,
    mapping,
    memories,
    oauth,
    objects,
    perception,
    policy,
    privacy,
    proposals,
    reasoning,
    recall,
    repair,
    resolutions,
    review,
    rulefiles,
    scopes,
    trust,
    undo,
)
from alaya.operations.shapes import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = (
    recall.RECALL,
    memories.REMEMBER,
    objects.SHOW,
    context.CONTEXT,
    trust.FEEDBACK,
    memories.LOCK,
    memories.UNLOCK,
    memories.SUPERSEDE,
    memories.RETRACT,
    erasure.FORGET,
    review.PENDING,
    review.ACCEPT,
    review.REJECT,
    recall.REPORT_USAGE,
    resolutions.RESOLVE,
    objects.OPEN_POINTER,
    objects.EXPLORE_GRAPH,
    recall.APPLY_OVERRIDE,
    perception.EMIT_SIGNAL,
    proposals.PROPOSE_UPDATE,
    proposals.LIST_PROPOSALS,
    proposals.REVIEW_PROPOSAL,
    proposals.PROPOSE_EDGE,
    proposals.LIST_EDGES,
    proposals.REVIEW_EDGES,
    perception.LIST_TASKS,
    perception.CLAIM_TASK,
    perception.COMPLETE_TASK,
    perception.IMPORT,
    perception.DOCUMENT,
    undo.UNDO,
    perception.PREVIEW,
    perception.CAPTURE,
    context.BRIEFING,
    context.DUPLICATES,
    context.EDITING,
    context.LOCKS,
    continuity.OFFERS,
    continuity.LIST,
    continuity.COVERAGE,
    continuity.OBSERVE,
    continuity.CATCH_UP,
    continuity.SUMMARY,
    continuity.PRUNE,
    trust.TRUST,
    trust.MISSES,
    memories.CONTRADICT,
    memories.MERGE,
    memories.PROMOTE,
    memories.CONNECT,
    review.SHOW_ITEM,
    review.DECIDE,
    review.SETTLE,
    review.ASSIGN,
    review.DEFER,
    review.UNDO,
    policy.SET_POLICY,
    policy.SHOW_POLICY,
    policy.ALLOW,
    policy.DISALLOW,
    policy.LIST_AGENTS,
    policy.SET_TRUST,
    privacy.SHOW,
    privacy.SET,
    privacy.SCAN,
    erasure.PREVIEW,
    erasure.LIST,
    erasure.RECEIPT,
    *browsing.OPERATIONS,
    *history.OPERATIONS,
    *repair.OPERATIONS,
    *garden.OPERATIONS,
    *health.OPERATIONS,
    *code.OPERATIONS,
    *graph.OPERATIONS,
    *mapping.OPERATIONS,
    *reasoning.OPERATIONS,
    *chat.OPERATIONS,
    *compute.OPERATIONS,
    *scopes.OPERATIONS,
    *rulefiles.OPERATIONS,
    *exporting.OPERATIONS,
    *identity.OPERATIONS,
    *oauth.OPERATIONS,
    *audit.OPERATIONS,
    *copies.OPERATIONS,
    admin.STATUS,
    admin.REBUILD,
)

# What the gateway asks for in its own name. No surface offers these.
INTERNAL: dict[str, Operation[Any, Any]] = {one.name: one for one in (oauth.STEP, backlog.BACKLOG)}

# Those whose replies may quote what is stored. A decision's reply is logged, so it quotes nothing.
# Who may call is no memory, and a signature is checked on words exactly as they are stored.
_UNQUOTING = {one.name for one in (*identity.OPERATIONS, *oauth.OPERATIONS, admin.STATUS)}
_UNQUOTING |= {one.name for one in audit.OPERATIONS}  # The log holds no words.
_UNQUOTING |= {one.name for one in copies.OPERATIONS}  # A copy must match its digests.
QUOTING = {one.name for one in OPERATIONS if one.effect == "reads"} - _UNQUOTING
QUOTING.add(perception.CLAIM_TASK.name)

_BY_NAME = {
    name: operation
    for form in ("verb", "tool_name", "name")  # Two may share a verb, and then the name decides.
    for operation in OPERATIONS
    if (name := getattr(operation, form))
}


def find(name: str) -> Operation[Any, Any]:
    """An operation by its name, with dots or with underscores."""
    if name in _BY_NAME:
        return _BY_NAME[name]
    if name == "load_tools":
        raise NotFound(
            "load_tools exists only inside an MCP session.",
            hint="Here, any tool can be called by its name without being loaded.",
            code="UNKNOWN_TOOL",
        )
    from difflib import get_close_matches

    close = get_close_matches(name[:64], _BY_NAME, n=1)
    raise NotFound(
        f"There is no operation called {name[:64]!r}.",
        hint=f"Did you mean `{close[0]}`?" if close else "`alaya tools list` shows them.",
        code="UNKNOWN_TOOL",
    )
