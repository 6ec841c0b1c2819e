"""Getting the models before the services start, where progress shows. Alaya runs without them."""

from alaya.errors import Unavailable
from alaya.models import embedding_model, inference_model
from alaya.settings import Settings
from alaya_cli import terminal


def find(settings: Settings) -> None:
    try:
        if embedding_model.needs_fetching(settings):
            terminal.note(f"Fetching the embedding model, {embedding_model.REPOSITORY} (23 MB).")
            embedding_model.fetch(settings)
        if settings.embeddings != "off" and not embedding_model.is_served(settings):
            embedding_model.files(settings)
    except Unavailable as error:
        terminal.note(f"{error.message} Recall will match words only.", "yellow")
    try:
        if inference_model.needs_fetching(settings):
            terminal.note(
                f"Fetching the model that finds conflicts, {inference_model.REPOSITORY} (290 MB). "
                "ALAYA_INFERENCE=off does without."
            )
            inference_model.fetch(settings)
        if settings.inference != "off":
            inference_model.files(settings)
    except Unavailable as error:
        terminal.note(f"{error.message} Statements will be compared by words alone.", "yellow")


def missing(settings: Settings) -> list[bool]:
    """The services are started again when one arrives."""
    return [one.needs_fetching(settings) for one in (embedding_model, inference_model)]
