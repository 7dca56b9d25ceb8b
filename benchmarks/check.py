"""Time `check` over HTTP against the same NLI model in plain transformers, and on 200 documents against 6."""

import random
import statistics
from collections import Counter
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.harness.corpus import start_news_server, start_server
from benchmarks.harness.timing import compare_medians, measure_interleaved_ms, print_metrics
from crossclaim.client.store import Store
from crossclaim.domain.verdicts.verdict import LABELS
from crossclaim.runtime.downloads.pretrained import NLI_MODEL
from crossclaim.training.corpora import Record, read_records
from crossclaim.training.scoring.verdict_scores import compute_macro_f1

TEST_CLAIM_STRIDE = 7
WARMUP_CLAIM_COUNT = 12
CHUNK_TOKEN_COUNT = 512


class BaselineNliModel:
    """The base NLI model in plain transformers, which classifies the entire premise in chunks, in float32."""

    def __init__(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(NLI_MODEL.fetch_snapshot())
        self._model = AutoModelForSequenceClassification.from_pretrained(
            NLI_MODEL.fetch_snapshot(), dtype=torch.float32
        )

    @torch.no_grad()
    def predict_label(self, record: Record) -> str:
        """Return the label of the most confident chunk that is not neutral, or "neutral" if there is none."""
        premise = "\n".join(document["text"] for document in record["documents"])
        premise_ids, claim_ids = (
            self._tokenizer.encode(text, add_special_tokens=False) for text in (premise, record["hypothesis"])
        )
        cls_id, sep_id = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        premise_capacity = CHUNK_TOKEN_COUNT - len(claim_ids) - 3
        chunks = (
            [cls_id, *premise_ids[offset : offset + premise_capacity], sep_id, *claim_ids, sep_id]
            for offset in range(0, len(premise_ids), premise_capacity)
        )
        probabilities = torch.cat([self._model(torch.tensor([chunk])).logits for chunk in chunks]).softmax(1)
        non_neutral_predictions = [
            (float(row.max()), str(LABELS[row.argmax()])) for row in probabilities if row.argmax() != 1
        ]
        return max(non_neutral_predictions, default=(0, "neutral"))[1]


def compare_with_transformers(store: Store, data_directory: Path) -> None:
    """Print the latency and macro F1 of `check` and of `BaselineNliModel`.

    Each claim is checked once. Warm-up claims run first, so that the server has already processed most of the
    languages.
    """
    records = read_records(data_directory, "claims/crossnews-wide.test")[::TEST_CLAIM_STRIDE]
    warmup_records = read_records(data_directory, "claims/crossnews-wide.dev")[::3][:WARMUP_CLAIM_COUNT]
    store.ingest(
        {"id": f"{record['id']}/{index}", "event": record["id"], **document}
        for record in (*warmup_records, *records)
        for index, document in enumerate(record["documents"])
    )
    baseline, label_pairs, baseline_label_pairs = BaselineNliModel(), [], []
    baseline.predict_label(warmup_records[0])
    for record in warmup_records:
        store.check(record["hypothesis"], events=[record["id"]])

    def check_record(record: Record) -> None:
        verdict = store.check(record["hypothesis"], events=[record["id"]])
        label_pairs.append((record["label"], str(verdict.label)))

    def check_with_baseline(record: Record) -> None:
        baseline_label_pairs.append((record["label"], baseline.predict_label(record)))

    durations_ms, baseline_durations_ms = measure_interleaved_ms(
        (partial(check_record, record), partial(check_with_baseline, record)) for record in records
    )
    for average in (statistics.median, statistics.fmean):
        check_ms, baseline_ms = average(durations_ms), average(baseline_durations_ms)
        print_metrics(
            check=average.__name__,
            ms=round(check_ms),
            beside_ms=round(baseline_ms),
            times_faster=round(baseline_ms / check_ms, 1),
        )
    print_metrics(
        claims=len(records),
        macro_f1=round(compute_macro_f1(label_pairs), 1),
        beside_macro_f1=round(compute_macro_f1(baseline_label_pairs), 1),
    )


def compare_large_with_small_scope(store: Store, data_directory: Path) -> None:
    """Time `check` on the largest event against six of its documents, two of which are the claim's source article."""
    event = max(store.events(), key=lambda candidate: candidate.document_count)
    article_by_document_id = {record["id"]: record["article"] for record in read_records(data_directory, "news/ntrex")}
    rng = random.Random(0)
    document_ids = [document.id for document in store.event(event.id).documents()]
    document_counts_by_article = Counter(article_by_document_id.get(document_id) for document_id in document_ids)
    claims = [
        record
        for split in ("test", "dev")
        for record in read_records(data_directory, f"claims/crossnews.{split}")
        if document_counts_by_article[record["article"]] > 2
    ]

    def build_workloads(record: Record) -> tuple[partial, partial]:
        source_ids = [
            document_id for document_id in document_ids if article_by_document_id.get(document_id) == record["article"]
        ]
        distractor_ids = [document_id for document_id in document_ids if document_id not in source_ids]
        sample_ids = rng.sample(source_ids, 2) + rng.sample(distractor_ids, 4)
        check_claim = partial(store.check, record["hypothesis"])
        check_claim(documents=rng.sample(source_ids, 1))
        return partial(check_claim, events=[event.id]), partial(check_claim, documents=sample_ids)

    for record in claims[1::20]:
        store.check(record["hypothesis"], events=[event.id])
    timings = compare_medians(map(build_workloads, claims[::6]))
    print_metrics(check="large beside six", reports=event.document_count, **timings)


def main(data_directory: Path, work_directory: Path) -> None:
    with start_server(work_directory / "wide") as (_, store):
        compare_with_transformers(store, data_directory)
    with start_news_server(data_directory, work_directory) as (_, store):
        compare_large_with_small_scope(store, data_directory)
