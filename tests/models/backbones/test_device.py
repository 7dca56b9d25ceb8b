import pytest
import torch
from transformers import BertModel

from crossclaim import UnavailableError
from crossclaim.models.backbones.device import ComputeConfig, Dense
from crossclaim.models.backbones.encoder import OUTPUT_LAYERS, Encoder
from crossclaim.runtime.downloads.pretrained import ENCODER
from crossclaim.runtime.settings import load_settings

SENTENCES = [
    "Oui.",
    "The bridge fell on Monday, after a barge had struck one of its piers in thick fog.",
    "Никто не погиб.",
]


def test_packed_linear_equals_torch_linear():
    linear, states = torch.nn.Linear(96, 40).requires_grad_(False), torch.randn(7, 96)
    packed_model = ComputeConfig(torch.device("cpu"), torch.float32).to_device(torch.nn.Sequential(linear))
    assert isinstance(packed_model[0], Dense)
    torch.testing.assert_close(packed_model(states), linear(states))


def test_unusable_gpu_is_skipped_by_auto_and_raises_when_requested(monkeypatch):
    def fail_launch(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nDetails")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail_launch)
    assert ComputeConfig.from_settings(load_settings(device="auto")).device.type == "cpu"
    with pytest.raises(UnavailableError, match=r"cuda:1, but torch cannot use it: .* no kernel image"):
        ComputeConfig.from_settings(load_settings(device="cuda:1"))


@pytest.mark.integration
def test_batched_encoder_states_equal_reference_bert():
    encoder = Encoder(ComputeConfig.from_settings(load_settings(precision="full", device="cpu")))
    reference_model = BertModel.from_pretrained(ENCODER.fetch_snapshot())
    for text, tokens in zip(SENTENCES, encoder.encode_texts(SENTENCES), strict=True):
        hidden_states = reference_model(
            torch.tensor([encoder._tokenizer.encode(text).ids]), output_hidden_states=True
        ).hidden_states
        expected = torch.stack([hidden_states[layer][0, 1:-1] for layer in OUTPUT_LAYERS], 1)
        torch.testing.assert_close(tokens.states.float(), expected, atol=1e-2, rtol=1e-3)


def test_torch_and_fastembed_vectors_match_for_short_texts(models):
    assert (models.encoder.embed_texts(SENTENCES) * models.query_embedder.embed_texts(SENTENCES)).sum(1).min() > 0.999


@pytest.mark.parametrize(
    "text", ["Prices <s>fell</s> rose, <pad> he wrote.", "It rained. " * 45 + "A bridge fell. " * 70]
)
def test_query_and_document_are_tokenized_and_truncated_identically(models, text):
    assert models.encoder.embed_texts([text])[0] @ models.query_embedder.embed_texts([text])[0] > 0.999
