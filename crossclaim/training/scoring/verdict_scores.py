"""Score verdicts against a claim set."""

import random
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from sklearn.metrics import f1_score

from crossclaim.domain.verdicts.verdict import Label, Verdict
from crossclaim.training.corpora import Record

_RESAMPLE_COUNT = 1000


def score_verdicts(records: Sequence[Record], verdicts: Sequence[Verdict]) -> dict[str, object]:
    """Return the scores of `verdicts` against `records`, in percent except for `calibration_error`.

    In a two-way set, neutral and contradiction both count as not_entailment.
    """
    is_two_way = any(record["label"] == "not_entailment" for record in records)
    label_pairs = [
        (record["label"], "not_entailment" if is_two_way and verdict.label != "entailment" else str(verdict.label))
        for record, verdict in zip(records, verdicts, strict=True)
    ]
    scores: dict[str, object] = {"claims": len(records), "macro_f1": round(compute_macro_f1(label_pairs), 1)}
    confidences = [_get_confidence(verdict, is_two_way) for verdict in verdicts]
    scores["calibration_error"] = round(compute_calibration_error(label_pairs, confidences), 3)
    if "kind" in records[0] and "article" not in records[0]:
        non_entailed_predictions = [predicted for gold, predicted in label_pairs if gold != "entailment"]
        false_entailment_count = non_entailed_predictions.count("entailment")
        scores["false_called_entailed"] = round(100 * false_entailment_count / len(non_entailed_predictions), 1)
        scores["right"] = round(100 * fmean(gold == predicted for gold, predicted in label_pairs), 1)
    if "article" in records[0]:
        scores["macro_f1_interval"] = compute_bootstrap_interval(records, label_pairs)
    if "pair" in records[0]:
        pair_groups = _group_label_pairs(records, label_pairs, "pair")
        correct_flags = [all(gold == predicted for gold, predicted in group) for group in pair_groups]
        scores["both_right"] = round(100 * fmean(correct_flags), 1)
    evidence_scores = [
        compute_evidence_f1(record["evidence"], verdict)
        for record, verdict in zip(records, verdicts, strict=True)
        if record.get("evidence")
    ]
    if evidence_scores:
        scores["evidence_f1"] = round(fmean(evidence_scores), 1)
    return scores


def compute_macro_f1(label_pairs: Sequence[tuple[str, str]], labels: Sequence[str] = ()) -> float:
    """Return the mean F1 of `labels` in percent, from (gold, predicted) pairs. The default is every gold label.

    >>> label_pairs = [("entailment", "entailment"), ("neutral", "entailment")] + [("neutral", "neutral")] * 2
    >>> round(compute_macro_f1(label_pairs), 1)
    73.3
    >>> round(compute_macro_f1(label_pairs, ["neutral"]), 1)
    80.0
    """
    gold, predicted = zip(*label_pairs, strict=True)
    return 100 * float(f1_score(gold, predicted, labels=labels or sorted(set(gold)), average="macro", zero_division=0))


def compute_calibration_error(label_pairs: Sequence[tuple[str, str]], confidences: Sequence[float]) -> float:
    """Return the expected calibration error over ten bins of equal width.

    Two predictions with confidence 0.75, of which one is correct:

    >>> compute_calibration_error([("neutral", "neutral"), ("neutral", "entailment")], [0.75, 0.75])
    0.25
    """
    gap_by_bin: defaultdict[int, float] = defaultdict(float)
    for (gold, predicted), confidence in zip(label_pairs, confidences, strict=True):
        gap_by_bin[min(int(10 * confidence), 9)] += (gold == predicted) - confidence
    return sum(map(abs, gap_by_bin.values())) / len(label_pairs)


def _get_confidence(verdict: Verdict, is_two_way: bool) -> float:
    is_merged_label = is_two_way and verdict.label is not Label.ENTAILMENT
    return 1 - verdict.probabilities[Label.ENTAILMENT] if is_merged_label else verdict.probabilities[verdict.label]


def compute_evidence_f1(gold_alternatives: Sequence[Sequence[Sequence[int]]], verdict: Verdict) -> float:
    """Return the character-level F1 of `verdict.evidence`, in percent, against the best of `gold_alternatives`."""
    cited_characters = {
        (passage.document, offset) for passage in verdict.evidence for offset in range(passage.start, passage.end)
    }
    gold_sets = (
        {(index, offset) for index, start, end in spans for offset in range(start, end)} for spans in gold_alternatives
    )
    return max(200 * len(cited_characters & gold) / max(len(cited_characters) + len(gold), 1) for gold in gold_sets)


def _group_label_pairs(
    records: Sequence[Record], label_pairs: list[tuple[str, str]], key: str
) -> list[list[tuple[str, str]]]:
    groups = defaultdict(list)
    for record, pair in zip(records, label_pairs, strict=True):
        groups[record[key]].append(pair)
    return list(groups.values())


def compute_bootstrap_interval(records: Sequence[Record], label_pairs: list[tuple[str, str]]) -> list[float]:
    """Return the 95% bootstrap interval of macro F1, resampling whole articles since their claims are correlated."""
    rng, article_groups = random.Random(0), _group_label_pairs(records, label_pairs, "article")
    samples = (
        [pair for group in rng.choices(article_groups, k=len(article_groups)) for pair in group]
        for _ in range(_RESAMPLE_COUNT)
    )
    scores = sorted(map(compute_macro_f1, samples))
    return [round(scores[_RESAMPLE_COUNT // 40], 1), round(scores[-_RESAMPLE_COUNT // 40], 1)]
