"""Settings: the environment, over `config.toml` in the home.

Each is declared once, here. `alaya up` and the manual's page of settings go by these rows. Every
command reads them, so this package imports nothing slow.
"""

import os
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar, get_args

from alaya import limits
from alaya.errors import Invalid
from alaya.settings import kinds
from alaya.settings.references import dereference
from alaya.vocabulary import Extraction, Policy, PrivacyPreset

T = TypeVar("T")
# Who reads it: a command or a hook, `alaya up` as it finds the servers, or the running services.
Reader = Literal["clients", "servers", "services"]

TABLE: dict[str, "Setting[Any]"] = {}
ENVIRONMENT_ONLY = {
    "ALAYA_HOME": "Data, settings, logs and the owner's token. By default `~/.alaya`.",
    "ALAYA_HOOK_SECONDS": "How long a hook may take, for a server that is far away.",
    "ALAYA_NATS_URL_<PART>": "For `alaya serve`: one part's own user of NATS. A secret.",
    "ALAYA_CLOCK": "For simulations: a file whose ISO 8601 time the services go by. Tokens and "
    "leases keep the machine's.",
    "OTEL_…": "Where traces and metrics go. By default, nowhere.",
}


class Setting(Generic[T]):
    def __init__(
        self,
        key: str,
        kind: Callable[[str, str], T],
        about: str,
        default: str = "",
        *,
        of: Reader = "services",
        secret: bool = False,
    ) -> None:
        self.key, self.variable, self._kind = key, f"ALAYA_{key.upper()}", kind
        self.about, self.default, self.of, self.is_secret = about, default, of, secret
        TABLE[key] = self

    def __get__(self, settings: "Settings", _: object = None) -> T:
        given = settings.given(self.key, is_secret=self.is_secret)
        return self._kind(self.variable, given or self.default)


def _text(key: str, about: str, *, of: Reader = "services") -> Setting[str | None]:
    return Setting(key, kinds.text, about, of=of)


def _secret(key: str, about: str, *, of: Reader = "services") -> Setting[str | None]:
    return Setting(key, kinds.text, about, of=of, secret=True)


def _limit(key: str, default: int, about: str) -> Setting[int]:
    return Setting(key, kinds.limit, f"{about} 0 is no limit.", str(default))


