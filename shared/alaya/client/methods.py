"""The everyday operations. Made from the operation table by `make generate`."""
# ruff: noqa: E501, F401, RUF100
# fmt: off

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from alaya.client import shapes

SLOW = {
    "forget": 605.0,
    "privacy.scan": 605.0,
    "erasure.preview": 605.0,
    "quarantine": 305.0,
    "quarantine.lift": 305.0,
    "revert": 305.0,
    "revert.preview": 305.0,
    "garden.expire": 605.0,
    "chat": 75.0,
    "export.notes": 65.0,
    "audit.verify": 3605.0,
    "audit.export": 3605.0,
    "backup.texts": 125.0,
    "transfer.check": 125.0,
    "transfer.begin": 125.0,
    "transfer.texts": 125.0,
    "transfer.entries": 125.0,
}


class Methods(ABC):
    @abstractmethod
    def _send(self, operation: str, key: str | None, /, **fields: Any) -> Any: ...

    def recall(
        self,
        query: str,
        *,
        path: str | None = None,
        walk: Literal["exact", "ancestors", "descendants", "any"] | None = None,
        domains: Sequence[str] | None = None,
        from_workspaces: Sequence[str] | None = None,
        scope_class: Literal["personal", "project", "global_domain", "global_core"] | None = None,
        dimension: Literal["preference", "constraint", "decision", "procedure", "fact", "hazard", "glossary", "episode", "goal"] | None = None,
        domain_tags: Sequence[str] | None = None,
        max_results: int | None = None,
        max_tokens: int | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        as_of: datetime | str | None = None,
        valid_at: datetime | str | None = None,
        time_field: Literal["created_at", "last_used_at"] | None = None,
        host_context: shapes.HostContext | None = None,
        recent_turn: str | None = None,
        active_constraints_cap: int | None = None,
        source_observed_at: datetime | str | None = None,
        graph_weight: float | None = None,
        without: Sequence[Literal["words", "identifiers", "context", "speaker", "dates", "form", "meaning", "graph", "paths", "goal", "standing", "use", "activation", "confidence", "conflict", "currency", "variety"]] | None = None,
        explain: bool | None = None,
        why_not: str | None = None,
    ) -> shapes.Recalled:
        """`soul.recall`: Search memory before a task, or to learn what was decided, preferred or
        tried. Binding rules come as active_constraints."""
        reply: shapes.Recalled = self._send(
            "soul.recall", None, query=query, path=path, walk=walk, domains=domains,
            from_workspaces=from_workspaces, scope_class=scope_class, dimension=dimension,
            domain_tags=domain_tags, max_results=max_results, max_tokens=max_tokens, since=since,
            until=until, as_of=as_of, valid_at=valid_at, time_field=time_field,
            host_context=host_context, recent_turn=recent_turn,
            active_constraints_cap=active_constraints_cap, source_observed_at=source_observed_at,
            graph_weight=graph_weight, without=without, explain=explain, why_not=why_not
        )
        return reply

    def context(
        self,
        prompt: str,
        *,
        session: str | None = None,
        path: str | None = None,
        walk: Literal["exact", "ancestors", "descendants", "any"] | None = None,
        max_memories: int | None = None,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        locks_once: bool | None = None,
        afresh: bool | None = None,
        why_not: str | None = None,
    ) -> shapes.Injected:
        """`context`: Get the locks and the few memories that bear on a prompt, as text. Hooks call
        it; to search, use soul_recall."""
        reply: shapes.Injected = self._send(
            "context", None, prompt=prompt, session=session, path=path, walk=walk,
            max_memories=max_memories, max_chars=max_chars, max_tokens=max_tokens,
            locks_once=locks_once, afresh=afresh, why_not=why_not
        )
        return reply

    def report_usage(
        self,
        delivery_id: str,
        usage_state: Literal["used", "skipped", "not_applicable"],
        *,
        used_object_ids: Sequence[str] | None = None,
        delivered_objects: Sequence[shapes.DeliveredObject] | None = None,
        per_anchor_usage: Sequence[shapes.AnchorUsage] | None = None,
        turn_index: int | None = None,
        turn_digest: shapes.TurnDigest | None = None,
        reason: str | None = None,
        source_observed_at: datetime | str | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.Recorded:
        """`soul.report_context_usage`: Say which results of a soul_recall you used, once the task
        is done. They then rank higher."""
        reply: shapes.Recorded = self._send(
            "soul.report_context_usage", idempotency_key, delivery_id=delivery_id,
            usage_state=usage_state, used_object_ids=used_object_ids,
            delivered_objects=delivered_objects, per_anchor_usage=per_anchor_usage,
            turn_index=turn_index, turn_digest=turn_digest, reason=reason,
            source_observed_at=source_observed_at
        )
        return reply

    def feedback(
        self,
        object_id: str,
        verdict: Literal["used", "harmful"],
        *,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.FeedbackNoted:
        """`feedback`: Say that a memory helped or did harm, such as one that a hook injected."""
        reply: shapes.FeedbackNoted = self._send(
            "feedback", idempotency_key, object_id=object_id, verdict=verdict, reason=reason
        )
        return reply

    def remember(
        self,
        text: str | None = None,
        *,
        subject: str | None = None,
        predicate: str | None = None,
        object: str | None = None,
        participants: Mapping[str, str] | None = None,
        new_predicate: bool | None = None,
        dimension: Literal["preference", "constraint", "decision", "procedure", "fact", "hazard", "glossary", "episode", "goal"] | None = None,
        scope: Literal["personal", "project", "global_domain", "global_core"] | None = None,
        sensitivity: Literal["public", "private", "sensitive"] | None = None,
        path: str | None = None,
        domain: str | None = None,
        evidence: Sequence[str] | None = None,
        origin: Literal["stated", "agent_inferred", "document", "speculative"] | None = None,
        propose: bool | None = None,
        valid_from: datetime | str | None = None,
        valid_until: datetime | str | None = None,
        distinct: bool | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.Remembered:
        """`remember`: Keep one lasting statement for later sessions. Give text, or a predicate with
        a subject and object or with participants by role. To replace one, use supersede. An agent's
        waits as a draft."""
        reply: shapes.Remembered = self._send(
            "remember", idempotency_key, text=text, subject=subject, predicate=predicate,
            object=object, participants=participants, new_predicate=new_predicate,
            dimension=dimension, scope=scope, sensitivity=sensitivity, path=path, domain=domain,
            evidence=evidence, origin=origin, propose=propose, valid_from=valid_from,
            valid_until=valid_until, distinct=distinct
        )
        return reply

    def lock(
        self,
        text: str | None = None,
        *,
        object_id: str | None = None,
        scope: Literal["personal", "project", "global_domain", "global_core"] | None = None,
        path: str | None = None,
        domain: str | None = None,
        dimension: Literal["preference", "constraint", "decision", "procedure", "fact", "hazard", "glossary", "episode", "goal"] | None = None,
        evidence: Sequence[str] | None = None,
        origin: Literal["stated", "agent_inferred", "document", "speculative"] | None = None,
        propose: bool | None = None,
        valid_from: datetime | str | None = None,
        valid_until: datetime | str | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.Remembered:
        """`lock`: Make a statement a binding rule, sent with every recall. Only for what the user
        says must always hold; otherwise use remember. An agent's waits for review."""
        reply: shapes.Remembered = self._send(
            "lock", idempotency_key, text=text, object_id=object_id, scope=scope, path=path,
            domain=domain, dimension=dimension, evidence=evidence, origin=origin, propose=propose,
            valid_from=valid_from, valid_until=valid_until
        )
        return reply

    def unlock(
        self,
        text: str | None = None,
        *,
        object_id: str | None = None,
        propose: bool | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.Remembered:
        """`unlock`: Turn a binding rule back into an ordinary memory. An agent's unlock waits for
        review."""
        reply: shapes.Remembered = self._send(
            "unlock", idempotency_key, text=text, object_id=object_id, propose=propose
        )
        return reply

    def supersede(
        self,
        object_id: str,
        text: str,
        *,
        dimension: Literal["preference", "constraint", "decision", "procedure", "fact", "hazard", "glossary", "episode", "goal"] | None = None,
        path: str | None = None,
        evidence: Sequence[str] | None = None,
        origin: Literal["stated", "agent_inferred", "document", "speculative"] | None = None,
        propose: bool | None = None,
        valid_from: datetime | str | None = None,
        valid_until: datetime | str | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.Remembered:
        """`supersede`: Replace an outdated memory with a newer statement. If nothing replaces it,
        use retract. An agent's waits as a draft."""
        reply: shapes.Remembered = self._send(
            "supersede", idempotency_key, object_id=object_id, text=text, dimension=dimension,
            path=path, evidence=evidence, origin=origin, propose=propose, valid_from=valid_from,
            valid_until=valid_until
        )
        return reply

    def retract(
        self,
        object_id: str,
        *,
        reason: str | None = None,
        propose: bool | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.Changed:
        """`retract`: Take back a memory that was wrong; its history stays. An agent's waits for
        review."""
        reply: shapes.Changed = self._send(
            "retract", idempotency_key, object_id=object_id, reason=reason, propose=propose
        )
        return reply

    def forget(
        self,
        object_id: str | None = None,
        *,
        phrase: str | None = None,
        session: str | None = None,
        person: str | None = None,
        everything: bool | None = None,
        everyone: bool | None = None,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.Forgot:
        """`forget`: Destroy the words of a memory or a turn, for good. Only for a secret, or when
        the user asks; otherwise use retract. Keep its words out of the reason. An agent's waits for
        review."""
        reply: shapes.Forgot = self._send(
            "forget", idempotency_key, object_id=object_id, phrase=phrase, session=session,
            person=person, everything=everything, everyone=everyone, reason=reason
        )
        return reply

    def show(
        self,
        object_id: str,
    ) -> shapes.Shown:
        """`show`: Read one memory or turn in full, with its standing, author, evidence and
        disputes."""
        reply: shapes.Shown = self._send(
            "show", None, object_id=object_id
        )
        return reply

    def why(
        self,
        object_id: str,
        *,
        limit: int | None = None,
    ) -> shapes.Story:
        """`why`: Tell a memory's whole story: who said it, who accepted it, its disputes, and who
        used it."""
        reply: shapes.Story = self._send(
            "why", None, object_id=object_id, limit=limit
        )
        return reply

    def pending(
        self,
        *,
        limit: int | None = None,
        offset: int | None = None,
        kind: Literal["draft", "lock", "unlock", "retraction", "erasure", "update", "edge", "stale", "evidence_refresh", "dispute", "merge", "promotion", "revert"] | None = None,
        author: str | Literal["(alaya)"] | None = None,
        about: str | None = None,
        mine: bool | None = None,
        deferred: bool | None = None,
        turns: bool | None = None,
    ) -> shapes.Queue:
        """`review.pending`: List what waits for a decision, most important first, to show the
        user."""
        reply: shapes.Queue = self._send(
            "review.pending", None, limit=limit, offset=offset, kind=kind, author=author,
            about=about, mine=mine, deferred=deferred, turns=turns
        )
        return reply

    def accept(
        self,
        id: str,
        *,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.Decided:
        """`review.accept`: Accept a draft or a proposed change. Of a dispute, it keeps the later
        memory."""
        reply: shapes.Decided = self._send(
            "review.accept", idempotency_key, id=id, reason=reason
        )
        return reply

    def reject(
        self,
        id: str,
        *,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.Decided:
        """`review.reject`: Reject a draft or a proposed change. Of a dispute, it lets both memories
        stand."""
        reply: shapes.Decided = self._send(
            "review.reject", idempotency_key, id=id, reason=reason
        )
        return reply

    def import_turns(
        self,
        turns: Sequence[shapes.ImportTurn] | None = None,
        *,
        memories: Sequence[shapes.Note] | None = None,
        extract: bool | None = None,
        classify: Sequence[str] | None = None,
        dry_run: bool | None = None,
        import_id: str | None = None,
        more: bool | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.Imported:
        """`import`: Store turns as evidence, and another tool's memories as drafts. What is already
        stored is skipped."""
        reply: shapes.Imported = self._send(
            "import", idempotency_key, turns=turns, memories=memories, extract=extract,
            classify=classify, dry_run=dry_run, import_id=import_id, more=more
        )
        return reply

    def import_document(
        self,
        name: str,
        text: str | None = None,
        *,
        base64: str | None = None,
        classify: bool | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.DocumentImported:
        """`import.document`: Store one Markdown or text document as evidence, cut as `alaya import`
        cuts it. What is already stored is skipped."""
        reply: shapes.DocumentImported = self._send(
            "import.document", idempotency_key, name=name, text=text, base64=base64,
            classify=classify
        )
        return reply

    def whoami(
        self,
    ) -> shapes.Identity:
        """`whoami`: Say whom your token acts for, and what limits it."""
        reply: shapes.Identity = self._send(
            "whoami", None
        )
        return reply
