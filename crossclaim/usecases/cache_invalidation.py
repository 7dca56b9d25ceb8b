"""Clear a process's caches after a deletion in any process."""

from crossclaim.domain.text.caches import clear_text_caches
from crossclaim.graphdb.store import GraphStore
from crossclaim.graphdb.store_state import get_deletion_count


class DeletionWatcher:
    def __init__(self, store: GraphStore) -> None:
        self._store, self._deletion_count = store, store.execute_read(get_deletion_count)

    def poll_deletions(self) -> None:
        """Clear the text caches if the store's deletion count has changed since the last call."""
        if (deletion_count := self._store.execute_read(get_deletion_count)) != self._deletion_count:
            self._deletion_count = deletion_count
            clear_text_caches()
