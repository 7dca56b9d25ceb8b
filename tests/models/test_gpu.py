"""Tests that each model on a GPU agrees with the same model on the CPU in float32."""

import json
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import numpy as np
import pytest
import torch

from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.models.loader import Models
from crossclaim.runtime.settings import load_settings

pytestmark = [pytest.mark.integration, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")]

RECORDS = list(map(json.loads, (files("crossclaim.cli.commands") / "sample.jsonl").read_text("utf-8").splitlines()))
TEXTS = [record["text"] for record in RECORDS]
TOLERANCE_BY_PRECISION = {"full": 2e-3, "auto": 5e-2}


@pytest.fixture(scope="module")
def cpu_models():
    return Models(load_settings(device="cpu", precision="full"))


@pytest.fixture(scope="module", params=TOLERANCE_BY_PRECISION)
def gpu_models(request):
    return Models(load_settings(device="cuda", precision=request.param))


def assert_agreement(actual, expected, gpu_models):
    relative_error = (actual.cpu().float() - expected.float()).norm() / expected.float().norm()
    assert relative_error < TOLERANCE_BY_PRECISION[gpu_models.settings.precision]


@pytest.mark.parametrize("lengths", [[9], [200, 33, 64], [190, 40, 65], [1024, 5], list(range(40, 300, 10))])
@torch.no_grad()
def test_nli_token_states_agree_with_and_without_a_cuda_graph(cpu_models, gpu_models, lengths):
    generator = torch.Generator().manual_seed(0)
    inputs = [torch.randint(5, 100_000, (length,), generator=generator) for length in lengths]
    actual, expected = (models.default_verdict_model.reader(inputs) for models in (gpu_models, cpu_models))
    assert_agreement(*(torch.cat([states for _, states in outputs]) for outputs in (actual, expected)), gpu_models)


def test_encoder_states_agree(cpu_models, gpu_models):
    for actual, text in zip(gpu_models.encoder.encode_texts(TEXTS), TEXTS, strict=True):
        assert_agreement(actual.states, cpu_models.encoder.encode_text(text).states, gpu_models)


def test_batched_trees_agree(cpu_models, gpu_models):
    with gpu_models.analyzer.prefetch_graphs([(text, None) for text in TEXTS]) as graph_getters:
        pairs = [
            (get_graph(), cpu_models.analyze_text(text)) for get_graph, text in zip(graph_getters, TEXTS, strict=True)
        ]
    matches = [(actual.edus, actual.tree) == (expected.edus, expected.tree) for actual, expected in pairs]
    assert np.mean(matches) >= (1 if gpu_models.settings.precision == "full" else 0.75)


def test_verdicts_agree(cpu_models, gpu_models):
    def get_probabilities(models):
        documents = {
            index: ParsedDocument(str(index), models.analyze_text(text), "en") for index, text in enumerate(TEXTS[:4])
        }
        verdict = models.predict_verdict(models.build_claim(documents[0].graph.get_text(0, 2)), documents)
        assert verdict.evidence
        return verdict.probabilities

    tolerance = TOLERANCE_BY_PRECISION[gpu_models.settings.precision]
    assert get_probabilities(gpu_models) == pytest.approx(get_probabilities(cpu_models), abs=tolerance)


def test_cuda_graphs_are_captured_while_another_thread_parses(gpu_models):
    with ThreadPoolExecutor(1) as executor:
        document_graphs = executor.map(gpu_models.analyze_text, TEXTS * 3)
        probabilities = [
            gpu_models.default_verdict_model.reader.predict_probabilities("It rained. " * count, "No.")
            for count in range(1, 200, 9)
        ]
        assert [graph.text for graph in document_graphs] == TEXTS * 3
    assert np.sum(probabilities, axis=1) == pytest.approx(1, abs=1e-4)
