"""Store and read the definition graph: lemmas, synsets and roles."""

from collections.abc import Sequence
from typing import Any

from crossclaim.domain.definitions.synsets import EDGE_TYPE_BY_ROLE, Lemma, Pointer, Relation, Role, Segment, Synset
from crossclaim.graphdb.store import Transaction

# Relationship types cannot be parameters of a cached plan, so each kind of link has its own clause.
_CREATE_ROLE_LINKS = "\n".join(
    f"FOREACH (link IN [link IN row.links WHERE link[0] = '{link}'] | FOREACH (parent IN [nodes[link[1]]] | "
    f"FOREACH (child IN [nodes[link[2]]] | CREATE (parent)-[:{link.upper()}]->(child))))"
    for link in EDGE_TYPE_BY_ROLE.values()
)
_CREATE_SYNSETS = f"""
UNWIND $rows AS row
CREATE (synset:Synset) SET synset = row.properties
WITH row, synset
CALL (row, synset) {{
    UNWIND row.senses AS sense MATCH (lemma:Lemma {{id: sense[0]}})
    CREATE (lemma)-[:SENSE {{rank: sense[1], count: sense[2]}}]->(synset)
}}
CALL (row) {{
    UNWIND row.roles AS role_row CREATE (role:Role) SET role = role_row[0]
    WITH role, role_row
    CALL (role, role_row) {{
        UNWIND role_row[1] AS head MATCH (lemma:Lemma {{id: head}}) CREATE (role)-[:HEAD_WORD]->(lemma)
    }}
    RETURN collect(role) AS roles
}}
WITH row, [synset] + roles AS nodes
{_CREATE_ROLE_LINKS}
"""
SYNSET_ROLES_PATTERN = f"(synset)-[:{'|'.join(link.upper() for link in EDGE_TYPE_BY_ROLE.values())}*1..3]->(role:Role)"
_SYNSET_PROJECTION = f"""synset {{.*}},
    [{SYNSET_ROLES_PATTERN} | [role.start, role.end, role.role, [(role)-[:HEAD_WORD]->(head) | head.id]]],
    [(synset)-[pointer:RELATED]->(target) | [pointer.relation, target.id, pointer.source_word, pointer.target_word]]"""


def format_lemma_id(lemma: Lemma) -> str:
    return f"{lemma.text}.{lemma.pos}"


def parse_lemma_id(identifier: str) -> Lemma:
    return Lemma(identifier[:-2], identifier[-1])


def delete_lemmas(tx: Transaction, lemmas: Sequence[Lemma]) -> None:
    tx.run("MATCH (lemma:Lemma) WHERE lemma.id IN $ids DELETE lemma", ids=list(map(format_lemma_id, lemmas))).consume()


def merge_lemmas(tx: Transaction, lemmas: Sequence[Lemma]) -> None:
    query = "UNWIND $ids AS id MERGE (lemma:Lemma {id: id}) ON CREATE SET lemma.text = left(id, size(id) - 2)"
    tx.run(query, ids=list(map(format_lemma_id, lemmas))).consume()


def create_synsets(
    tx: Transaction, synsets: Sequence[Synset], senses: Sequence[Sequence[tuple[Lemma, int, int]]]
) -> None:
    """Create `synsets` with their roles and senses.

    `senses` holds each synset's (lemma, sense rank, sense count) tuples. The lemmas must already exist.
    """
    rows = [
        {
            "properties": {name: getattr(synset, name) for name in ("id", "pos", "definition", "category")}
            | {"words": list(synset.words)},
            "senses": [[format_lemma_id(lemma), rank, count] for lemma, rank, count in synset_senses],
            "roles": [
                [
                    {
                        "role": segment.role.value,
                        "start": segment.start,
                        "end": segment.end,
                        "text": synset.definition[segment.start : segment.end],
                    },
                    list(map(format_lemma_id, segment.heads)),
                ]
                for segment in synset.segments
            ],
            "links": [
                [
                    EDGE_TYPE_BY_ROLE[segment.role],
                    0 if (parent := synset.find_parent_index(index)) is None else parent + 1,
                    index + 1,
                ]
                for index, segment in enumerate(synset.segments)
            ],
        }
        for synset, synset_senses in zip(synsets, senses, strict=True)
    ]
    tx.run(_CREATE_SYNSETS, rows=rows).consume()


def create_synset_pointers(tx: Transaction, synsets: Sequence[Synset]) -> None:
    """Create a RELATED edge for each pointer of `synsets`."""
    query = """UNWIND $rows AS row MATCH (synset:Synset {id: row[0]})
               UNWIND row[1] AS pointer MATCH (target:Synset {id: pointer[1]})
               CREATE (synset)-[:RELATED {relation: pointer[0], source_word: pointer[2],
                                         target_word: pointer[3]}]->(target)"""
    rows = [[synset.id, [[pointer.relation.value, *pointer[1:]] for pointer in synset.pointers]] for synset in synsets]
    tx.run(query, rows=rows).consume()


def get_synsets(tx: Transaction, ids: Sequence[str]) -> dict[str, Synset]:
    rows = tx.run(f"MATCH (synset:Synset) WHERE synset.id IN $ids RETURN {_SYNSET_PROJECTION}", ids=list(ids))
    return {fields["id"]: _build_synset(fields, roles, pointers) for fields, roles, pointers in rows}


def list_lemma_senses(tx: Transaction, lemmas: Sequence[Lemma]) -> list[tuple[str, int]]:
    """Return (synset id, sense count) for each sense of `lemmas`, most frequent first."""
    query = """MATCH (lemma:Lemma)-[sense:SENSE]->(synset) WHERE lemma.id IN $ids
               RETURN synset.id, sense.count ORDER BY sense.rank, sense.count DESC, synset.id"""
    return [(row[0], row[1]) for row in tx.run(query, ids=list(map(format_lemma_id, lemmas)))]


def list_synset_ids(tx: Transaction, after_id: str, limit: int) -> list[str]:
    query = "MATCH (synset:Synset) WHERE synset.id > $after RETURN synset.id ORDER BY synset.id LIMIT $limit"
    return tx.run(query, after=after_id, limit=limit).value()


def _build_synset(fields: dict[str, Any], role_rows: list[list[Any]], pointer_rows: list[list[Any]]) -> Synset:
    segments = (
        Segment(Role(role), start, end, tuple(map(parse_lemma_id, sorted(head_ids))))
        for start, end, role, head_ids in sorted(role_rows)
    )
    pointers = (Pointer(Relation(relation), *columns) for relation, *columns in sorted(pointer_rows))
    fields["words"] = tuple(fields["words"])
    return Synset(**fields, segments=tuple(segments), pointers=tuple(pointers))
