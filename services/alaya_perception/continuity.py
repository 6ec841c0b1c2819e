"""Serving `continuity.*`, and the rules that a hook offers to lock."""

from collections.abc import Sequence

from sqlalchemy import func, select

from alaya import ids
from alaya.errors import NotFound
from alaya.events.perception import Observed, Pruned
from alaya.operations import continuity as ops
from alaya.runtime.decision import Decision, Reading
from alaya.runtime.routes import Routes
from alaya.runtime.tables import among, mentions
from alaya_perception import drafts, sessions
from alaya_perception.rules import continuity as rules
from alaya_perception.rules.continuity import Turn
from alaya_perception.sessions import Session
from alaya_perception.tables import turns
from alaya_perception.turns import words_of

routes = Routes()

_PREVIEWED = 50  # Turns of gaps.
_CAUGHT_UP = 2000  # Turns in one call, so that its entry fits in one message.
_UNANSWERED = 5
_RULES = ("constraint", "preference", "procedure")


@routes.query(ops.LIST)
async def list_sessions(at: Reading, request: ops.ListSessions) -> ops.Sessions:
    mine = sessions.mine(at).limit(request.limit).subquery()
    any_turn = select(turns.c.text).where(turns.c.conversation == mine.c.id, sessions.IS_WORDED)
    query = select(mine, any_turn.limit(1).scalar_subquery().label("text"))
    rows = [row for row in await at.db.execute(query.order_by(mine.c.last_at.desc())) if row.text]
    said = await words_of(at, [row.text for row in rows])
    return ops.Sessions(
        sessions=[
            ops.Session(session=said[row.text]["session"], agent=row.agent, last_at=row.last_at)
            for row in rows
            if row.text in said
        ]
    )


@routes.query(ops.COVERAGE)
async def coverage(at: Reading, request: ops.ReadCoverage) -> ops.Coverage:
    session = await sessions.load(at, request.session)
    gaps = session.gaps
    uncovered = [turn for gap in gaps for turn in gap]
    said = await words_of(at, [turn.text for turn in uncovered[:_PREVIEWED]])

    def shown(turn: Turn) -> ops.GapTurn:
        preview = rules.brief(said[turn.text]["text"])
        return ops.GapTurn(turn_id=turn.id, number=turn.number, role=turn.role, preview=preview)

    return ops.Coverage(
        turns=len(session.turns),
        covered=len(session.turns) - len(uncovered),
        observations=session.observations,
        gaps=[
            ops.Gap(
                first=gap[0].number,
                last=gap[-1].number,
                turns=[shown(turn) for turn in gap if turn.text in said],
            )
            for gap in gaps
        ],
    )


@routes.command(ops.OBSERVE)
async def observe(at: Decision, request: ops.Observe) -> ops.Noted:
    session = await sessions.load(at, request.session)
    cited = set()
    for given in map(str.lower, request.turns):
        found = [turn for turn in session.turns if turn.id.startswith(given)]
        if len(found) != 1 or not ids.is_prefix(given):
            raise NotFound(
                f"{given if ids.is_prefix(given) else 'One of the ids'} does not name one turn of "
                "that session.",
                hint="Cite ids from `continuity.coverage`.",
            )
        cited.add(found[0])
    in_order = sorted(cited, key=lambda turn: turn.number)
    id = await _record(at, session, in_order, request.text.strip(), stated=True)
    return ops.Noted(observation_ids=[id], covered=len(cited))


@routes.command(ops.CATCH_UP)
async def catch_up(at: Decision, request: ops.CatchUp) -> ops.Noted:
    session, made, covered = await sessions.load(at, request.session), [], 0
    for exchange in (one for gap in session.gaps for one in rules.exchanges(gap)):
        if covered >= _CAUGHT_UP:
            break
        said = await words_of(at, [turn.text for turn in exchange])
        if pairs := [(turn, said[turn.text]["text"]) for turn in exchange if turn.text in said]:
            made.append(await _record(at, session, exchange, rules.observation(pairs)))
            covered += len(exchange)
    return ops.Noted(observation_ids=made, covered=covered)


async def _record(
    at: Decision, session: Session, cited: Sequence[Turn], text: str, *, stated: bool = False
) -> str:
    id, turn_ids = at.new_id("observation", cited[0].id), tuple(turn.id for turn in cited)
    # It repeats its turns, so it goes with anything that they go with.
    theirs = select(mentions.c.object_id).where(among(mentions.c.text_id, (t.text for t in cited)))
    about = [id, *sorted(set(await at.db.scalars(theirs)))]
    at.events.append(
        Observed(
            observation_id=id,
            text=at.write({"text": text, "evidence": turn_ids}, about).id,
            conversation=session.conversation,
            turns=turn_ids,
            stated=stated,
        )
    )
    return id


@routes.query(ops.SUMMARY)
async def summary(at: Reading, request: ops.Summarise) -> ops.Summary:
    session = await sessions.load(at, request.session)
    noted = [(one.observation_id, one.text) for one in session.observations]
    return ops.Summary(
        summary=rules.summary(noted, session.gaps, request.max_chars), complete=not session.gaps
    )


@routes.command(ops.PRUNE)
async def prune(at: Decision, request: ops.Prune) -> ops.PrunedReply:
    session = await sessions.load(at, request.session)
    if pruned := rules.to_prune(session.turns, session.covered):
        at.events.append(Pruned(turns=tuple(pruned)))
    return ops.PrunedReply(pruned=len(pruned))


@routes.query(ops.OFFERS)
async def offers(at: Reading, request: ops.ListOffers) -> ops.Offers:
    own = turns.c.conversation == await sessions.named(at, request.session)
    answered = select(func.max(turns.c.place)).where(own, turns.c.role == "assistant")
    since = func.coalesce(answered.correlate(None).scalar_subquery(), 0)
    latest = select(turns.c.text).where(own, turns.c.role == "user", turns.c.place > since)
    latest = latest.where(sessions.counts(at, turns.c.id, turns.c.agent))
    texts = await at.db.scalars(latest.order_by(turns.c.place.desc()).limit(_UNANSWERED))
    said = await words_of(at, texts.all()[::-1])
    found = (one for words in said.values() for one in drafts.candidates("user", words["text"]))
    stated = dict.fromkeys(one.text for one in found if one.dimension in _RULES)
    return ops.Offers(rules=[ops.Offer(text=text) for text in stated])
