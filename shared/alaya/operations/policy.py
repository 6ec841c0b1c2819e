"""Operations on a workspace's policy, and on how far each agent is trusted."""

from typing import Annotated

from pydantic import Field

from alaya.operations.shapes import Name, Operation, Ratio, Reply, Request
from alaya.vocabulary import LowRisk, Origin, Policy


class SetPolicy(Request):
    """Choose who decides in this workspace: you alone (solo), or a second reviewer (team). What
    you leave out stays as it is."""

    preset: Policy | None = None
    quorum: int | None = Field(
        None, ge=1, le=20, description="How many reviewers must approve a change to the locks."
    )
    draft_days: float | None = Field(
        None, ge=0, le=3650, description="How long an unsupported draft waits; 0 for ever."
    )
    triage_floor: float | None = Field(
        None, ge=0.5, le=1, description="Let the triage model decide drafts when it is this sure."
    )
    no_triage: bool = Field(False, description="Stop the model deciding.")


class ShowPolicy(Request):
    """Say who decides in this workspace."""


class Allow(Request):
    """Add a rule that accepts low-risk drafts or links with no reviewer, or replace one."""

    name: Name = Field(description="What the audit calls it.")
    kinds: Annotated[list[LowRisk], Field(min_length=1, max_length=20)] = Field(
        description="A dimension, or a type of link."
    )
    origins: Annotated[list[Origin], Field(max_length=20)] = Field(
        [], description="Only drafts of this origin."
    )
    agents: Annotated[list[Name], Field(max_length=100)] = Field(
        [], description="Only from this token."
    )
    min_trust: Ratio = Field(0, description="Only from agents that are trusted this far.")


class Disallow(Request):
    """Remove a rule. What it accepted stays."""

    name: Name = Field(description="The rule's name.")


class Rule(Reply):
    name: str
    kinds: list[LowRisk]
    origins: list[Origin]
    agents: list[str]
    min_trust: float


class PolicyChosen(Reply):
    preset: Policy
    quorum: int = 1
    draft_days: float = 0
    triage_floor: float | None = None
    rules: list[Rule] = []


class ListAgents(Request):
    """List the agents that have proposed something here, with their records and trust."""


class SetTrust(Request):
    """Fix how far an agent is trusted here. With no score, its record decides again."""

    agent: Name = Field(description="A token's name.")
    score: Ratio | None = Field(None, description="From 0 to 1.")


class Agent(Reply):
    agent: str
    person: str
    trust: float
    earned: float = Field(description="What its record alone would give it.")
    is_set: bool
    accepted: int
    rejected: int
    retracted: int
    waiting: int


class Agents(Reply):
    agents: list[Agent]


SET_POLICY = Operation(
    "policy.set",
    SetPolicy,
    PolicyChosen,
    "governance",
    role="admin",
    tool=False,
    positional=("preset",),
    example="team --quorum 2",
)
SHOW_POLICY = Operation(
    "policy.show", ShowPolicy, PolicyChosen, "governance", group="review", effect="reads"
)
ALLOW = Operation(
    "policy.allow",
    Allow,
    PolicyChosen,
    "governance",
    role="admin",
    tool=False,
    positional=("name",),
    flags={"kinds": "--kind", "origins": "--origin", "agents": "--agent"},
    example="terms --kind glossary --min-trust 0.8",
)
DISALLOW = Operation(
    "policy.disallow",
    Disallow,
    PolicyChosen,
    "governance",
    role="admin",
    tool=False,
    positional=("name",),
    example="terms",
)
LIST_AGENTS = Operation(
    "agent.list", ListAgents, Agents, "governance", role="reviewer", group="review", effect="reads"
)
SET_TRUST = Operation(
    "agent.trust",
    SetTrust,
    Agent,
    "governance",
    role="admin",
    tool=False,
    positional=("agent", "score"),
    example="ci-bot 0.9",
)
