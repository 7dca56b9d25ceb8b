"""The paper's encoder φ: the mean of a text's last-layer token states in the frozen XLM-R large."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from crossclaim.domain.text.caches import cache_by_text
from crossclaim.models.backbones.device import ComputeConfig
from crossclaim.runtime.downloads.pretrained import LARGE_ENCODER

_BATCH_SIZE = 16
_MAX_TOKEN_COUNT = 256
_CACHE_SIZE = 2048


class LargeEncoder:
    def __init__(self, compute: ComputeConfig) -> None:
        model_directory = LARGE_ENCODER.fetch_snapshot()
        self._tokenizer = AutoTokenizer.from_pretrained(model_directory, split_special_tokens=True)
        model = AutoModel.from_pretrained(model_directory, add_pooling_layer=False)
        self._model = compute.to_device(model.requires_grad_(False))
        self.encode_texts = cache_by_text(_CACHE_SIZE)(self._encode_texts)

    @torch.no_grad()
    def _encode_texts(self, texts: Sequence[str]) -> Tensor:
        """Return the vectors [texts, dimensions] of the tuple `texts`, on the CPU. Batches are grouped by length."""
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        vectors = torch.zeros(len(texts), LARGE_ENCODER.hidden_size)
        for start in range(0, len(order), _BATCH_SIZE):
            batch = order[start : start + _BATCH_SIZE]
            inputs = self._tokenizer(
                [texts[index] for index in batch],
                padding=True,
                truncation=True,
                max_length=_MAX_TOKEN_COUNT,
                return_tensors="pt",
            ).to(self._model.device)
            mask = inputs["attention_mask"][..., None]
            vectors[batch] = ((self._model(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1)).cpu()
        return vectors
