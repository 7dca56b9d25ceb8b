"""Convert cases to the verdict model's training examples: train the ranker, then build one model input per case."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.rst_tree import Offsets
from crossclaim.domain.verdicts.verdict import LABELS
from crossclaim.models.checking.candidates import Candidate, find_candidates
from crossclaim.models.checking.model_input import ModelInput, build_model_input
from crossclaim.models.checking.retrieval import Ranker, select_passages
from crossclaim.models.checking.verdict_heads import VerdictLogits, combine_clause_logits
from crossclaim.models.checking.verdict_model import MAX_TOKEN_BUDGET, VerdictModel
from crossclaim.models.loader import Models
from crossclaim.training.optimizer import Optimizer
from crossclaim.training.verdict_model.crossnews_cases import DocumentSpan, TrainingCase, overlaps_any_span

_MIN_PARAPHRASE_SIMILARITY = 0.75
_RANKER_STEP_COUNT = 600
_MAX_GROUP_SIZE = 4
"""Up to this many examples with the same texts stay adjacent when the examples are shuffled."""


@dataclass(frozen=True, eq=False)
class TrainingExample:
    model_input: ModelInput
    target_probabilities: Tensor
    """[3]: one-hot for most cases."""
    evidence_targets: Tensor | None
    """[P]: 1 for each passage that is evidence."""
    clause_targets: tuple[tuple[int, int, int], ...]
    """(start clause index, stop clause index, label index) for each range of clauses with a known combined label."""

    @property
    def label(self) -> int:
        return int(self.target_probabilities.argmax())


def compute_example_loss(scores: VerdictLogits, example: TrainingExample) -> Tensor:
    """Return the sum of the classification loss (equation 13), the explanation loss (equation 11) and a clause loss."""
    loss = nn.functional.cross_entropy(scores.labels[0], example.target_probabilities.to(scores.labels.device))
    for start, stop, label in example.clause_targets:
        loss = loss - 0.25 * combine_clause_logits(scores.labels[1 + start : 1 + stop])[label].clamp_min(1e-6).log()
    if example.evidence_targets is not None:
        evidence_targets = example.evidence_targets.to(scores.evidence.device)
        loss = loss + nn.functional.binary_cross_entropy_with_logits(scores.evidence[0], evidence_targets)
    return loss


def build_examples(
    cases: list[TrainingCase],
    models: Models,
    verdict_model: VerdictModel,
    rng: random.Random,
    *,
    train_ranker: bool,
    use_full_budget: bool = False,
) -> list[TrainingExample]:
    """Return shuffled training examples for `cases`. Each model input includes the evidence of its case.

    Unless `use_full_budget` is set, inputs are shorter than at inference time, which saves hours of training. With
    `train_ranker`, the ranker is trained first. Cases with the same texts stay adjacent, so that one optimizer step
    contrasts them.
    """
    analyze_text, build_claim = cache(models.analyze_text), cache(models.build_claim)
    claims = [build_claim(case.claim) for case in tqdm(cases, "Embedding claims", disable=None)]
    premises = [[analyze_text(text) for text in case.texts] for case in tqdm(cases, "Parsing", disable=None)]
    candidate_lists = [find_candidates(claim, graphs) for claim, graphs in zip(claims, premises, strict=True)]
    evidence_masks = [
        _build_overlap_mask(candidates, graphs, case.evidence or ())
        for case, graphs, candidates in zip(cases, premises, candidate_lists, strict=True)
    ]
    if train_ranker:
        ranker_indices = [index for index, case in enumerate(cases) if case.evidence and not case.withheld_spans]
        ranker_candidates = [candidate for index in ranker_indices for candidate in candidate_lists[index]]
        ranker_mask = np.concatenate([evidence_masks[index] for index in ranker_indices])
        _train_ranker(verdict_model.ranker, ranker_candidates, ranker_mask)

    examples_by_texts = defaultdict(list)
    for case, claim, graphs, candidates, evidence_mask in zip(
        cases, claims, premises, candidate_lists, evidence_masks, strict=True
    ):
        withheld_mask = _build_overlap_mask(candidates, graphs, case.withheld_spans)
        keep_mask = evidence_mask | ~_build_paraphrase_mask(candidates, withheld_mask)
        candidates = [candidate for candidate, is_kept in zip(candidates, keep_mask, strict=True) if is_kept]
        evidence_mask = evidence_mask[keep_mask]
        if not candidates:
            continue
        token_counts = verdict_model.reader.count_tokens([candidate.text for candidate in candidates])
        if case.token_budget:
            token_budget = case.token_budget
        elif use_full_budget:
            token_budget = verdict_model.compute_token_budget(claim)
        else:
            token_budget = int(rng.triangular(90, MAX_TOKEN_BUDGET, 130))
        passages = select_passages(
            candidates,
            verdict_model.ranker.score_candidates(candidates),
            token_counts,
            graphs,
            token_budget,
            np.flatnonzero(evidence_mask),
        )
        evidence_targets = torch.tensor(
            [float(evidence_mask[candidates.index(passage.candidate)]) for passage in passages]
        )
        probabilities = torch.tensor(case.target_probabilities or [float(label is case.label) for label in LABELS])
        model_input = build_model_input(claim, passages, graphs, verdict_model.reader)
        example = TrainingExample(
            model_input,
            probabilities,
            None if case.evidence is None else evidence_targets,
            _build_clause_targets(case, claim.clauses),
        )
        examples_by_texts[case.texts].append(example)
    groups = [
        group[start : start + _MAX_GROUP_SIZE]
        for group in examples_by_texts.values()
        for start in range(0, len(group), _MAX_GROUP_SIZE)
    ]
    return [example for group in rng.sample(groups, len(groups)) for example in group]


def _build_clause_targets(case: TrainingCase, clauses: Sequence[Offsets]) -> tuple[tuple[int, int, int], ...]:
    """Return a labelled clause range for each part of `case`, or a single range if the parts do not match `clauses`."""
    stops = [sum(end <= stop + 1 for _, end in clauses) for stop, _ in case.part_labels]
    if (
        not stops
        or not stops[0]
        or abs(clauses[stops[0] - 1][1] - case.part_labels[0][0]) > 1
        or stops[0] == len(clauses)
    ):
        return ((0, len(clauses), LABELS.index(case.label)),)
    clause_ranges = zip([0, *stops], stops, case.part_labels, strict=False)
    return tuple((start, stop, LABELS.index(label)) for start, stop, (_, label) in clause_ranges)


def _build_overlap_mask(
    candidates: list[Candidate], graphs: list[DocumentGraph], spans: Sequence[DocumentSpan]
) -> np.ndarray:
    """Return a mask of the `candidates` that overlap any of `spans`."""
    candidate_spans = (
        (candidate.document_index, *graphs[candidate.document_index].get_offsets(*candidate.edus))
        for candidate in candidates
    )
    return np.array([overlaps_any_span(span, spans) for span in candidate_spans])


def _build_paraphrase_mask(candidates: list[Candidate], withheld_mask: np.ndarray) -> np.ndarray:
    """Return a mask of the withheld `candidates` and their paraphrases, such as a headline that restates the lead."""
    vectors = np.stack([candidate.vector for candidate in candidates])
    return (vectors @ vectors[withheld_mask].T > _MIN_PARAPHRASE_SIMILARITY).any(axis=1)


def _train_ranker(ranker: Ranker, candidates: list[Candidate], evidence_mask: np.ndarray) -> None:
    device = next(ranker.parameters()).device
    features = torch.from_numpy(np.stack([candidate.features for candidate in candidates])).to(device)
    targets = torch.from_numpy(evidence_mask).float().to(device)
    optimizer = Optimizer([(ranker.parameters(), 3e-2)], _RANKER_STEP_COUNT)
    for _ in range(_RANKER_STEP_COUNT):
        nn.functional.binary_cross_entropy_with_logits(ranker(features), targets).backward()
        optimizer.step()
