"""Every operation on identity."""

from alaya_governance.identity import tokens

routes = tokens.routes
