"""What governance records about who may call: tokens."""

from datetime import datetime

from alaya.access import Limits
from alaya.events.envelope import Worded
from alaya.events.governance import Governed
from alaya.vocabulary import Role, Sensitivity


class TokenIssued(Governed, Worded):
    """A token was made. Its id is a hash of its secret. Words: `workspace`, if it is limited."""

    TYPE = "token.issued"
    UPCASTERS = (lambda old: {**old, "expires": None, "read_only": False, "sensitivity": None},)
    token_id: str
    name: str
    person: str
    role: Role
    only: str | None = None
    expires: datetime | None = None
    read_only: bool = False
    sensitivity: Sensitivity | None = None  # The highest that it may read or write.

    @property
    def limits(self) -> Limits:
        return Limits(self.only, self.expires, self.read_only, self.sensitivity)


class TokenRevoked(Governed):
    """A token stopped working."""

    TYPE = "token.revoked"
    token_id: str
