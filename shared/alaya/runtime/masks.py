"""The masking that holds for a call, and applying it to what goes out."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sqlalchemy import bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection

from alaya import privacy
from alaya.privacy import PrivacyTerms
from alaya.redaction import Masking, redact
from alaya.runtime.tables import WORKSPACE_ITSELF, privacy_terms
from alaya.runtime.texts import Texts
from alaya.settings import Settings

Terms = defaultdict[str, PrivacyTerms]  # By person, and under WORKSPACE_ITSELF.
_TERMS = select(privacy_terms.c.person, privacy_terms.c.body).where(
    privacy_terms.c.workspace == bindparam("workspace")
)
# These name a person, a token or a place. A caller must be able to give them back as they are.
_NAMES = {
    *("actor", "agent", "agents", "approvers", "assignee", "author", "person", "session"),
    "workspace",
}
_NAME_ENDINGS = ("_id", "_ids", "_at", "_by", "_identity")
_MAY_QUOTE = (str, list, dict)
# By treatments, the texts that masking left as they were. Only their hashes, which are keyed
# afresh in each process, so that no words stay here.
_clean: dict[frozenset[tuple[str, str]], set[int]] = defaultdict(set)
_REMEMBERED = 50_000


async def terms_of(db: AsyncConnection, workspace: str) -> Terms:
    rows = await db.execute(_TERMS, {"workspace": workspace})
    return defaultdict(PrivacyTerms, {person: PrivacyTerms(**body) for person, body in rows})


async def masking(
    terms: Terms, person: str, workspace: str, settings: Settings, store: Texts
) -> Masking:
    chosen = privacy.treatments(settings.privacy, terms[WORKSPACE_ITSELF], terms[person])
    treated = {kind: how for kind, how in chosen.items() if how != "allow"}
    return Masking(treated, await store.key(workspace) if "token" in treated.values() else b"")


def outbound(value: Any, masking: Masking) -> Any:
    """A reply as JSON, masked again in place: what it quotes may be older than today's rules."""
    if len(clean := _clean[frozenset(masking.treatments.items())]) > _REMEMBERED:
        clean.clear()

    def mask(within: Any, places: Iterable[tuple[Any, Any]]) -> None:
        for place, item in places:
            if not isinstance(item, _MAY_QUOTE) or not item:
                continue
            if isinstance(place, str) and (place in _NAMES or place.endswith(_NAME_ENDINGS)):
                continue
            if not isinstance(item, str):
                mask(item, item.items() if isinstance(item, dict) else enumerate(item))
            elif hash(item) not in clean:
                within[place] = redact(item, None, masking)
                if within[place] == item:
                    clean.add(hash(item))

    mask(whole := [value], enumerate(whole))
    return whole[0]
