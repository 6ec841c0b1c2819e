"""Every operation on identity."""

from alaya.runtime.routes import Routes
from alaya_governance.identity import entries, keys, people, tokens

routes = Routes({**tokens.routes, **people.routes, **keys.routes, **entries.routes})
