"""Train the RST parser on cached encoder states. Each ensemble member's segmenter and tree builder train jointly."""

import logging
import random
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch_geometric.utils import scatter, softmax
from tqdm import tqdm

from crossclaim.domain.discourse.rst_tree import RELATIONS
from crossclaim.models.backbones.encoder import Encoder, Tokens
from crossclaim.models.parsing.parser import ENSEMBLE_SIZE, EnsembleMember, Parser
from crossclaim.models.parsing.segmenter import build_layout_features, normalize_states
from crossclaim.models.parsing.tree_builder import HIDDEN_SIZE, SPLIT_LABELS, Chart, EduBatch, enumerate_splits
from crossclaim.training.corpora import GoldDocument, read_treebank
from crossclaim.training.optimizer import Optimizer, save_weights
from crossclaim.training.scoring.parseval import compute_parseval

log = logging.getLogger(__name__)

TREEBANK_REPEAT_COUNTS = {"gum": 1, "rrg": 1, "gcdt": 2}
"""The repetitions of each treebank per epoch. The Chinese one (gcdt) is the smallest, and the hardest to segment."""
EPOCH_COUNT = 11
_CHUNK_TOKEN_COUNT = 80
_ROOT_ATTACHMENT = 2 * len(RELATIONS)
"""The attachment class of the root's head EDU. Each lower class is a relation with a direction."""


class ParserExample:
    """The tokens and the training targets of a document of N EDUs."""

    def __init__(self, gold: GoldDocument, tokens: Tokens) -> None:
        self.tokens, self.first_token_indices = tokens, tokens.find_token_indices(gold.edus).tolist()
        self.layout_features = torch.from_numpy(build_layout_features(tokens)).to(tokens.states.device)
        tree, new_tensor = gold.tree or (), self.layout_features.new_tensor
        boundary_indices = new_tensor(self.first_token_indices)
        self.boundaries = torch.zeros_like(self.layout_features[:, 0]).index_fill(0, boundary_indices, 1).float()
        self.spans = new_tensor([span[:3] for span in tree]).T
        self.labels = new_tensor([SPLIT_LABELS.index((span.nuclearity, span.relation)) for span in tree])
        heights, attachments = [0] * len(gold.edus), [_ROOT_ATTACHMENT] * len(gold.edus)
        heads = {(index, index + 1): index for index in range(len(gold.edus))}
        for span in reversed(tree):
            is_satellite_first = span.nuclearity == "SN"
            heads[span.first, span.stop] = heads[span.children[is_satellite_first]]
            dependent = heads[span.children[not is_satellite_first]]
            heights[span.split] = span.stop - span.first
            attachments[dependent] = RELATIONS.index(span.relation) + len(RELATIONS) * is_satellite_first
        self.heights = new_tensor(heights)
        """[N]: the EDU count of the span that is split before each EDU."""
        self.attachments = new_tensor(attachments)
        """[N]: the relation and direction by which the span that each EDU heads is attached."""


def train_parser(data_directory: Path, output_path: Path, encoder: Encoder) -> None:
    """Train the parser on the documents whose licence allows any use, and save it to `output_path`.

    Each finished ensemble member is checkpointed, so that an interrupted run does not train it again.
    """
    examples = []
    for name, repeat_count in TREEBANK_REPEAT_COUNTS.items():
        gold_documents = [
            gold for gold in read_treebank(data_directory, f"{name}.train") if gold.has_open_license and gold.tree
        ]
        treebank_examples = [
            ParserExample(gold, encoder.encode_text(gold.text)) for gold in tqdm(gold_documents, name, disable=None)
        ]
        examples += treebank_examples * repeat_count
    parser = Parser(EnsembleMember() for _ in range(ENSEMBLE_SIZE)).to(encoder.device).eval()
    checkpoints = [output_path.with_suffix(f".member-{seed}") for seed in range(ENSEMBLE_SIZE)]
    for seed, (member, checkpoint) in enumerate(zip(parser.members, checkpoints, strict=True)):
        if not checkpoint.exists():
            save_weights(train_member(examples, seed).state_dict(), checkpoint)
        member.load_state_dict(load_file(checkpoint))
    save_weights(parser.state_dict(), output_path)
    for checkpoint in checkpoints:
        checkpoint.unlink()
    for name in TREEBANK_REPEAT_COUNTS:
        pairs = (
            (gold, parser.parse_text(encoder.encode_text(gold.text)))
            for gold in read_treebank(data_directory, f"{name}.dev")
        )
        log.info("%s.dev: %s", name, compute_parseval(pairs))


