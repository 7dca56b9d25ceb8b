"""Time ingestion from a file to a queryable graph against two encoders that only embed the same text."""

import json
import tempfile
from itertools import pairwise
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.harness.corpus import start_server
from benchmarks.harness.timing import measure_seconds, print_metrics
from crossclaim.client.store import Store
from crossclaim.domain.text.sentences import find_breaks
from crossclaim.models.backbones.query_embedder import QueryEmbedder
from crossclaim.runtime.downloads.pretrained import LARGE_ENCODER
from crossclaim.runtime.settings import load_settings
from crossclaim.training.corpora import Record, read_records
from crossclaim.training.scoring.event_scores import to_input_documents

WARMUP_DOCUMENT_COUNT = 300
WINDOW_TOKEN_COUNT = 510


def measure_large_encoder_seconds(texts: list[str]) -> float:
    """Time `LARGE_ENCODER` on `texts`, in unpadded windows of `WINDOW_TOKEN_COUNT` tokens."""
    tokenizer = AutoTokenizer.from_pretrained(LARGE_ENCODER.fetch_snapshot())
    model = AutoModel.from_pretrained(LARGE_ENCODER.fetch_snapshot())

    @torch.no_grad()
    def encode_texts(input_texts: list[str]) -> None:
        for token_ids in tokenizer(input_texts, add_special_tokens=False)["input_ids"]:
            for offset in range(0, len(token_ids), WINDOW_TOKEN_COUNT):
                model(torch.tensor([[0, *token_ids[offset : offset + WINDOW_TOKEN_COUNT], 2]]))

    encode_texts(texts[:1])
    return measure_seconds(lambda: encode_texts(texts))


def measure_fastembed_seconds(texts: list[str]) -> float:
    """Time fastembed on the sentences of `texts`, because it truncates longer inputs.

    The sentences are sorted by length, which is its best case.
    """
    embedder = QueryEmbedder(load_settings().cache)
    sentences = [text[start:end] for text in texts for start, end in pairwise([*find_breaks(text), len(text)])]
    embedder.embed_texts(sentences[:50])
    return measure_seconds(lambda: embedder.embed_texts(sorted(sentences, key=lambda sentence: len(sentence.encode()))))


def measure_ingest_seconds(store: Store, records: list[Record], path: Path) -> tuple[float, float]:
    """Return the seconds until `records` are queryable, and the seconds until their events have also been compared."""
    path.write_text("\n".join(map(json.dumps, to_input_documents(records))))
    ingest_seconds = measure_seconds(lambda: store.ingest(path))
    event_ids = {store.document(record["id"]).event for record in records}
    comparison_seconds = measure_seconds(lambda: [store.event(event_id).compare() for event_id in event_ids])
    return ingest_seconds, ingest_seconds + comparison_seconds


def main(data_directory: Path, _work_directory: Path) -> None:
    """Time each set after ingesting warm-up documents, because Neo4j is slow until the JIT compiler has run."""
    wikinews, ecbplus, ntrex = (
        read_records(data_directory, f"news/{corpus_name}") for corpus_name in ("wikinews", "ecbplus", "ntrex")
    )
    articles = list(dict.fromkeys(record["article"] for record in ntrex if record["split"] == "test"))[:3]
    records_by_set = {
        "independent reports": wikinews[-30:] + ecbplus[-30:],
        "three reports in 26 languages": [record for record in ntrex if record["article"] in articles],
    }
    warmup_records = (
        wikinews[: WARMUP_DOCUMENT_COUNT - 86]
        + ecbplus[:60]
        + [record for record in ntrex if record["article"] == ntrex[0]["article"]]
    )
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        start_server(Path(temporary_directory, "home")) as (_, store),
    ):
        warmup_seconds = measure_seconds(lambda: store.ingest(to_input_documents(warmup_records)))
        print_metrics(ingest="into a new store", reports=len(warmup_records), seconds=round(warmup_seconds, 1))
        timings = {
            set_name: measure_ingest_seconds(store, records, Path(temporary_directory, "given.jsonl"))
            for set_name, records in records_by_set.items()
        }
    for set_name, (ingest_seconds, total_seconds) in timings.items():
        texts = [record["text"] for record in records_by_set[set_name]]
        xlm_r_seconds, embedder_seconds = measure_large_encoder_seconds(texts), measure_fastembed_seconds(texts)
        durations = {
            "seconds": ingest_seconds,
            "with_comparison": total_seconds,
            "xlm_r_large": xlm_r_seconds,
            "fastembed": embedder_seconds,
        }
        ratios = {
            "times_faster_than_xlm_r": xlm_r_seconds / ingest_seconds,
            "share_of_fastembed_rate": embedder_seconds / ingest_seconds,
        }
        metrics = {key: round(value, 2) for key, value in (durations | ratios).items()}
        print_metrics(ingest=set_name, reports=len(texts), **metrics)
