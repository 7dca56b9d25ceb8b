"""Build large stores of synthetic documents, derived from real ones and written by the product's storage code.

Round 0 is the real documents. Each later round permutes the letters of their names and their digits, and applies its
own rotation to their vectors, so that a derived document is about as close to its template as a document of a similar
event is. Trees and lexical edges are unchanged. No model runs.
"""

import random
import string
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import count, groupby, islice
from pathlib import Path

import numpy as np
import regex

from benchmarks.harness.corpus import start_news_server
from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.lexical_edges import LexicalEdge, compute_context_vectors, find_lexical_edges
from crossclaim.domain.documents import Document
from crossclaim.domain.text.sentences import extract_headline
from crossclaim.graphdb.documents.graphs import create_document_graph, create_lexical_edges, load_graphs
from crossclaim.graphdb.documents.queries import allocate_serial
from crossclaim.graphdb.events.assignment import add_document_to_event
from crossclaim.graphdb.store import GraphStore, Transaction
from crossclaim.models.loader import Models
from crossclaim.runtime.settings import load_settings
from crossclaim.training.corpora import read_records
from tests.support.processes import Server

MAX_LINKED_DOCUMENT_COUNT = 6
ROTATION_COSINE = 0.5
"""The cosine similarity between a derived vector and its original."""
_NAME_OR_DIGIT_PATTERN = regex.compile(r"\b[A-Z][a-z]{3,}|\d")


@dataclass(frozen=True)
class DocumentTemplate:
    """A real document from which synthetic ones are derived. `links` has its lexical edges by target document id."""

    document: Document
    graph: DocumentGraph
    links: dict[str, list[LexicalEdge]]


def load_templates(data_directory: Path, work_directory: Path) -> list[list[DocumentTemplate]]:
    """Return the real documents as templates, grouped by event. The NTREX translations are excluded."""
    document_ids = {
        record["id"]
        for corpus_name in ("cstnews", "ecbplus", "wikinews")
        for record in read_records(data_directory, f"news/{corpus_name}")
    }
    with start_news_server(data_directory, work_directory) as (server, store):
        stored_documents = sorted(
            (document for document in store.documents() if document.id in document_ids),
            key=lambda document: document.event,
        )
        stored_ids = [document.id for document in stored_documents]
        graphs_by_id = _open_graph_store(server).execute_read(load_graphs, stored_ids)
    vectors_by_id = {document_id: compute_context_vectors(graph) for document_id, graph in graphs_by_id.items()}
    templates_by_event = []
    for _, event_documents in groupby(stored_documents, lambda document: document.event):
        templates = []
        for document in event_documents:
            vectors = vectors_by_id[document.id]
            links = {
                template.document.id: find_lexical_edges(vectors, vectors_by_id[template.document.id])
                for template in templates[-MAX_LINKED_DOCUMENT_COUNT:]
            }
            templates.append(DocumentTemplate(document, graphs_by_id[document.id], links))
        templates_by_event.append(templates)
    return templates_by_event


def populate_store(server: Server, templates_by_event: list[list[DocumentTemplate]], document_count: int) -> None:
    """Write `document_count` documents to the store of `server`, in as many rounds over the templates as that takes."""
    graph_store = _open_graph_store(server)
    analysis_version = Models(load_settings()).get_analysis_version(has_input_tree=False)
    round_templates = (
        (round_index, template) for round_index in count() for templates in templates_by_event for template in templates
    )
    numbered_templates = list(enumerate(islice(round_templates, document_count), 1))

    def write_batch(tx: Transaction, batch: list[tuple[int, str, DocumentTemplate, DocumentGraph]]) -> None:
        for serial, id_suffix, template, graph in batch:
            document = template.document
            document_id = document.id + id_suffix
            copied_properties = {
                name: getattr(document, name)
                for name in ("language", "source", "published", "published_inferred", "fetched")
            }
            derived_properties = {
                "id": document_id,
                "headline": extract_headline(graph.text),
                "serial": serial,
                "accepted": serial,
                "analysed_by": analysis_version,
                "tolls": "[]",
            }
            create_document_graph(tx, copied_properties | derived_properties, graph)
            add_document_to_event(tx, document_id, document.event + id_suffix, "inferred")
            edges_by_target = {target_id + id_suffix: edges for target_id, edges in template.links.items()}
            create_lexical_edges(tx, document_id, edges_by_target)

    def write_round(round_items: list[tuple[int, tuple[int, DocumentTemplate]]]) -> None:
        round_index = round_items[0][1][0]
        derived_graphs = _derive_graphs([template.graph for _, (_, template) in round_items], round_index)
        rows = (
            (serial, f"~{round_index}" * bool(round_index), template, next(derived_graphs))
            for serial, (_, template) in round_items
        )
        while batch := list(islice(rows, 200)):
            graph_store.execute_unlocked_write(write_batch, batch)

    rounds = [list(round_items) for _, round_items in groupby(numbered_templates, lambda item: item[1][0])]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write_round, rounds))
    graph_store.execute_write(lambda tx: [allocate_serial(tx) for _ in range(document_count)])


def _derive_graphs(real_graphs: list[DocumentGraph], round_index: int) -> Iterator[DocumentGraph]:
    """Yield `real_graphs` with the character permutation and vector rotation of `round_index`, or unchanged for 0."""
    rng, dimension = random.Random(round_index), real_graphs[0].state_sums.shape[1]
    alphabets = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
    permuted_alphabets = ("".join(rng.sample(alphabet, len(alphabet))) for alphabet in alphabets)
    translation_table = str.maketrans("".join(alphabets), "".join(permuted_alphabets))
    basis = np.linalg.qr(np.random.default_rng(round_index).normal(size=(dimension, dimension)))[0]
    sine = (1 - ROTATION_COSINE**2) ** 0.5
    block_rotation = np.kron(np.eye(dimension // 2), [[ROTATION_COSINE, sine], [-sine, ROTATION_COSINE]])
    rotation = (basis @ block_rotation @ basis.T).astype(np.float32)
    for graph in real_graphs:
        if round_index:
            text = _NAME_OR_DIGIT_PATTERN.sub(lambda match: match[0].translate(translation_table), graph.text)
            yield replace(graph, text=text, state_sums=(graph.state_sums @ rotation).astype(np.float16))
        else:
            yield graph


def _open_graph_store(server: Server) -> GraphStore:
    return GraphStore.open_database(load_settings(**server.services))
