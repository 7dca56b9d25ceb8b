import pytest
import torch
from torch._dynamo.exc import TorchDynamoException

from crossclaim.models.backbones.deberta_layer import CompiledLayer, run_layer, slice_buckets
from crossclaim.models.backbones.token_batching import Padding


@pytest.fixture
def layer_inputs(models):
    """Layer arguments for two sequences in a padded batch. The longer one uses the logarithmic position buckets."""
    nli_model, lengths = models.base_nli_model, [150, 7]
    states = torch.randn(sum(lengths), 768, generator=torch.Generator().manual_seed(0))
    padding = Padding.from_lengths(lengths, (3, 160), nli_model.positions.dtype)
    inputs = states, nli_model.positions[0], slice_buckets(nli_model.buckets, 160)
    return nli_model.layers[0], *(tensor.to(models.device) for tensor in inputs), padding.to_device(models.device)


@pytest.mark.filterwarnings("ignore:flex_attention called without")
@torch.no_grad()
def test_gpu_attention_equals_portable_attention(layer_inputs):
    actual, expected = run_layer(*layer_inputs, is_compiled=True), run_layer(*layer_inputs)
    assert (actual - expected).norm() / expected.norm() < (1e-4 if layer_inputs[2].dtype == torch.float32 else 2e-2)


@torch.no_grad()
def test_a_layer_that_cannot_be_compiled_runs_uncompiled(layer_inputs, monkeypatch, caplog):
    def fail_compilation(*_, **__):
        raise TorchDynamoException("Failed to find C compiler")

    monkeypatch.setattr(torch, "compile", lambda *_, **__: fail_compilation)
    assert torch.equal(CompiledLayer()(*layer_inputs), run_layer(*layer_inputs))
    assert "runs uncompiled" in caplog.text
