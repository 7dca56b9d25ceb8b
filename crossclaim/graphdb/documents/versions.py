"""Store documents' earlier versions, and tombstones for deleted documents."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from crossclaim.domain.documents import Version
from crossclaim.domain.identity import get_url_key
from crossclaim.graphdb.store import Transaction


def save_version(tx: Transaction, document_id: str, version: Version) -> None:
    """Store `version`, unless the document already has one with the same hash."""
    query = "MERGE (version:Version {document: $id, hash: $fields.hash}) ON CREATE SET version += $fields"
    tx.run(query, id=document_id, fields=asdict(version)).consume()


def list_version_hashes(tx: Transaction, document_id: str) -> list[str]:
    return tx.run("MATCH (version:Version {document: $id}) RETURN version.hash", id=document_id).value()


def get_versions(tx: Transaction, ids: Sequence[str]) -> dict[str, list[Version]]:
    """Map each document id to its earlier versions, in the order in which they were fetched."""
    query = """MATCH (version:Version) WHERE version.document IN $ids
               RETURN version.document, version {.text, .hash, .fetched, .published, .title, .url}
               ORDER BY version.fetched"""
    versions = defaultdict(list)
    for document_id, fields in tx.run(query, ids=list(ids)):
        versions[document_id].append(Version(**fields))
    return versions


def create_tombstones(tx: Transaction, document_ids: Sequence[str], identifiers: Sequence[str]) -> None:
    """Delete the versions of `document_ids`, and create tombstones for `identifiers` (document ids and URLs).

    A tombstone holds only a hash.
    """
    tx.run("MATCH (version:Version) WHERE version.document IN $ids DELETE version", ids=list(document_ids)).consume()
    query = "UNWIND $digests AS digest MERGE (:Deleted {id: digest})"
    tx.run(query, digests=list(_group_by_hash(identifiers))).consume()


def delete_tombstones(tx: Transaction, identifiers: Sequence[str]) -> None:
    query = "MATCH (tombstone:Deleted) WHERE tombstone.id IN $digests DELETE tombstone"
    tx.run(query, digests=list(_group_by_hash(identifiers))).consume()


def select_deleted_identifiers(tx: Transaction, identifiers: Sequence[str]) -> set[str]:
    """Return the subset of `identifiers` that have a tombstone."""
    identifiers_by_hash = _group_by_hash(identifiers)
    query = "MATCH (tombstone:Deleted) WHERE tombstone.id IN $digests RETURN tombstone.id"
    digests = tx.run(query, digests=list(identifiers_by_hash)).value()
    return {identifier for digest in digests for identifier in identifiers_by_hash[digest]}


def _group_by_hash(identifiers: Sequence[str]) -> dict[str, list[str]]:
    """Map each tombstone hash (an identifier's SHA-256 or its URL key) to the identifiers that have it."""
    identifiers_by_hash = defaultdict(list)
    for identifier in identifiers:
        for digest in filter(None, (hashlib.sha256(identifier.encode()).hexdigest(), get_url_key(identifier))):
            identifiers_by_hash[digest].append(identifier)
    return identifiers_by_hash
