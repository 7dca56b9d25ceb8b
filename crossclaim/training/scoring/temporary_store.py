"""Ingest a data set into a store that is deleted afterwards."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from crossclaim.client.store import Store
from crossclaim.domain.errors import CrossclaimError
from crossclaim.runtime import locks
from crossclaim.runtime.home import HomePaths
from crossclaim.runtime.settings import Settings
from crossclaim.training.corpora import Record


@contextmanager
def open_temporary_store(documents: list[Record], settings: Settings) -> Iterator[Store]:
    """Yield a new local store that holds `documents`."""
    with tempfile.TemporaryDirectory() as home_directory:
        overrides = {"home": Path(home_directory), "url": None, "neo4j_uri": None, "broker_url": None}
        with Store(settings=settings.model_copy(update=overrides)) as store:
            with tqdm(desc="Ingesting", total=len(documents), disable=None, leave=False) as bar:
                result = store.ingest(documents, progress=lambda done_count, _: bar.update(done_count - bar.n))
            if result.failures:
                raise CrossclaimError(str(result.failures[0]))
            yield store
        locks.acquire_lock(HomePaths(Path(home_directory)).supervisor_lock).close()  # Wait for the server to stop.
