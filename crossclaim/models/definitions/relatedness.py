"""Compute distributional relatedness with the encoder. Texts are embedded on first use and cached."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from crossclaim.domain.discourse.document_graph import Vectors
from crossclaim.domain.text.caches import register_cache
from crossclaim.models.backbones.encoder import Encoder
from crossclaim.runtime import locks
from crossclaim.runtime.atomic_write import write_atomically
from crossclaim.runtime.downloads.pretrained import ENCODER

log = logging.getLogger(__name__)

VOCABULARY_SIZE = 10_000
_MAX_CACHED_VECTOR_COUNT = 50_000


class Relatedness:
    """Embeddings and cosine similarities of words and short texts.

    `vocabulary` lists the common English words. Their vectors are computed once and saved in `cache_directory`.
    """

    def __init__(self, encoder: Encoder, vocabulary: Sequence[str], cache_directory: Path) -> None:
        self._encoder, self.vocabulary = encoder, vocabulary
        path = cache_directory / f"words-{ENCODER.revision[:12]}-{len(vocabulary)}.npy"
        with locks.acquire_lock(path.with_suffix(".lock")):
            if not path.exists():
                log.info("Embedding %d common words, once", len(vocabulary))
                with write_atomically(path) as temporary_path:
                    np.save(temporary_path, encoder.embed_texts(vocabulary).astype(np.float16))
        self.vocabulary_vectors: Vectors = np.load(path).astype(np.float32)
        self._vocabulary_vector_by_word = dict(zip(vocabulary, self.vocabulary_vectors, strict=True))
        self.cache_clear()
        register_cache(self)

    def cache_clear(self) -> None:
        self._vector_cache = dict(self._vocabulary_vector_by_word)

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        if len(self._vector_cache) > _MAX_CACHED_VECTOR_COUNT:
            self.cache_clear()
        cache = self._vector_cache  # Another thread may clear the cache meanwhile.
        if uncached_texts := [text for text in dict.fromkeys(texts) if text not in cache]:
            cache.update(zip(uncached_texts, self._encoder.embed_texts(uncached_texts), strict=True))
        return np.array([cache[text] for text in texts]).reshape(len(texts), ENCODER.hidden_size)

    def is_in_vocabulary(self, word: str) -> bool:
        return word in self._vocabulary_vector_by_word

    def compute_similarities(self, texts: Sequence[str], reference_text: str) -> list[float]:
        """Return the cosine similarity of each of `texts` to `reference_text`."""
        vectors = self.embed_texts([*texts, reference_text])
        return (vectors[:-1] @ vectors[-1]).tolist()
