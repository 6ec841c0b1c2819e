"""A team's year with the garden and without, on a clock that the benchmark sets."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from statistics import fmean

from alaya.settings import Settings
from alaya_cli import terminal
from alaya_cli.bench import harness, story
from alaya_cli.bench.datasets import DataSet
from alaya_cli.bench.harness import Alaya
from alaya_cli.bench.story import Story
from alaya_cli.bench.team import Team, Way
from alaya_cli.client import Client, Json

WAYS = (
    Way("Off, no receipts", receipts=False, garden=False),
    Way("Off", garden=False),
    Way("On"),
    Way("On, reviewed weekly", tends=True),
)
_MONTH, _PROBED = 28, 91  # Days from one count to the next, and between askings of every question.


def measure(settings: Settings, data: DataSet, seed: int, days: int = story.DAYS) -> list[Json]:
    with harness.running(settings, on_a_clock=True) as alaya:
        rows = live(alaya, story.of(data.haystacks[0], seed, days), seed, days)
    return [{"data": data.name, "seed": seed, **row} for row in rows]


def live(alaya: Alaya, year: Story, seed: int, days: int, ways: Sequence[Way] = WAYS) -> list[Json]:
    """The teams go through each part of a day side by side, since there is one clock."""
    owner, start = alaya.client("any"), datetime.now(UTC) - timedelta(days=days)
    roles = {"reviewer": story.PEOPLE[1:], "agent": (*story.AGENTS, story.UNRELIABLE)}
    tokens = {story.PEOPLE[0]: owner.token}
    for role, name in ((role, name) for role, names in roles.items() for name in names):
        whose = {"name": name, "role": role, "person": name if role == "reviewer" else None}
        tokens[name] = owner.call("token.create", whose)["token"]
    alaya.set_clock(start)
    teams = [
        Team(way, {name: Client(owner.url, one, way.name) for name, one in tokens.items()}, seed)
        for way in ways
    ]
    with ThreadPoolExecutor(len(teams)) as pool, terminal.progress("The year") as progress:

        def together(day: int, hour: int, step: Callable[[Team], object]) -> None:
            alaya.set_clock(start + timedelta(days=day, hours=hour))
            list(pool.map(step, teams))

        def pass_day(day: int) -> None:
            if story.is_working(day):
                together(day, 0, lambda team: team.say(year.sayings[day]))
                while not owner.call("status")["caught_up"]:  # What was said is embedded.
                    time.sleep(0.02)
                together(day, 2, lambda team: team.work(year.tasks[day]))
                together(day, 6, Team.tend)
            if day % 7 == 4:
                together(day, 7, Team.review)
            if (day + 1) % _MONTH == 0 or day + 1 == days:
                together(day, 8, lambda team: team.take_stock(day + 1))
            if (day + 1) % _PROBED == 0 or day + 1 == days:
                together(day, 9, lambda team: team.probe(day + 1, year.questions))

        for day in range(days):
            pass_day(day)
            progress(day + 1, days)
    return [_outcome(team, year) for team in teams]


def _outcome(team: Team, year: Story) -> Json:
    rare = [ask for ask in year.by_name if team.kind_of(ask) == "rare"]
    unsourced = [ask for ask in year.by_name if ask not in rare]
    vital, last = team.vital(), team.months[-1]
    return {
        "garden": team.way.name,
        "hot": last["hot"],
        "hit@5": team.probes[-1]["hit@5"],
        "mean hit@5": round(fmean(one["hit@5"] for one in team.probes), 1),
        "outdated": last["outdated"],
        "tasks": last["tasks"],
        "hit@1": round(100 * last["first"] / last["tasks"], 1),
        "vital": f"{sum(vital)} of {len(vital)}",
        "rare": f"{sum(team.found(rare, 1))} of {len(rare)}",
        "unsourced": f"{sum(map(team.named, unsourced))} of {len(unsourced)}",
        "trust": team.trust(story.UNRELIABLE),
        "months": team.months,
        "probes": team.probes,
    }
