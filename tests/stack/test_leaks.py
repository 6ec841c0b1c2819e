"""What a caller may not see changes none of their replies.

Each caller makes the same calls in two workspaces, of which one also holds secrets. Where a call
names a secret, its twin names an id that does not exist.
"""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import unique, variants
from tests.twins import MARKER, Cast, World, differences

# The policy, and the role and limits of Ann's token.
LOOKERS = {
    "agent": ("team", "agent", {}),
    "admin": ("team", "admin", {}),
    "limited reviewer": ("solo", "reviewer", {"sensitivity": "private"}),
}


@pytest.fixture(scope="module", params=variants(LOOKERS, usual=["agent"]))
def twins(request, alaya):
    policy, role, limits = LOOKERS[request.param]
    owner = alaya.owner()
    cast = Cast.of(owner)
    looker = owner.invite(role, cast.ann("whoami")["person"], **limits)

    full = World(cast, looker, policy)
    full.furnish(with_secrets=True)
    if role == "agent":
        full.hide_memories(full.bob, "personal", scope="personal")
        full.hide_memories(full.ann, "own private", sensitivity="private")
        full.hide_drafts()
    elif limits:
        full.hide_memories(full.bob, "private", sensitivity="private")
        full.hide_memories(full.ann, "own sensitive", sensitivity="sensitive")
    else:
        full.hide_memories(full.bob, "personal", scope="personal")
        full.hide_memories(full.bob, "sensitive", sensitivity="sensitive")
    full.hide_conversation()
    full.let_bob_work(with_secrets=True)
    full.hide_workspace()

    bare = World(cast, looker, policy)
    bare.furnish(with_secrets=False)
    bare.let_bob_work(with_secrets=False)
    bare.lack(full.hidden)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda world: world.examine(role), (full, bare)))
    return full, bare


def leaks(twins, *, of_deliveries):
    full, bare = twins
    return [
        f"{name} {body} ({stage}) {difference}"
        for name in full.replies
        # Stored bytes, with their digests and places in the log, are never the same twice.
        # A receipt names every id that went, and says how far a job has come.
        if name not in ("key.entries", "erasure.list", "erasure.receipt")
        for (stage, body, one), (*_, other) in zip(
            full.replies[name], bare.replies[name], strict=True
        )
        if bool(re.search("<hidden (far )?delivery>", str(body))) == of_deliveries
        for difference in differences(one, other)
    ]


def test_secrets_change_no_reply(twins):
    assert not (found := leaks(twins, of_deliveries=False)), "\n".join(found)


def test_a_hidden_delivery_is_answered_as_one_that_does_not_exist(twins):
    assert not (found := leaks(twins, of_deliveries=True)), "\n".join(found)


def test_no_reply_holds_a_hidden_word(twins):
    full, _ = twins
    assert [name for name, replies in full.replies.items() if MARKER in str(replies)] == []


def test_no_reply_names_a_hidden_thing_unasked(twins):
    full, _ = twins
    unasked = [
        (name, reply)
        for name, replies in full.replies.items()
        for stage, _, reply in replies
        if stage in ("before", "federated")
    ]
    assert [name for name, reply in unasked if "<hidden" in str(reply)] == []


def test_many_hidden_drafts_crowd_out_no_visible_conflict(alaya):
    def conflicts(hidden):
        owner = alaya.owner()
        owner.remember("The vault port is 9000")
        owner("policy.set", preset="team")
        bobs, anns = (owner.invite("agent", unique(name)) for name in ("bob", "ann"))
        for number in range(hidden):
            bobs.remember(f"Host {number} reaches the vault port 8200", distinct=True)
        return len(anns("remember", text="The vault port is 8200")["conflicts_with"])

    assert (conflicts(0), conflicts(30)) == (1, 1)
