"""A small BiLSTM tagger that predicts a role and a word class for each token.

It tags glosses, glossaries and claims. It needs no pretrained encoder, because its features include WordNet's data on
each word.
"""

import zlib
from collections.abc import Sequence
from pathlib import Path

import regex
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from crossclaim.domain.definitions.synsets import Relation
from crossclaim.domain.text.caches import cache_by_text
from crossclaim.models.definitions.labels import ROLE_LETTERS, WORD_CLASSES
from crossclaim.models.definitions.wordnet import WordNet

SENTENCE_KIND = "s"
"""The text kind of a sentence. The other kinds are a noun's definition (n) and a verb's definition (v)."""
_BUCKET_COUNT = 1 << 14
_EMBEDDING_SIZE = 64
_HIDDEN_SIZE = 96


class Tagger(nn.Module):
    def __init__(self, wordnet: WordNet) -> None:
        super().__init__()
        self._wordnet = wordnet
        self._get_word_features = cache_by_text(100_000)(self._compute_word_features)
        self.features = nn.Embedding(_BUCKET_COUNT, _EMBEDDING_SIZE, padding_idx=0)
        self.lstm = nn.LSTM(
            _EMBEDDING_SIZE, _HIDDEN_SIZE, num_layers=2, dropout=0.15, bidirectional=True, batch_first=True
        )
        self.output = nn.Linear(2 * _HIDDEN_SIZE, len(ROLE_LETTERS) + len(WORD_CLASSES))
        nn.init.normal_(self.features.weight[1:], std=0.1)

    @classmethod
    def from_file(cls, path: Path, wordnet: WordNet) -> Tagger:
        tagger = cls(wordnet)
        tagger.load_state_dict(load_file(path))
        return tagger.eval()

    def encode_words(self, words: Sequence[str], kind: str) -> Tensor:
        """Return the feature ids [T, F] of `words` in a text of `kind`. Feature 0 is the word itself."""
        return torch.tensor([(*self._get_word_features(word), _hash_feature(f"kind {kind}")) for word in words])

    def forward(self, features: Tensor) -> list[Tensor]:
        """Return the role logits and the word class logits for `features` [B, T, F] of texts of equal length."""
        states = self.lstm(self.features(features).sum(-2))[0]
        return self.output(states).split([len(ROLE_LETTERS), len(WORD_CLASSES)], -1)

    @torch.no_grad()
    def tag_texts(self, texts: Sequence[tuple[Sequence[str], str]]) -> list[tuple[str, str]]:
        """Return a string of role letters and a string of word classes for each (words, kind) pair in `texts`."""
        predictions = [("", "")] * len(texts)
        for batch in batch_by_length([len(words) for words, _ in texts], 256):
            role_logits, class_logits = self(torch.stack([self.encode_words(*texts[index]) for index in batch]))
            role_rows, class_rows = role_logits.argmax(-1).tolist(), class_logits.argmax(-1).tolist()
            for index, role_row, class_row in zip(batch, role_rows, class_rows, strict=True):
                predictions[index] = (
                    "".join(ROLE_LETTERS[label_id] for label_id in role_row),
                    "".join(WORD_CLASSES[label_id] for label_id in class_row),
                )
        return predictions

    def _compute_word_features(self, word: str) -> tuple[int, ...]:
        """Return the feature ids of `word`: its form, shape, suffixes, WordNet frequencies and noun category."""
        lowercase = word.lower()
        shape = regex.sub(r"\p{Ll}", "a", word)
        shape = regex.sub(r"\p{Lu}", "A", shape)
        shape = regex.sub(r"\d", "0", shape)
        shape = regex.sub(r"(.)\1+", r"\1", shape)
        features = [
            f"word {lowercase}",
            f"shape {shape[:4]}",
            f"ends {lowercase[-3:]}",
            f"ends {lowercase[-2:]}",
        ]
        for pos in "nvar":
            lemma = self._wordnet.find_lemma(lowercase, pos)
            lemma_features = lemma and (self._wordnet.get_frequency(lemma).bit_length() // 2, lemma.text == lowercase)
            features.append(f"{pos} {lemma_features}")
        noun = self._wordnet.find_lemma(lowercase, "n")
        synset = noun and self._wordnet.get_synset(self._wordnet.get_senses(noun)[0][0])
        features.append(f"category {synset and (synset.category, any(synset.iter_pointers(Relation.INSTANCE_OF)))}")
        return tuple(map(_hash_feature, features))


def batch_by_length(lengths: Sequence[int], batch_size: int) -> list[list[int]]:
    """Return batches of indexes into `lengths` whose texts have equal length. Empty texts are omitted."""
    groups: dict[int, list[int]] = {}
    for index, length in enumerate(lengths):
        groups.setdefault(length, []).append(index)
    return [
        group[start : start + batch_size]
        for length, group in groups.items()
        if length
        for start in range(0, len(group), batch_size)
    ]


def _hash_feature(feature: str) -> int:
    """Return the bucket of `feature`. The first quarter is reserved, so words never collide with other features."""
    checksum, reserved_count = zlib.crc32(feature.encode(errors="replace")), _BUCKET_COUNT // 4
    if feature.startswith("word"):
        return reserved_count + checksum % (_BUCKET_COUNT - reserved_count)
    return 1 + checksum % (reserved_count - 1)
