"""Embed search queries with the encoder's ONNX export in fastembed, so that a search does not import torch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType

from crossclaim.domain.discourse.document_graph import Vectors, normalize_vectors
from crossclaim.runtime.downloads.pretrained import ENCODER, ENCODER_WINDOW_SIZE, fetch_onnx_encoder

_BATCH_SIZE = 16
"""Small, because a batch is padded to its longest text."""


class QueryEmbedder:
    def __init__(self, cache_directory: Path) -> None:
        if ENCODER.name not in {model["model"] for model in TextEmbedding.list_supported_models()}:
            TextEmbedding.add_custom_model(
                ENCODER.name,
                PoolingType.MEAN,
                normalization=False,
                sources=ModelSource(hf=ENCODER.repository),
                dim=ENCODER.hidden_size,
                model_file="model.onnx",
            )
        model_directory = str(fetch_onnx_encoder(cache_directory))
        self._model = TextEmbedding(
            ENCODER.name,
            cache_dir=model_directory,
            specific_model_path=model_directory,
            providers=["CPUExecutionProvider"],
        )
        # Match `Encoder`'s tokenizer settings, so that both return the same vector. fastembed exposes neither setting.
        tokenizer = self._model.model.tokenizer  # type: ignore[attr-defined]
        tokenizer.enable_truncation(ENCODER_WINDOW_SIZE + 2)
        tokenizer.encode_special_tokens = True

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """Return unit vectors [len(texts), dimensions]."""
        vectors = np.array(list(self._model.embed(texts, batch_size=_BATCH_SIZE)))
        return normalize_vectors(vectors.reshape(len(texts), ENCODER.hidden_size))
