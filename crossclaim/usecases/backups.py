"""Back up a running store to one file, and restore such a file into an empty store.

The file is gzipped JSON Lines: a header, then `[kind, row]` for each node, edge and glossary, then a line count.
"""

import base64
import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.inputs import Glossary, validate_record
from crossclaim.graphdb.backup import (
    begin_restore,
    delete_node_batch,
    get_backup_header,
    iter_backup_edges,
    iter_backup_nodes,
    remove_restore_marker_batch,
    restore_edges,
    restore_nodes,
    set_store_properties,
)
from crossclaim.graphdb.definitions.dictionary import increment_dictionary_revision, list_glossary_synset_ids
from crossclaim.graphdb.definitions.synsets import get_synsets
from crossclaim.graphdb.schema import describe_version_error
from crossclaim.graphdb.store import GraphStore, Transaction

_FORMAT_NAME = "crossclaim backup"
_BATCH_LENGTH = 1 << 20
_MAX_LINE_LENGTH = 1 << 27


def create_backup(store: GraphStore, path: Path) -> None:
    """Write a backup to `path`. Writers block meanwhile, so that it is a consistent snapshot; readers do not."""

    def write_backup(tx: Transaction) -> None:
        header = {"format": _FORMAT_NAME, "store": get_backup_header(tx)}
        row_sources = (
            ("node", iter_backup_nodes),
            ("edge", iter_backup_edges),
            ("glossary", _iter_glossaries),
        )
        rows = ([kind, row] for kind, iter_rows in row_sources for row in iter_rows(tx))
        with gzip.open(path, "wt", compresslevel=1, encoding="utf-8") as file:
            line_count = 0
            for value in chain([header], rows):
                file.write(json.dumps(value, default=_encode_bytes) + "\n")
                line_count += 1
            file.write(json.dumps(["end", line_count]) + "\n")

    store.execute_write(write_backup)


def restore_backup(store: GraphStore, path: Path, add_glossary: Callable[[Glossary], object]) -> None:
    """Restore the backup at `path`, after validating the whole file. An interrupted restore can be run again."""
    header = _validate_backup(path)
    if not store.execute_unlocked_write(begin_restore):
        raise BadInputError("The store is not empty. Restore into a new CROSSCLAIM_HOME or an empty database.")
    while store.execute_unlocked_write(delete_node_batch):
        pass
    for kind, rows in _iter_batches(path):
        if kind in ("node", "edge"):
            store.execute_unlocked_write(restore_nodes if kind == "node" else restore_edges, rows)
        elif kind == "glossary":
            for row in rows:
                add_glossary(validate_record(Glossary, row))
    while store.execute_unlocked_write(remove_restore_marker_batch):
        pass
    store.execute_unlocked_write(set_store_properties, header)
    store.run_migrations()
    store.execute_dictionary_write(increment_dictionary_revision)
    store.execute_unlocked_write(set_store_properties, {"restoring": None})


def _iter_glossaries(tx: Transaction) -> Iterator[dict[str, Any]]:
    entries_by_name = defaultdict(list)
    glossary_synsets = get_synsets(tx, list_glossary_synset_ids(tx)).values()
    for synset in sorted(glossary_synsets, key=lambda synset: int(synset.id.rpartition("/")[2])):
        glossary_name = synset.id.partition("/")[2].rpartition("/")[0]
        entries_by_name[glossary_name].append({"term": synset.words[0], "definition": synset.definition})
    return ({"name": name, "entries": entries} for name, entries in entries_by_name.items())


def _validate_backup(path: Path) -> dict[str, Any]:
    """Return the store properties in the header. Raise BadInputError if the file is incomplete or unsupported."""
    try:
        lines = _iter_lines(path)
        header, line_count, last_line = json.loads(next(lines)), 0, "null"
        if header["format"] != _FORMAT_NAME:
            raise ValueError
        for line in lines:
            line_count, last_line = line_count + 1, line
        if json.loads(last_line) != ["end", line_count]:
            raise ValueError
        properties = {name: header["store"][name] for name in ("version", "encoder", "serial", "changes", "reindexing")}
        version_error = describe_version_error(properties["version"])
    except OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, StopIteration, RecursionError:
        raise BadInputError("That is not a whole Crossclaim backup. Nothing was changed.") from None
    if version_error:
        raise BadInputError(f"That backup {version_error} Nothing was changed.")
    return properties


def _iter_lines(path: Path) -> Iterator[str]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        while line := file.readline(_MAX_LINE_LENGTH):
            if not line.endswith("\n"):
                raise ValueError
            yield line


def _iter_batches(path: Path) -> Iterator[tuple[str, list[Any]]]:
    """Yield (kind, rows) for consecutive rows of one kind, in batches of about _BATCH_LENGTH characters."""
    lines, kind, batch_length = _iter_lines(path), "", 0
    next(lines)
    rows: list[Any] = []
    for line in lines:
        row_kind, row = json.loads(line, object_hook=_decode_bytes)
        if row_kind != kind or batch_length > _BATCH_LENGTH:
            yield kind, rows
            kind, rows, batch_length = row_kind, [], 0
        rows.append(row)
        batch_length += len(line)


def _encode_bytes(value: bytes) -> dict[str, str]:
    return {"$bytes": base64.b64encode(value).decode()}


def _decode_bytes(value: dict[str, Any]) -> Any:
    return base64.b64decode(value["$bytes"]) if "$bytes" in value else value
