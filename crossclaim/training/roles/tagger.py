"""Train the tagger on the corrected seed, then label every noun and verb gloss with it."""

import logging
import lzma
import random
from pathlib import Path

import torch
from torch import Tensor, nn

from crossclaim.models import weights
from crossclaim.models.definitions.labels import (
    ROLE_LETTERS,
    WORD_CLASSES,
    format_spans,
    to_token_letters,
    tokenize_text,
)
from crossclaim.models.definitions.tagger import SENTENCE_KIND, Tagger, batch_by_length
from crossclaim.models.definitions.wordnet import WordNet
from crossclaim.runtime.atomic_write import write_atomically
from crossclaim.training.optimizer import Optimizer, save_weights
from crossclaim.training.roles.seed import SEED_LABELS_PATH

log = logging.getLogger(__name__)

CORRECTED_LABELS_PATH = Path(__file__).with_name("corrected.tsv")
"""The seed's first 600 glosses, after a language model read and corrected the rules' labels."""
_EPOCH_COUNT = 6
_BATCH_SIZE = 32
_CORRECTED_REPEAT_COUNT = 4
_WORD_DROPOUT = 0.08
_IGNORE_INDEX = -100


def train_tagger(output_directory: Path, wordnet: WordNet, seed: int = 0) -> None:
    torch.manual_seed(seed)
    rng = random.Random(seed)
    corrected_spans = read_labels(CORRECTED_LABELS_PATH)
    tagger = Tagger(wordnet)
    examples = []
    with lzma.open(SEED_LABELS_PATH, "rt") as lines:
        for example_id, spans, word_classes in (line.rstrip("\n").split("\t") for line in lines):
            example = _build_example(tagger, wordnet, example_id, corrected_spans.get(example_id, spans), word_classes)
            examples += [example] * (_CORRECTED_REPEAT_COUNT if example_id in corrected_spans else 1)
    _fit_tagger(tagger, examples, rng)
    save_weights(tagger.state_dict(), output_directory / weights.TAGGER_FILE)

    tagger = Tagger.from_file(output_directory / weights.TAGGER_FILE, wordnet)
    synsets = [wordnet.get_synset(synset_id) for synset_id in wordnet.list_synset_ids("nv")]
    token_lists = [tokenize_text(synset.definition) for synset in synsets]
    predictions = tagger.tag_texts(
        [([token[0] for token in tokens], synset.pos) for synset, tokens in zip(synsets, token_lists, strict=True)]
    )
    with (
        write_atomically(output_directory / weights.ROLE_LABELS_FILE) as temporary_path,
        lzma.open(temporary_path, "wt") as labels_file,
    ):
        for synset, tokens, (roles, word_classes) in zip(synsets, token_lists, predictions, strict=True):
            spans = corrected_spans.get(synset.id, format_spans(tokens, roles))
            print(synset.id, spans, word_classes, sep="\t", file=labels_file)


def read_labels(path: Path) -> dict[str, str]:
    """Return the role spans in the file `path`, by synset id."""
    return dict(line.split("\t") for line in path.read_text().splitlines())


def _build_example(
    tagger: Tagger, wordnet: WordNet, example_id: str, spans: str, word_classes: str
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the features, role targets and word class targets of a seed line. A sentence has no role targets."""
    synset_id, _, sentence_index = example_id.partition("#")
    if sentence_index:
        text = wordnet.get_examples(synset_id)[int(sentence_index)]
    else:
        text = wordnet.get_synset(synset_id).definition
    tokens = tokenize_text(text)
    roles = [
        _IGNORE_INDEX if sentence_index else ROLE_LETTERS.index(letter) for letter in to_token_letters(tokens, spans)
    ]
    features = tagger.encode_words([token[0] for token in tokens], SENTENCE_KIND if sentence_index else synset_id[-1])
    return features, torch.tensor(roles), torch.tensor([WORD_CLASSES.index(letter) for letter in word_classes])


def _fit_tagger(tagger: Tagger, examples: list[tuple[Tensor, Tensor, Tensor]], rng: random.Random) -> None:
    def sample_batches() -> list[list[int]]:
        rng.shuffle(examples)
        batches = batch_by_length([len(features) for features, _, _ in examples], _BATCH_SIZE)
        return rng.sample(batches, len(batches))

    optimizer = Optimizer([(tagger.parameters(), 6e-3)], _EPOCH_COUNT * len(sample_batches()))
    for epoch in range(_EPOCH_COUNT):
        losses = []
        for batch in sample_batches():
            features, *targets = map(torch.stack, zip(*(examples[index] for index in batch), strict=True))
            features[..., 0] *= torch.rand(features.shape[:2]) > _WORD_DROPOUT
            head_losses = [
                nn.functional.cross_entropy(logits.mT, target, reduction="sum")
                for logits, target in zip(tagger(features), targets, strict=True)
            ]
            loss = torch.stack(head_losses).sum()
            (loss / (12 * _BATCH_SIZE)).backward()
            optimizer.step()
            losses.append(loss.item() / targets[0].numel())
        log.info("Tagger, epoch %d of %d: loss %.3f", epoch + 1, _EPOCH_COUNT, sum(losses) / len(losses))
