"""Score the whole path from ingest to verdict: claims and drafts against a store of similar events."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from crossclaim.domain.verdicts.verdict import Label, Sentence
from crossclaim.models.loader import Models
from crossclaim.training.corpora import Record, read_records
from crossclaim.training.scoring.percentages import compute_percentage
from crossclaim.training.scoring.temporary_store import open_temporary_store


def score_desk(data_directory: Path, split: str, models: Models) -> dict[str, object]:
    """Ingest the reports without their gold events, and check each claim and draft against the whole store."""
    reports, claims, drafts = (
        read_records(data_directory, f"desk/{name}.{split}") for name in ("reports", "claims", "drafts")
    )
    random.Random(0).shuffle(reports)
    documents = [{key: value for key, value in report.items() if key != "event"} for report in reports]
    with open_temporary_store(documents, models.settings) as store:
        labels = [
            store.check(claim["hypothesis"]).label for claim in tqdm(claims, "Checking", disable=None, leave=False)
        ]
        sentence_results = []
        for draft in drafts:
            verdict = store.check(" ".join(sentence["text"] for sentence in draft["sentences"]))
            sentence_results += compare_draft_sentences(draft["sentences"], verdict.sentences)
    return {
        "reports": len(reports),
        **score_claim_labels(claims, labels),
        "draft_sentences": len(sentence_results),
        "draft_sentences_right": compute_percentage(sentence_results),
    }


def score_claim_labels(claims: Sequence[Record], labels: Sequence[Label]) -> dict[str, object]:
    """Return percentages of `claims`, and each kind's [correct count, total count]."""
    results_by_kind, supported_flags_by_truth = defaultdict(list), defaultdict(list)
    for claim, label in zip(claims, labels, strict=True):
        results_by_kind[claim["kind"]].append(_is_correct(claim["label"], label))
        supported_flags_by_truth[claim["label"] == Label.ENTAILMENT].append(label is Label.ENTAILMENT)
    return {
        "claims": len(claims),
        "right": compute_percentage([result for results in results_by_kind.values() for result in results]),
        "true_supported": compute_percentage(supported_flags_by_truth[True]),
        "false_or_open_not_supported": compute_percentage([not flag for flag in supported_flags_by_truth[False]]),
        "kinds": {kind: [sum(results), len(results)] for kind, results in sorted(results_by_kind.items())},
    }


def compare_draft_sentences(gold_sentences: Sequence[Record], sentences: Sequence[Sentence]) -> list[bool]:
    """Return whether each gold sentence is correct. One that was skipped, split or joined to another is not."""
    label_by_text = {sentence.text: sentence.label for sentence in sentences}
    return [
        gold["text"] in label_by_text and _is_correct(gold["label"], label_by_text[gold["text"]])
        for gold in gold_sentences
    ]


def _is_correct(gold_label: str, label: Label) -> bool:
    return label is not Label.ENTAILMENT if gold_label == "not_entailment" else label == gold_label
