"""What an operation is, and the field types that operations share."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, Literal, TypeVar, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from alaya import limits, times
from alaya.errors import AlayaError, Invalid, TooLarge
from alaya.places import plain_path
from alaya.vocabulary import Role, ServiceName


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank")
    return text


def _as_time(value: Any, *, end: bool = False) -> Any:
    """Pydantic alone would read 2023 or 20230508 as seconds since 1970."""
    if isinstance(value, str | int | float | datetime):
        return times.read(str(value), datetime.now(UTC), end=end)
    return value


def _small(value: dict[str, Any]) -> dict[str, Any]:
    if len(json.dumps(value, ensure_ascii=False, separators=(",", ":"))) > limits.STATEMENT:
        raise ValueError(f"it must be at most {limits.STATEMENT:,} characters as JSON")
    return value


def _plain(name: str) -> str:
    if not all(char.isalnum() or char in "._-@+' " for char in name):
        raise ValueError("a name may hold letters, digits, spaces and . _ - @ + '")
    return name.strip()


NotBlank = AfterValidator(_not_blank)
Id = Annotated[str, Field(min_length=1, max_length=limits.IDENTIFIER)]
Label = Annotated[str, Field(min_length=1, max_length=limits.LABEL)]
# Names sign the audit, which cannot be erased, so they are short and plain.
Name = Annotated[str, Field(min_length=1, max_length=limits.NAME), NotBlank, AfterValidator(_plain)]
RepoPath = Annotated[str, Field(max_length=limits.LABEL), AfterValidator(plain_path)]
Domain = Annotated[Name, AfterValidator(str.lower)]
Query = Annotated[str, Field(max_length=limits.QUERY)]
Text = Annotated[str, Field(min_length=1, max_length=limits.STATEMENT), NotBlank]
Content = Annotated[str, Field(min_length=1, max_length=limits.QUERY), NotBlank]
Ratio = Annotated[float, Field(ge=0, le=1)]
Time = Annotated[datetime, BeforeValidator(_as_time)]
_THROUGH_THE_DAY = BeforeValidator(lambda value: _as_time(value, end=True))
EndTime = Annotated[datetime, _THROUGH_THE_DAY]
Json = Annotated[dict[str, Any], AfterValidator(_small)]
Labels = Annotated[list[Label], Field(max_length=limits.LIST_ITEMS)]
Ids = Annotated[list[Id], Field(max_length=limits.LIST_ITEMS)]
DeliveryIds = Annotated[list[Id], Field(min_length=1, max_length=32)]


class Request(BaseModel):
    """An operation's input. Its docstring is what a model reads when choosing a tool."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @property
    def patience(self) -> float:
        """Seconds, where it takes longer than its operation usually does."""
        return 0


class Reply(BaseModel):
    """An operation's output. It may gain fields, and never loses one."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Written(Reply):
    """The reply of an operation that may store words."""

    masked: list[str] = Field([], description="The kinds of thing that were masked in them.")


In = TypeVar("In", bound=Request)
Out = TypeVar("Out", bound=Reply)
Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Operation(Generic[In, Out]):
    """Declared once, and served on MCP, HTTP and the command line."""

    name: str
    request: type[In]
    reply: type[Out]
    owner: ServiceName | Literal["all"]
    role: Role = "agent"
    # The service that reacts to this one. The gateway gives it a moment before it answers, so
    # that the caller's next read sees the reaction.
    followed_by: ServiceName | None = None
    tool: bool = True  # Whether MCP lists it.
    group: str | None = None  # With a name, MCP lists it only once that group is loaded.
    # What it does to memory, for hosts that ask before a tool runs. Logging a read is no change.
    effect: Literal["reads", "adds", "removes"] = "adds"
    verb: str | None = None  # On the command line, where the name would not do.
    positional: tuple[str, ...] = ()
    flags: Mapping[str, str] = field(default_factory=dict)
    unlisted: tuple[str, ...] = ()  # Fields that MCP accepts, and does not put to a model.
    example: str = ""
    patience: float = 15.0  # Seconds that the gateway waits for its answer.

    @property
    def tool_name(self) -> str:
        return self.name.replace(".", "_")

    @property
    def description(self) -> str:
        return " ".join((self.request.__doc__ or "").split())

    @property
    def end_times(self) -> list[str]:
        """The fields in which a date stands for the end of its day."""
        return [
            name
            for name, one in self.request.model_fields.items()
            if EndTime in get_args(one.annotation) or _THROUGH_THE_DAY in one.metadata
        ]

    @property
    def input_schema(self) -> dict[str, Any]:
        schema = self.request.model_json_schema()
        plain: dict[str, Any] = _inline(schema, schema.pop("$defs", {}))
        plain.pop("description", None)
        return plain


def _inline(node: Any, definitions: dict[str, Any]) -> Any:
    """Some hosts cannot follow `$ref`, and titles only repeat the names."""
    if isinstance(node, list):
        return [_inline(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        node = {**definitions[node["$ref"].rpartition("/")[2]], **node}
    return {
        key: _inline(value, definitions)
        for key, value in node.items()
        if key != "$ref" and not (key == "title" and isinstance(value, str))
    }


def validated(model: type[Model], value: Any, hint: str) -> Model:
    """Check input, and say what is wrong with it without quoting it."""
    if not isinstance(value, dict):
        raise Invalid("Expected a JSON object.", hint=hint)
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problems = error.errors(include_input=False, include_url=False)
    sentences = []
    for problem in problems[:5]:
        place = ".".join(str(part)[:64] for part in problem["loc"])
        match problem["type"]:
            case "missing":
                sentences.append(f"`{place}` is missing{_choices(model, place)}.")
            case "extra_forbidden":
                sentences.append(f"`{place}` is not a known field.")
            case "string_too_short":
                sentences.append(f"`{place}` is empty.")
            case _:
                text = problem["msg"].removeprefix("Value error, ")
                sentences.append(f"`{place}`: {text}." if place else f"{text}.")
    too_long = all(problem["type"] == "string_too_long" for problem in problems)
    kind: type[AlayaError] = TooLarge if too_long else Invalid
    raise kind(" ".join(sentences), hint="Shorten it." if too_long else hint, code=Invalid.code)


def _choices(model: type[BaseModel], name: str) -> str:
    kind = model.model_fields[name].annotation if name in model.model_fields else None
    return f" (one of: {', '.join(get_args(kind))})" if get_origin(kind) is Literal else ""
