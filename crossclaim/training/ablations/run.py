"""`crossclaim ablate`: measure the contribution of each part of a configuration on crossnews."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from statistics import fmean

import torch
from sacrebleu import corpus_bleu
from tqdm import tqdm

from crossclaim.domain.languages.word_patterns import split_words
from crossclaim.domain.verdicts.verdict import LABELS
from crossclaim.models.checking.fusion import LEXICAL_EDGE_TYPE
from crossclaim.models.loader import Models
from crossclaim.training.ablations.heads_model import HeadsExperiment
from crossclaim.training.ablations.trainer import EdgeTransform, Experiment, train_network
from crossclaim.training.corpora import Record, group_by_triple, read_records
from crossclaim.training.paper.train import PaperExperiment
from crossclaim.training.scoring.verdict_scores import compute_bootstrap_interval, compute_macro_f1
from crossclaim.training.verdict_model.crossnews_cases import TrainingCase

SEED_COUNT = 3
HELD_OUT_LANGUAGES = ("el", "he", "ko", "tr")
"""Claims with a document in one of these languages are excluded from training."""


def _keep_all_documents(case: TrainingCase) -> TrainingCase:
    return case


def _keep_first_document(case: TrainingCase) -> TrainingCase:
    evidence = case.evidence and tuple(span for span in case.evidence if not span[0])
    return replace(case, texts=case.texts[:1], evidence=evidence)


def _remove_documents(case: TrainingCase) -> TrainingCase:
    return replace(case, texts=("News.",), evidence=None)


@dataclass(frozen=True)
class _Variant:
    case_transform: Callable[[TrainingCase], TrainingCase] = _keep_all_documents
    edge_transform: EdgeTransform = lambda edge_index, edge_type: (edge_index, edge_type)
    use_explanation_loss: bool = True


_VARIANTS = {
    "whole": _Variant(),
    "no graph": _Variant(edge_transform=lambda edge_index, edge_type: (edge_index[:, :0], edge_type[:0])),
    "no relation types": _Variant(
        edge_transform=lambda edge_index, edge_type: (edge_index, edge_type * (edge_type == LEXICAL_EDGE_TYPE))
    ),
    "no lexical edges": _Variant(
        edge_transform=lambda edge_index, edge_type: (
            edge_index[:, edge_type != LEXICAL_EDGE_TYPE],
            edge_type[edge_type != LEXICAL_EDGE_TYPE],
        )
    ),
    "no explanation loss": _Variant(use_explanation_loss=False),
    "one document": _Variant(_keep_first_document),
    "claim only": _Variant(_remove_documents),
}


def run_ablations(
    data_directory: Path, configuration: str, split: str, models: Models, train_fraction: float = 1
) -> Iterator[dict[str, object]]:
    """Yield the scores on `split` of each variant, trained on `train_fraction` of the training claims.

    Samples are computed once for each case transform.
    """
    experiment: Experiment = PaperExperiment(models) if configuration == "paper" else HeadsExperiment(models)
    train_records = [
        record
        for record in read_records(data_directory, "claims/crossnews.train")
        if not set(_get_languages(record)) & set(HELD_OUT_LANGUAGES)
    ]
    train_triples = group_by_triple(train_records)
    test_triples = group_by_triple(read_records(data_directory, f"claims/crossnews.{split}"))
    train_triples = random.Random(0).sample(train_triples, ceil(train_fraction * len(train_triples)))
    test_records = [record for triple in test_triples for record in triple]

    def build_sample(triple: list[Record], variant: _Variant) -> object:
        return experiment.build_sample([variant.case_transform(TrainingCase.from_record(record)) for record in triple])

    sample_cache: dict[Callable[[TrainingCase], TrainingCase], list[list[object]]] = {}
    for name, variant in _VARIANTS.items():
        if variant.case_transform not in sample_cache:
            sample_cache[variant.case_transform] = [
                [build_sample(triple, variant) for triple in tqdm(triples, name, disable=None)]
                for triples in (train_triples, test_triples)
            ]
        train_samples, test_samples = (
            [experiment.transform_edges(sample, variant.edge_transform) for sample in samples]
            for samples in sample_cache[variant.case_transform]
        )
        runs = []
        for seed in range(SEED_COUNT):
            network = train_network(
                experiment, train_samples, models.device, seed, use_explanation_loss=variant.use_explanation_loss
            )
            with torch.no_grad():
                runs.append(
                    [prediction for sample in test_samples for prediction in experiment.predict_sample(network, sample)]
                )
        yield {"configuration": configuration, "variant": name, **_score_runs(test_records, runs)}


def _score_runs(records: Sequence[Record], runs: list[list[tuple[int, str]]]) -> dict[str, object]:
    """Return the scores of `runs`, one run per seed. `interval` and `languages` pool the predictions of all runs."""
    pairs_by_run = [
        [(record["label"], str(LABELS[label_index])) for record, (label_index, _) in zip(records, run, strict=True)]
        for run in runs
    ]
    pooled_pairs = [label_pair for label_pairs in pairs_by_run for label_pair in label_pairs]
    pairs_by_language = defaultdict(list)
    for record, label_pair in zip([*records] * len(runs), pooled_pairs, strict=True):
        for language in set(_get_languages(record)):
            pairs_by_language[language + " (left out)" * (language in HELD_OUT_LANGUAGES)].append(label_pair)
    return {
        "macro_f1": round(fmean(map(compute_macro_f1, pairs_by_run)), 1),
        "seeds": [round(compute_macro_f1(label_pairs), 1) for label_pairs in pairs_by_run],
        "interval": compute_bootstrap_interval([*records] * len(runs), pooled_pairs),
        "explanation_bleu": round(fmean(_compute_bleu(records, [text for _, text in run]) for run in runs), 1),
        "languages": {
            language: round(compute_macro_f1(label_pairs), 1)
            for language, label_pairs in sorted(pairs_by_language.items())
        },
    }


def _compute_bleu(records: Sequence[Record], explanations: list[str]) -> float:
    """Return the corpus BLEU-4 of `explanations` against the gold evidence.

    The tokens are words, or characters in a script without spaces.
    """
    hypotheses, references = [], []
    for case, explanation in zip(map(TrainingCase.from_record, records), explanations, strict=True):
        if case.evidence:
            hypotheses.append(" ".join(split_words(explanation)))
            evidence_texts = (case.texts[index][start:end] for index, start, end in case.evidence)
            references.append(" ".join(word for text in evidence_texts for word in split_words(text)))
    return corpus_bleu(hypotheses, [references], tokenize="none", force=True).score


def _get_languages(record: Record) -> list[str]:
    return [document["language"] for document in record["documents"]]
