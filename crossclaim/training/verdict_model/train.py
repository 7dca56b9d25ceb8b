"""Train the verdict model (the NLI adapter, RST-GAT and both heads, jointly), then calibrate it on the dev split."""

import logging
import random
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from torch import nn
from tqdm import tqdm

from crossclaim.domain.verdicts.verdict import LABELS
from crossclaim.models import weights
from crossclaim.models.checking.candidates import find_candidates
from crossclaim.models.checking.model_input import ModelInput, build_model_input
from crossclaim.models.checking.verdict_model import VerdictModel
from crossclaim.models.loader import Models
from crossclaim.runtime.atomic_write import write_atomically
from crossclaim.training.corpora import read_records
from crossclaim.training.optimizer import Optimizer, save_weights
from crossclaim.training.verdict_model.article_cases import build_full_article_cases
from crossclaim.training.verdict_model.crossnews_cases import TrainingCase, build_crossnews_cases, read_train_articles
from crossclaim.training.verdict_model.examples import TrainingExample, build_examples, compute_example_loss
from crossclaim.training.verdict_model.short_cases import build_short_cases

log = logging.getLogger(__name__)

_BATCH_SIZE = 8
_MICRO_BATCH_SIZE = 4
_CHECKPOINT_INTERVAL_STEPS = 50
_CALIBRATION_SETS = ("claims/crossnews.dev", "claims/crossnews-pairs.dev")


def train_verdict_model(data_directory: Path, output_path: Path, models: Models) -> None:
    """Train a verdict model and save it to `output_path`. An interrupted run resumes from a checkpoint next to it."""
    torch.manual_seed(0)
    model = models.compute.to_device(VerdictModel(models.compute.dtype), is_training=True)
    checkpoint_path = output_path.with_suffix(".checkpoint")
    state = _load_checkpoint(model, checkpoint_path) or {
        "step": 0,
        "lessons": _build_all_examples(data_directory, models, model),
    }
    _run_training_loop(model, state, checkpoint_path)
    model.eval()
    calibration_cases = [
        TrainingCase.from_record(record) for name in _CALIBRATION_SETS for record in read_records(data_directory, name)
    ]
    _calibrate_model(model, calibration_cases, models)
    save_weights(model.get_trainable_weights(), output_path)
    checkpoint_path.unlink()


def finetune_verdict_model(cases: list[TrainingCase], output_path: Path, models: Models) -> None:
    """Fine-tune the current verdict model on `cases` and save it to `output_path`.

    Its ranker and calibration are unchanged.
    """
    weights_path = weights.locate_file(weights.VERDICT_MODEL_FILE, models.settings)
    current_model = VerdictModel.from_file(weights_path, models.compute.dtype)
    model = models.compute.to_device(current_model, is_training=True)
    checkpoint_path = output_path.with_suffix(".own-checkpoint")
    state = _load_checkpoint(model, checkpoint_path) or {
        "step": 0,
        "lessons": build_examples(cases, models, model, random.Random(0), train_ranker=False),
    }
    _run_training_loop(model, state, checkpoint_path)
    save_weights(model.get_trainable_weights(), output_path)
    checkpoint_path.unlink()


def _load_checkpoint(model: VerdictModel, checkpoint_path: Path) -> dict[str, Any]:
    """Load the checkpoint's weights into `model` and return its training state, which is empty if there is no file."""
    with torch.serialization.safe_globals([TrainingExample, ModelInput]):
        state: dict[str, Any] = torch.load(checkpoint_path) if checkpoint_path.exists() else {}
    model.load_state_dict(state.get("weights", {}), strict=False)
    return state


def _build_all_examples(data_directory: Path, models: Models, model: VerdictModel) -> list[TrainingExample]:
    """Return the examples for every kind of case, shuffled together.

    Training on one kind after another causes catastrophic forgetting of the first.
    """
    rng, predict_base_nli = random.Random(0), models.base_nli_model.predict_probabilities
    generated_cases = [
        *build_crossnews_cases(data_directory, rng, include_originals=False),
        *build_short_cases(read_train_articles(data_directory), predict_base_nli, rng),
    ]
    original_cases = build_crossnews_cases(data_directory, rng, include_originals=True)
    examples = build_examples(original_cases, models, model, rng, train_ranker=True)
    examples += build_examples(generated_cases, models, model, rng, train_ranker=False)
    article_cases = build_full_article_cases(data_directory, predict_base_nli, rng)
    examples += build_examples(article_cases, models, model, rng, train_ranker=False, use_full_budget=True)
    micro_batches = [
        examples[start : start + _MICRO_BATCH_SIZE] for start in range(0, len(examples), _MICRO_BATCH_SIZE)
    ]
    return [example for micro_batch in rng.sample(micro_batches, len(micro_batches)) for example in micro_batch]


