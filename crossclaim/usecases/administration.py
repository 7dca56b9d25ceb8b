"""Report a store's status and changes, and start its maintenance tasks."""

from collections.abc import Callable
from importlib.metadata import version

from crossclaim.domain.errors import UnavailableError
from crossclaim.domain.store_status import Change, Status
from crossclaim.graphdb.change_log import list_changes
from crossclaim.graphdb.search import warm_page_cache
from crossclaim.graphdb.store import GraphStore
from crossclaim.graphdb.store_state import get_pause_reason, get_store_counts, require_usable_store, start_reindex
from crossclaim.models.loader import Models
from crossclaim.runtime.disk import get_low_disk_space_message


class StoreAdministration:
    def __init__(self, store: GraphStore, models: Models, wake_worker: Callable[[], object]) -> None:
        self._store, self._models, self._wake_worker = store, models, wake_worker

    def get_status(self) -> Status:
        counts = self._store.execute_read(get_store_counts, self._models.analysis_versions)
        return Status(version("crossclaim"), **counts, paused=self.get_pause_reason())

    def get_pause_reason(self) -> str | None:
        """Return a message if low disk space, a restore or a changed encoder has paused ingestion, else None."""
        return get_low_disk_space_message(self._models.settings) or self._store.execute_read(get_pause_reason)

    def require_disk_space(self) -> None:
        if message := get_low_disk_space_message(self._models.settings):
            raise UnavailableError(message)

    def require_usable_store(self) -> None:
        """Raise `UnavailableError` if the stored vectors cannot be compared with new ones."""
        self._store.execute_read(require_usable_store)

    def list_changes(self, after_number: int, limit: int) -> list[Change]:
        return self._store.execute_read(list_changes, after_number, limit)

    def start_reindex(self) -> None:
        self._store.execute_write(start_reindex)
        self._wake_worker()

    def warm_page_cache(self) -> None:
        self._store.execute_read(warm_page_cache)
