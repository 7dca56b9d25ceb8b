"""Select the backend for commands that need no stored documents."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import crossclaim
from crossclaim.runtime.processes.supervisor_client import should_use_server
from crossclaim.runtime.settings import load_settings

if TYPE_CHECKING:
    from crossclaim.models.loader import Models


def open_text_backend() -> AbstractContextManager[Any]:
    """Return a context manager for an object with `check` and `justify` on supplied texts.

    That is the store if a server is configured, if a compatible one is running, or if the store has custom dictionary
    entries. Otherwise it is the `crossclaim` module, which runs the models in this process and starts no server.
    """
    return crossclaim.open() if should_use_server(load_settings()) else nullcontext(crossclaim)


def create_local_models(weights_directory: Path | None = None) -> Models:
    from crossclaim.models.loader import Models

    return Models(load_settings(weights=weights_directory))