def train_member(examples: list[ParserExample], seed: int) -> EnsembleMember:
    torch.manual_seed(seed)
    rng, device = random.Random(seed), examples[0].layout_features.device
    member, attachment_head = EnsembleMember().to(device), nn.Linear(HIDDEN_SIZE, _ROOT_ATTACHMENT + 1).to(device)
    parameter_groups = [
        (member.segmenter.parameters(), 2e-3),
        ([*member.builder.parameters(), *attachment_head.parameters()], 1.5e-3),
    ]
    optimizer = Optimizer(parameter_groups, len(examples) * EPOCH_COUNT)
    for epoch in range(EPOCH_COUNT):
        total_loss = 0.0
        for example in rng.sample(examples, len(examples)):
            segmentation_loss, context = _run_segmenter(member, example, rng.randrange(_CHUNK_TOKEN_COUNT))
            edu_batch = EduBatch([example.tokens], [example.first_token_indices])
            chart = Chart(member.builder, edu_batch, context)
            logits = chart.score_labels(edu_batch.featurizer.build_splits(*example.spans))
            label_loss = nn.functional.cross_entropy(logits, example.labels, label_smoothing=0.05)
            attachment_loss = nn.functional.cross_entropy(attachment_head(chart.states), example.attachments)
            split_loss = _compute_split_loss(chart, edu_batch, example)
            loss = 3 * segmentation_loss + split_loss + label_loss + 0.3 * attachment_loss
            loss.backward()
            optimizer.step()
            total_loss += loss.item()
        log.info("Member %d, epoch %d of %d: loss %.3f", seed + 1, epoch + 1, EPOCH_COUNT, total_loss / len(examples))
    return member.eval()


def _run_segmenter(member: EnsembleMember, example: ParserExample, shift: int) -> tuple[Tensor, Tensor]:
    """Return the segmentation loss per EDU, and the segmenter's token states.

    The document runs as a batch of chunks, offset by `shift` tokens, which is much faster than one sequence.
    """
    token_count = len(example.layout_features)
    chunk_count = -(-(token_count + shift) // _CHUNK_TOKEN_COUNT)
    positions = torch.arange(chunk_count * _CHUNK_TOKEN_COUNT).view(-1, _CHUNK_TOKEN_COUNT)
    chunk_indices = (positions - shift) % token_count
    logits, context = member.segmenter(
        normalize_states(example.tokens.states[chunk_indices]), example.layout_features[chunk_indices]
    )
    document_slice = slice(shift, shift + token_count)
    loss = nn.functional.binary_cross_entropy_with_logits(
        logits.flatten()[document_slice], example.boundaries, pos_weight=logits.new_tensor(1.2), reduction="sum"
    )
    return loss / len(example.first_token_indices), context.flatten(0, 1)[document_slice]


def _compute_split_loss(chart: Chart, edu_batch: EduBatch, example: ParserExample) -> Tensor:
    """Return the cross-entropy of the highest gold split, in gold spans and in spans that mimic decoding errors."""
    gold_spans = example.spans[::2]
    sizes = gold_spans[1] - gold_spans[0]
    noisy_spans = gold_spans[:, (torch.rand_like(sizes.float()) < 0.5) & (sizes < 40)]
    noise = (
        torch.randn_like(noisy_spans.float())
        * (0.7 + 0.3 * noisy_spans.diff(dim=0))
        * (torch.rand_like(noisy_spans.float()) < 0.6)
    )
    noisy_spans = (noisy_spans + noise.round().long()).clamp(0, len(example.first_token_indices))
    start, stop = torch.cat([gold_spans, noisy_spans[:, noisy_spans[1] - noisy_spans[0] > 2]], 1)
    span_indices, split_points = enumerate_splits(start, stop)
    heights = example.heights[split_points]
    is_correct = heights == scatter(heights, span_indices, reduce="max")[span_indices]
    splits = edu_batch.featurizer.build_splits(start[span_indices], split_points, stop[span_indices])
    probabilities = softmax(chart.score_splits(splits), span_indices)
    return -scatter(probabilities * is_correct, span_indices).clamp_min(1e-9).log().sum() / len(sizes)