def _run_training_loop(model: VerdictModel, state: dict[str, Any], checkpoint_path: Path) -> None:
    """Train `model` for one epoch over `state["lessons"]`, starting at `state["step"]`, with periodic checkpoints."""
    examples: list[TrainingExample] = state["lessons"]
    batches = [examples[start : start + _BATCH_SIZE] for start in range(0, len(examples), _BATCH_SIZE)]
    adapter_weights = [weight for weight in model.reader.parameters() if weight.requires_grad]
    high_rate_weights = [model.heads.details.weight, model.heads.from_clauses.weight]
    head_weights = [
        weight for weight in model.heads.parameters() if all(weight is not other for other in high_rate_weights)
    ]
    optimizer = Optimizer([(adapter_weights, 5e-4), (head_weights, 7e-4), (high_rate_weights, 4e-3)], len(batches))
    if state["step"]:
        optimizer.load_state_dict(state)

    label_counts = Counter(example.label for example in examples)
    token_count = sum(len(example.model_input.ids) for example in examples)
    log.info("Training on %d examples of %d tokens in total", len(examples), token_count)
    label_weights = {label: (len(examples) / (3 * count)) ** 0.5 for label, count in label_counts.items()}
    model.heads.train()
    correct_flags: list[bool] = []
    for step in range(state["step"], len(batches)):
        if step % _CHECKPOINT_INTERVAL_STEPS == 0:
            accuracy = 100 * sum(correct_flags) / max(len(correct_flags), 1)
            log.info("Step %d of %d: accuracy %.0f%%", step, len(batches), accuracy)
            _save_checkpoint(state | optimizer.state_dict() | {"step": step}, model, checkpoint_path)
            correct_flags = []
        for start in range(0, len(batches[step]), _MICRO_BATCH_SIZE):
            micro_batch = batches[step][start : start + _MICRO_BATCH_SIZE]
            pairs = list(zip(model([example.model_input for example in micro_batch]), micro_batch, strict=True))
            losses = [compute_example_loss(scores, example) * label_weights[example.label] for scores, example in pairs]
            (torch.stack(losses).sum() / _BATCH_SIZE).backward()
            correct_flags += [int(scores.labels[0].argmax()) == example.label for scores, example in pairs]
        optimizer.step()
    _save_checkpoint(state | optimizer.state_dict() | {"step": len(batches)}, model, checkpoint_path)


def _save_checkpoint(state: dict[str, Any], model: VerdictModel, checkpoint_path: Path) -> None:
    with write_atomically(checkpoint_path) as temporary_path:
        torch.save(state | {"weights": model.get_trainable_weights()}, temporary_path)


def _calibrate_model(model: VerdictModel, cases: list[TrainingCase], models: Models) -> None:
    """Fit a temperature and a per-label shift on `cases`, with the three labels weighted equally."""
    analyze_text = lru_cache(64)(models.analyze_text)
    logit_rows, labels = [], []
    for case in tqdm(sorted(set(cases), key=repr), "Calibrating", disable=None):
        claim, graphs = models.build_claim(case.claim), [analyze_text(text) for text in case.texts]
        candidates = find_candidates(claim, graphs)
        if any(candidate.is_related for candidate in candidates):
            passages = model.retrieve_passages(claim, candidates, graphs)
            with torch.no_grad():
                logit_rows.append(model([build_model_input(claim, passages, graphs, model.reader)])[0].labels[0])
            labels.append(LABELS.index(case.label))
    logits = torch.stack(logit_rows)
    target_labels = torch.tensor(labels, device=logits.device)
    optimizer = Optimizer([([model.label_scale, model.label_shift], 5e-2)], 300)
    for _ in range(300):
        calibrated_logits = logits * model.label_scale + model.label_shift
        nn.functional.cross_entropy(calibrated_logits, target_labels, weight=1 / target_labels.bincount()).backward()
        optimizer.step()
    predictions = calibrated_logits.argmax(1)
    recalls = [round(float((predictions[target_labels == label] == label).float().mean()), 2) for label in range(3)]
    log.info("Recall by label on dev: %s", dict(zip(map(str, LABELS), recalls, strict=True)))
