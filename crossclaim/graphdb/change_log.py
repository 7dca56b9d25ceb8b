"""Write and read the change log. Changes are numbered under the store lock, so they become visible in order."""

from collections.abc import Sequence

from crossclaim.domain.store_status import Change, ChangeKind
from crossclaim.graphdb.store import Transaction


def record_changes(tx: Transaction, kind: ChangeKind, rows: Sequence[tuple[str, str | None, str | None]]) -> None:
    """Append a change of `kind` for each row of (event id, document id, id for `Change.other`)."""
    query = """MATCH (store:Store {id: 'crossclaim'}) WITH store, store.changes AS last_number
               SET store.changes = last_number + size($rows) WITH last_number UNWIND range(1, size($rows)) AS row_number
               CREATE (:Change {number: last_number + row_number, kind: $kind, at: toString(datetime()),
                                event: $rows[row_number - 1][0], document: $rows[row_number - 1][1],
                                other: $rows[row_number - 1][2]})"""
    if rows:
        tx.run(query, kind=kind.value, rows=[list(row) for row in rows]).consume()


def list_changes(tx: Transaction, after_number: int, limit: int) -> list[Change]:
    """Return up to `limit` changes with a number above `after_number`, in ascending order."""
    query = """MATCH (change:Change) WHERE change.number > $after_number WITH change ORDER BY change.number LIMIT $limit
               RETURN toString(change.number), change.kind, change.at, change.event, change.document, change.other"""
    return [Change(*row) for row in tx.run(query, after_number=after_number, limit=limit)]
