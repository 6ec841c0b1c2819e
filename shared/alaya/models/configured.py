"""What may be told of the models that the operator has configured."""

from pathlib import Path
from urllib.parse import urlsplit

from alaya.models import embedding_model
from alaya.operations.admin import Model
from alaya.settings import Settings
from alaya.vocabulary import ServiceName


def embedding(settings: Settings) -> Model | None:
    if settings.embeddings == "off":
        return None
    if embedding_model.is_served(settings):
        name = settings.embeddings_model or "the default"
        return Model(name=name, server=_origin(settings.embeddings))
    folder = embedding_model.REPOSITORY if settings.embeddings == "local" else settings.embeddings
    return Model(name=Path(folder).name, server=None)


def extraction(settings: Settings) -> Model | None:
    return _served(settings.extraction_url, settings.extraction_model)


def of(service: ServiceName, settings: Settings) -> dict[str, Model]:
    """By purpose. Under compose a service is given only the settings of its own models."""
    match service:
        case "recall":
            chat = _served(settings.chat_url, settings.chat_model)
            found = {"embeddings": embedding(settings), "chat": chat}
        case "perception":
            found = {"extraction": extraction(settings)}
        case "governance":
            found = {"triage": _served(settings.triage_url, settings.triage_model)}
        case _:
            found = {}
    return {purpose: model for purpose, model in found.items() if model}


def _served(url: str | None, name: str | None) -> Model | None:
    if not (url and name and url.startswith(("http://", "https://"))):
        return None
    return Model(name=name, server=_origin(url))


def _origin(url: str) -> str:
    """A key can stand before the host, in the path or in the query."""
    try:
        parts = urlsplit(url)
        # A password with a slash in it would be read as the host and the path.
        if "@" not in url.partition(parts.netloc)[2] and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    except ValueError:
        pass
    return "a server"
