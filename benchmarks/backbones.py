"""Time the NLI models and document analysis against plain transformers, on the device in CROSSCLAIM_DEVICE."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched, pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.harness.timing import compare_medians, measure_seconds, print_metrics
from crossclaim.domain.text.sentences import find_breaks
from crossclaim.models.backbones.device import ComputeConfig, Dense
from crossclaim.models.backbones.nli_model import NliModel
from crossclaim.models.loader import Models
from crossclaim.runtime.downloads.pretrained import ENCODER, NLI_MODEL, PretrainedModel
from crossclaim.runtime.settings import load_settings
from crossclaim.training.corpora import read_records

LARGE_NLI_MODEL = PretrainedModel(
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    "MIT",
    download_mb=870,
    hidden_size=1024,
)
PAIRS_PER_CHECK = 6
WORKER_BATCH_SIZE = 16


def compare_with_fastest_baseline(
    workload: Callable[[], object], baselines: Sequence[Callable[[], object]]
) -> dict[str, float]:
    """Time `workload` against the fastest of `baselines`, after one warm-up call of each."""
    workload()
    for baseline in baselines:
        baseline()
    return compare_medians([(workload, min(baselines, key=measure_seconds))] * 3)


def classify_with_baseline(model: nn.Module, inputs: Sequence[Tensor], batch_size: int) -> Tensor:
    """Return the logits of `inputs` in their original order, computed in batches that are sorted by length."""
    sorted_indices, logits = sorted(range(len(inputs)), key=lambda index: len(inputs[index])), []
    for batch in batched(sorted_indices, batch_size, strict=False):
        token_ids = pad_sequence([inputs[index] for index in batch], batch_first=True).to(model.device)
        logits.append(model(token_ids, attention_mask=(token_ids > 0).long()).logits)
    return torch.cat(logits).float().cpu()[torch.tensor(sorted_indices).argsort()]


def measure_nli(
    pretrained_model: PretrainedModel, compute: ComputeConfig, pair_count: int, batch_sizes: Sequence[int]
) -> None:
    """Time `pretrained_model` on inputs of 40 to 300 random tokens, so that neither side includes tokenization."""
    rng = random.Random(0)
    pairs = [torch.tensor(rng.choices(range(5, 100_000), k=rng.randint(40, 300))) for _ in range(pair_count)]
    check_batches = list(batched(pairs, PAIRS_PER_CHECK, strict=False))[:40]
    nli_model = compute.to_device(NliModel(compute.dtype, pretrained_model).merge_adapter())
    baseline_model = AutoModelForSequenceClassification.from_pretrained(
        pretrained_model.fetch_snapshot(), dtype=torch.float32
    )
    expected_logits = classify_with_baseline(baseline_model.to(compute.device), pairs, batch_sizes[0])
    baseline_model.to(compute.dtype)

    def classify_pairs(inputs: Sequence[Tensor]) -> Tensor:
        return torch.stack([logits for logits, _ in nli_model(inputs)]).cpu()

    first_call_seconds = measure_seconds(partial(classify_pairs, check_batches[0]))
    print_metrics(nli=pretrained_model.repository, first_call_seconds=round(first_call_seconds, 1))
    baselines = [partial(classify_with_baseline, baseline_model, pairs, batch_size) for batch_size in batch_sizes]
    print_metrics(pairs=pair_count, **compare_with_fastest_baseline(partial(classify_pairs, pairs), baselines))
    workload_pairs = [
        (partial(classify_pairs, batch), partial(classify_with_baseline, baseline_model, batch, batch_sizes[0]))
        for batch in check_batches
    ]
    print_metrics(pairs=PAIRS_PER_CHECK, shapes="new", **compare_medians(workload_pairs))
    print_metrics(pairs=PAIRS_PER_CHECK, shapes="repeated", **compare_medians(workload_pairs))
    max_logit_errors = [
        round(float((logits - expected_logits).abs().max()), 4) for logits in (classify_pairs(pairs), baselines[0]())
    ]
    print_metrics(
        max_logit_error=max_logit_errors[0],
        beside_max_logit_error=max_logit_errors[1],
        logit_std=round(float(expected_logits.std(0).mean()), 2),
    )


def measure_analysis(texts: list[str], models: Models, batch_sizes: Sequence[int]) -> None:
    """Time the encoding and the full analysis of `texts` against a baseline that only embeds the same sentences.

    Both sides include tokenization, and process the same groups of documents.
    """
    tokenizer = AutoTokenizer.from_pretrained(ENCODER.fetch_snapshot())
    baseline_model = AutoModel.from_pretrained(ENCODER.fetch_snapshot(), dtype=models.compute.dtype).to(models.device)

    def embed_with_baseline(groups: list[list[str]], batch_size: int) -> None:
        for sentences in groups:
            sorted_sentences = sorted(sentences, key=lambda sentence: len(sentence.encode()))
            for batch in batched(sorted_sentences, batch_size, strict=False):
                inputs = tokenizer(list(batch), padding=True, truncation=True, return_tensors="pt")
                inputs = inputs.to(baseline_model.device)
                (baseline_model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(1).cpu()

    def analyze_groups(groups: list[tuple[str, ...]]) -> None:
        for group in groups:
            with models.analyzer.prefetch_graphs([(text, None) for text in group]) as results:
                for get_graph in results:
                    get_graph()

    def encode_groups(groups: list[tuple[str, ...]]) -> None:
        for group in groups:
            models.encoder.encode_texts(group)

    for group_size in sorted({WORKER_BATCH_SIZE, len(texts)}):
        groups = list(batched(texts, group_size, strict=False))
        sentences = [
            [text[start:end] for text in group for start, end in pairwise([*find_breaks(text), len(text)])]
            for group in groups
        ]
        baselines = [partial(embed_with_baseline, sentences, batch_size) for batch_size in batch_sizes]
        for job_name, job in (("encode", encode_groups), ("analyze", analyze_groups)):
            timings = compare_with_fastest_baseline(partial(job, groups), baselines)
            print_metrics(job=job_name, reports=len(texts), group_size=group_size, **timings)


def measure_dense(compute: ComputeConfig) -> None:
    """Time a feed-forward layer of the NLI model with packed weights against torch's `linear`."""
    linear = nn.Linear(NLI_MODEL.hidden_size, 4 * NLI_MODEL.hidden_size)
    packed_layer, plain_layer = (Dense(linear, compute.dtype, is_packed=is_packed) for is_packed in (True, False))
    for token_count in (64, 256):
        states = torch.randn(token_count, NLI_MODEL.hidden_size)
        timings = compare_medians([(partial(packed_layer, states), partial(plain_layer, states))] * 200)
        print_metrics(dense=token_count, **timings)


@torch.no_grad()
def main(data_directory: Path, _work_directory: Path) -> None:
    models = Models(load_settings())
    is_gpu = models.device.type == "cuda"
    torch.backends.cuda.enable_cudnn_sdp(False)  # It would slow the baseline by building a kernel for each shape.
    print_metrics(device=torch.cuda.get_device_name() if is_gpu else "cpu", dtype=str(models.compute.dtype))
    pair_count, document_count, batch_sizes = (1024, 128, (64, 128, 256)) if is_gpu else (24, 8, (1, 8))
    for pretrained_model in (NLI_MODEL, LARGE_NLI_MODEL):
        measure_nli(pretrained_model, models.compute, pair_count, batch_sizes)
    texts = [
        record["text"]
        for corpus_name in ("wikinews", "ecbplus")
        for record in read_records(data_directory, f"news/{corpus_name}")[-document_count:]
    ]
    measure_analysis(texts, models, batch_sizes)
    if not is_gpu:
        measure_dense(models.compute)
