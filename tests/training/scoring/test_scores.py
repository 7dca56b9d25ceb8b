from dataclasses import replace

import pytest

from crossclaim.domain.verdicts.verdict import Evidence, Label, Verdict
from crossclaim.training.corpora import GoldDocument
from crossclaim.training.scoring.event_scores import score_clustering
from crossclaim.training.scoring.parseval import compute_parseval
from crossclaim.training.scoring.verdict_scores import (
    compute_calibration_error,
    compute_evidence_f1,
    compute_macro_f1,
    score_verdicts,
)
from crossclaim.training.verdict_model.case_templates import expand_template, iter_short_templates, load_suite
from tests.support.trees import build_graph


def create_verdict(label, *spans):
    """Return a verdict with `label` and one evidence passage for each (document, start, end) in `spans`."""
    passages = tuple(Evidence(*span, "", 1.0, None, None) for span in spans)
    return replace(Verdict.create_without_evidence("A claim.", ()), label=Label(label), evidence=passages)


def test_parseval_compares_spans_by_their_offsets():
    gold_graph = build_graph(["a", "b", "c"], [(0, 1, 3, "NS", "causal"), (1, 2, 3, "NN", "contrast")])
    predicted_graph = build_graph(["a", "b c"], [(0, 1, 2, "NS", "purpose")])
    # The prediction has 1 of 2 boundaries, 1 of 2 spans and no false positives: F1 = 2 * 1 / (2 + 1).
    assert compute_parseval(
        [(GoldDocument(gold_graph.text, gold_graph.edus, gold_graph.tree, True), predicted_graph)]
    ) == {
        "segmentation": 66.7,
        "span": 66.7,
        "nuclearity": 66.7,
        "relation": 0.0,
        "full": 0.0,
    }


def test_macro_f1_weights_labels_equally():
    assert compute_macro_f1([("a", "a"), ("a", "a"), ("a", "b"), ("b", "b")]) == pytest.approx((80 + 200 / 3) / 2)


def test_evidence_is_scored_against_the_best_alternative():
    assert compute_evidence_f1([[[1, 0, 10]], [[0, 0, 30]]], create_verdict("entailment", (0, 0, 10))) == 50


def test_pair_is_correct_only_if_both_predictions_are_correct():
    records = [{"pair": pair, "label": label} for pair in "xy" for label in ("entailment", "neutral")]
    verdicts = [create_verdict(label) for label in ("entailment", "neutral", "entailment", "entailment")]
    assert score_verdicts(records, verdicts)["both_right"] == 50


def test_b_cubed_and_pairwise_f1_with_one_misclustered_document():
    scores = score_clustering([("a", "1"), ("a", "1"), ("a", "2"), ("b", "2")])
    precision, recall = (1 + 1 + 1 / 2 + 1 / 2) / 4, (2 / 3 + 2 / 3 + 1 / 3 + 1) / 4
    assert scores["b_cubed"] == round(200 * precision * recall / (precision + recall), 1)
    assert scores["pairwise"] == 200 * 1 / (3 + 2)


def test_calibration_error_weights_bins_by_size():
    label_pairs = [("a", "a"), ("a", "b"), ("a", "a"), ("a", "a")]
    assert compute_calibration_error(label_pairs, [0.95, 0.95, 0.65, 0.65]) == pytest.approx((0.45 + 0.35) / 2)


def test_template_expansion_varies_one_slot_per_case():
    assert list(expand_template("[Two|Six] cars [may burn||burnt]{ here}.")) == [
        ("Two cars may burn.", "entailment"),
        ("Six cars may burn.", "contradiction"),
        ("Two cars burnt.", "neutral"),
        ("Two cars may burn here.", "neutral"),
    ]


def test_evaluation_suite_is_disjoint_from_training_cases():
    suite_texts = {record["documents"][0]["text"] for record in load_suite()}
    assert len(load_suite()) >= 200
    assert not suite_texts & {case.premise for case in iter_short_templates("small_cases")}