class Settings:
    _cache = _text(
        "cache",
        "Servers and models, never users' text. Homes may share it. By default `~/.cache/alaya`.",
        of="clients",
    )
    workspace = _text("workspace_id", "A workspace's name, in place of the folder's.", of="clients")
    url = _text("url", "A gateway, in place of the embedded stack.", of="clients")
    token = _secret("token", "A token, in place of the owner's.", of="clients")
    capture = Setting("capture", kinds.switch, "With `0`, hooks store nothing.", "1", of="clients")
    hooks_off = Setting("hooks_off", kinds.names, "The hooks to switch off.", of="clients")
    mirror_memory = Setting(
        "mirror_memory",
        kinds.switch,
        "Consent to copy what Claude Code writes in its own memory files.",
        "0",
        of="clients",
    )

    nats_url = _secret("nats_url", "An existing NATS, or its nodes with commas.", of="servers")
    database_url = _secret("database_url", "An existing Postgres.", of="servers")
    nats_server = _text("nats_server", "The nats-server program to run.", of="servers")
    nats_fallback = Setting(
        "nats_fallback",
        kinds.switch,
        "`0` refuses the third party's build of nats-server.",
        "1",
        of="servers",
    )
    owner_token = _secret(
        "owner_token", "For `alaya serve governance`: the first admin's token.", of="servers"
    )

    policy: Setting[Policy] = Setting(
        "policy",
        kinds.one_of(get_args(Policy)),
        "`solo` or `team`: the policy of a workspace that has not set one.",
        "solo",
    )
    privacy: Setting[PrivacyPreset] = Setting(
        "privacy",
        kinds.one_of(get_args(PrivacyPreset)),
        "The privacy preset of a workspace that has not set one.",
        "personal",
    )
    log_misses = Setting(
        "log_misses", kinds.switch, "Record, without words, the recalls that find little.", "0"
    )
    embeddings = Setting(
        "embeddings", kinds.model, "`local`, `off`, a model's folder, or a server's URL.", "local"
    )
    embeddings_model = _text("embeddings_model", "That server's model.")
    embeddings_key = _secret("embeddings_key", "That server's key.")
    _inference = Setting(
        "inference",
        kinds.model,
        "The model that finds conflicts: `local`, `off` or its folder. By default `local`, if "
        "embeddings are.",
    )
    default_extraction: Setting[Extraction] = Setting(
        "extraction",
        kinds.one_of(get_args(Extraction)),
        "Who reads captured turns, unless a workspace has chosen: `host_worker`, "
        "`local_heuristics` or `official_api`.",
        "host_worker",
    )
    extraction_url = _text("extraction_url", "The server of `official_api`.")
    extraction_model = _text("extraction_model", "Its model.")
    extraction_key = _secret("extraction_key", "Its key.")
    extractors = Setting("extractors", kinds.lines, "The plugins that may run, a command a line.")
    triage_url = _text("triage_url", "The server that triages drafts, where a policy asks for it.")
    triage_model = _text("triage_model", "Its model.")
    triage_key = _secret("triage_key", "Its key.")
    chat_url = _text("chat_url", "The server that answers in `chat`.")
    chat_model = _text("chat_model", "Its model.")
    chat_key = _secret("chat_key", "Its key.")

    public_url = _text("public_url", "Where clients reach the gateway, if that is not loopback.")
    allowed_hosts = Setting("allowed_hosts", kinds.names, "Further names that it answers to.")
    allowed_origins = Setting("allowed_origins", kinds.names, "Sites whose pages may call it.")
    proxy_header = _text("proxy_header", "The header in which a trusted proxy names a person.")
    proxy_addresses = Setting("proxy_addresses", kinds.names, "That proxy's addresses.")
    rate_limit = _limit("rate_limit", limits.CALL_RATE, "One token's calls a second.")
    sign_in_rate = _limit("sign_in_rate", limits.SIGN_IN_RATE, "An address's sign-ins a second.")
    calls_at_once = _limit("calls_at_once", limits.CALLS_AT_ONCE, "One token's calls in flight.")
    pending_items = _limit(
        "pending_items", limits.PENDING_ITEMS, "An agent's items in the review queue."
    )

    nats_replicas = Setting(
        "nats_replicas", kinds.replicas, "A new stream's replicas. By default, three on a cluster."
    )
    seal_seconds = Setting(
        "seal_seconds",
        kinds.seconds,
        "How often the log is sealed. With 0, only by an audit.",
        "30",
    )
    garden_seconds = Setting(
        "garden_seconds",
        kinds.seconds,
        "How often the Scheduler looks for work. With 0, the garden runs only when asked.",
        "60",
    )

    def __init__(self, environ: Mapping[str, str] = os.environ) -> None:
        self._environ = environ
        self.home = kinds.folder("ALAYA_HOME", environ.get("ALAYA_HOME") or "~/.alaya")
        self._extraction: Extraction | None = None

    @cached_property
    def _file(self) -> dict[str, Any]:
        """Read when first needed, so that a broken file does not stop `alaya down`."""
        return _read_config(self.home / "config.toml")

    def given(self, key: str, *, is_secret: bool = False) -> str:
        """As it was written. Empty, if it was not."""
        variable = f"ALAYA_{key.upper()}"
        value = self._environ.get(variable) or self._file.get(key, "")
        text = "\n".join(map(str, value)) if isinstance(value, list) else str(value)
        return dereference(variable, text, self._environ) if is_secret and text else text

    def of_services(self) -> dict[str, str]:
        """The environment in which a service has these settings, whatever its folder."""
        values = {one.variable: one.__get__(self) for one in TABLE.values() if one.of == "services"}
        values |= {"ALAYA_HOME": self.home, "ALAYA_CACHE": self.cache, "ALAYA_CLOCK": self.clock}
        return {variable: kinds.written(value) for variable, value in values.items()}

    @property
    def cache(self) -> Path:
        default = Path(self._environ.get("XDG_CACHE_HOME") or "~/.cache", "alaya")
        return kinds.folder("ALAYA_CACHE", self._cache or str(default))

    @property
    def token_is_given(self) -> bool:
        """Whether this process was handed its token. One in `config.toml` is the person's own."""
        return bool(self._environ.get("ALAYA_TOKEN"))

    def nats_url_of(self, part: str) -> str | None:
        """Parts that share a process can each have a user: ALAYA_NATS_URL_RECALL, and so on."""
        return self.given(f"nats_url_{part}", is_secret=True) or self.nats_url

    @property
    def inference(self) -> str:
        """Who fetches no embedding model gets none unasked."""
        return self._inference or ("local" if self.embeddings == "local" else "off")

    @property
    def extraction(self) -> Extraction:
        return self._extraction or self.default_extraction

    def extracting(self, mode: Extraction) -> "Settings":
        """These settings, for a workspace that has chosen its own mode."""
        other = Settings.__new__(Settings)
        vars(other).update(vars(self), _extraction=mode)
        return other

    @cached_property
    def clock(self) -> Path | None:
        """For simulations: a file whose time the services go by, in place of the machine's."""
        given = self._environ.get("ALAYA_CLOCK")
        return kinds.folder("ALAYA_CLOCK", given) if given else None

    def now(self) -> datetime:
        if self.clock is None:
            return datetime.now(UTC)
        try:
            return datetime.fromisoformat(self.clock.read_text().strip()).astimezone(UTC)
        except (OSError, ValueError):
            raise Invalid(
                f"ALAYA_CLOCK names {self.clock}, which holds no time.",
                hint="Write one there in ISO 8601, or unset it.",
            ) from None


KEYS = tuple(TABLE)
SECRET_KEYS = tuple(key for key, one in TABLE.items() if one.is_secret)


def _read_config(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    import tomllib

    from alaya.encodings import encoding_of

    try:
        values = tomllib.loads(data.decode(encoding_of(data)))
    except ValueError as error:
        raise Invalid(f"{path} is not valid TOML: {error}", hint="Fix or remove it.") from None
    if unknown := sorted(set(values) - set(KEYS)):
        raise Invalid(
            f"{path} has a setting that Alaya does not know: {unknown[0]}.",
            hint=f"The settings are: {', '.join(KEYS)}.",
        )
    return values
