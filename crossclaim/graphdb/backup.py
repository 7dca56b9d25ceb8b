"""Export the graph as rows, and restore it. The dictionary is excluded, since it is rebuilt from its sources."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from crossclaim.graphdb.store import Transaction

_EXCLUDED_LABELS = "Store|Migration|Worker|Dictionary|Synset|Role|Lemma|Glossary"
_MATCH_STORE = "MATCH (store:Store {id: 'crossclaim'})"
_BATCH_SIZE = 10_000


def get_backup_header(tx: Transaction) -> dict[str, Any]:
    return tx.run(f"{_MATCH_STORE} RETURN store {{.version, .encoder, .serial, .changes, .reindexing}}").value()[0]


def iter_backup_nodes(tx: Transaction) -> Iterator[list[Any]]:
    """Return an iterator of [element id, labels, properties] rows."""
    query = f"MATCH (node) WHERE NOT node:{_EXCLUDED_LABELS} RETURN elementId(node), labels(node), properties(node)"
    return map(list, tx.run(query))


def iter_backup_edges(tx: Transaction) -> Iterator[list[Any]]:
    """Return an iterator of [source element id, target element id, type, properties] rows."""
    query = f"""MATCH (source)-[edge]->(target) WHERE NOT source:{_EXCLUDED_LABELS}
                RETURN elementId(source), elementId(target), type(edge), properties(edge)"""
    return map(list, tx.run(query))


def begin_restore(tx: Transaction) -> bool:
    """Set `store.restoring` if the store is empty or its restore was interrupted, and return whether it was set."""
    query = f"""{_MATCH_STORE} WHERE store.restoring
                    OR NOT (EXISTS {{ (:Document|Feed|Glossary|Wordnet) }}
                            OR EXISTS {{ (item:Item) WHERE item.turn > 0 }})
                SET store.restoring = true RETURN 1"""
    return bool(tx.run(query).value())


def delete_node_batch(tx: Transaction) -> bool:
    """Delete one batch of the nodes that a restore replaces, and return whether there were any."""
    query = f"""MATCH (node) WHERE NOT node:{_EXCLUDED_LABELS} WITH node LIMIT {_BATCH_SIZE // 5}
                DETACH DELETE node RETURN count(*)"""
    return bool(tx.run(query).value()[0])


def restore_nodes(tx: Transaction, rows: Sequence[list[Any]]) -> None:
    """Create a node for each backup row, with a `Restored` marker that holds its exported element id."""
    query = """UNWIND $rows AS row MERGE (node:Restored {restored: row[0]}) SET node += row[2], node:$(row[1])"""
    tx.run(query, rows=rows).consume()


def restore_edges(tx: Transaction, rows: Sequence[list[Any]]) -> None:
    query = """UNWIND $rows AS row MATCH (source:Restored {restored: row[0]}) MATCH (target:Restored {restored: row[1]})
               CREATE (source)-[edge:$(row[2])]->(target) SET edge = row[3]"""
    tx.run(query, rows=rows).consume()


def remove_restore_marker_batch(tx: Transaction) -> bool:
    """Remove the `Restored` marker from one batch of nodes, and return whether there were any."""
    query = f"MATCH (node:Restored) WITH node LIMIT {_BATCH_SIZE} REMOVE node:Restored, node.restored RETURN count(*)"
    return bool(tx.run(query).value()[0])


def set_store_properties(tx: Transaction, properties: Mapping[str, Any]) -> None:
    tx.run(f"{_MATCH_STORE} SET store += $properties", properties=dict(properties)).consume()
