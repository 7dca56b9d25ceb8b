"""Load the models of one process lazily, each on first use."""

import threading
from collections.abc import Callable
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.inputs import TreeInput
from crossclaim.domain.verdicts.verdict import LABELS, Label, Verdict
from crossclaim.models import weights
from crossclaim.models.definitions.wordnet import WordNet
from crossclaim.runtime.downloads.installation import fetch_wordnet
from crossclaim.runtime.downloads.pretrained import ENCODER
from crossclaim.runtime.settings import Settings

if TYPE_CHECKING:
    import torch

    from crossclaim.models.backbones.device import ComputeConfig
    from crossclaim.models.backbones.encoder import Encoder
    from crossclaim.models.backbones.nli_model import NliModel
    from crossclaim.models.backbones.query_embedder import QueryEmbedder
    from crossclaim.models.checking.claim import Claim
    from crossclaim.models.checking.claim_detector import ClaimDetector
    from crossclaim.models.checking.verdict_model import VerdictModel
    from crossclaim.models.definitions.justifier import Justifier
    from crossclaim.models.definitions.lexicon import Lexicon
    from crossclaim.models.definitions.relatedness import Relatedness
    from crossclaim.models.definitions.tagger import Tagger
    from crossclaim.models.paper.verdict_model import PaperVerdictModel
    from crossclaim.models.parsing.parser import Parser
    from crossclaim.models.parsing.pipeline import Analyzer
    from crossclaim.models.statements.relation_classifier import RelationClassifier


_loading_lock = threading.RLock()


def _locked_cached_property[Model](load_model: Callable[[Models], Model]) -> cached_property[Model]:
    """Return a `cached_property` that loads under a global lock: transformers cannot load two models at once."""

    def load_with_lock(models: Models) -> Model:
        with _loading_lock:
            if load_model.__name__ not in vars(models):
                vars(models)[load_model.__name__] = load_model(models)
            return vars(models)[load_model.__name__]

    return cached_property(load_with_lock)


class Models:
    """The lazily loaded models. Only `analyzer` and `base_nli_model` are thread-safe.

    Imports are local, because importing torch takes seconds.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def analyze_text(self, text: str, input_tree: TreeInput | None = None) -> DocumentGraph:
        """Return the EDUs, RST tree and vectors of `text`. If `input_tree` is set, it is used instead of parsing."""
        return self.analyzer.analyze_text(text, input_tree)

    def is_contradiction(self, premise: str, hypothesis: str) -> bool:
        """Return whether the base NLI model's contradiction probability for two short texts exceeds 0.5."""
        return self.base_nli_model.predict_probabilities(premise, hypothesis)[LABELS.index(Label.CONTRADICTION)] > 0.5

    def build_claim(self, text: str) -> Claim:
        from crossclaim.models.checking.claim import Claim

        return Claim.from_graph(self.analyze_text(text), self.encoder)

    def predict_verdict(self, claim: Claim, documents: dict[str | int, ParsedDocument]) -> Verdict:
        """Predict a verdict from all `documents` jointly, and then adjust it by the stances of their speakers.

        The keys of `documents` are the ids by which the verdict refers to them.
        """
        from crossclaim.models.checking.stance_aggregation import aggregate_stances

        graphs = [document.graph for document in documents.values()]
        verdict = self.verdict_model.predict_verdict(claim, graphs, list(documents))
        return aggregate_stances(verdict, claim, documents, getattr(self.verdict_model, "predict_per_passage", None))

    def get_analysis_version(self, has_input_tree: bool) -> str:
        """Return the identifier of the encoder and the tree's source (parser or input), which the store records."""
        return f"{ENCODER.name}+{'given' if has_input_tree else self._parser_version}"

    @property
    def analysis_versions(self) -> list[str]:
        return [self.get_analysis_version(has_input_tree) for has_input_tree in (False, True)]

    @cached_property
    def verdict_model_version(self) -> str:
        file_name = weights.PAPER_MODEL_FILE if self.settings.configuration == "paper" else weights.VERDICT_MODEL_FILE
        model_version, detector_version = (
            weights.compute_fingerprint(weights.locate_file(name, self.settings))
            for name in (file_name, weights.CLAIM_DETECTOR_FILE)
        )
        return (
            f"Crossclaim {version('crossclaim')}, {Path(file_name).stem} {model_version}, "
            f"parser {self._parser_version}, detector {detector_version}"
        )

    @cached_property
    def _parser_version(self) -> str:
        return weights.compute_fingerprint(weights.locate_file(weights.PARSER_FILE, self.settings))

    @_locked_cached_property
    def base_nli_model(self) -> NliModel:
        from crossclaim.models.backbones.nli_model import NliModel

        return self.compute.to_device(NliModel(self.compute.dtype).merge_adapter())

    @cached_property
    def relation_classifier(self) -> RelationClassifier:
        """The relation classifier. It loads the NLI model only when a pair of passages needs an NLI check."""
        from crossclaim.models.statements.relation_classifier import RelationClassifier

        return RelationClassifier(
            self.encoder, lambda premise, hypothesis: self.base_nli_model.predict_probabilities(premise, hypothesis)
        )

    @_locked_cached_property
    def compute(self) -> ComputeConfig:
        import transformers

        from crossclaim.models.backbones.device import ComputeConfig

        transformers.logging.disable_progress_bar()
        return ComputeConfig.from_settings(self.settings)

    @property
    def device(self) -> torch.device:
        return self.compute.device

    @_locked_cached_property
    def encoder(self) -> Encoder:
        from crossclaim.models.backbones.encoder import Encoder

        return Encoder(self.compute)

    @_locked_cached_property
    def parser(self) -> Parser:
        from crossclaim.models.parsing.parser import Parser

        return Parser.from_file(weights.locate_file(weights.PARSER_FILE, self.settings), self.compute)

    @_locked_cached_property
    def analyzer(self) -> Analyzer:
        from crossclaim.models.parsing.pipeline import Analyzer

        return Analyzer(self.encoder, self.parser)

    @cached_property
    def claim_detector(self) -> ClaimDetector:
        from crossclaim.models.checking.claim_detector import ClaimDetector

        return ClaimDetector.from_file(weights.locate_file(weights.CLAIM_DETECTOR_FILE, self.settings), self.encoder)

    @cached_property
    def query_embedder(self) -> QueryEmbedder:
        from crossclaim.models.backbones.query_embedder import QueryEmbedder

        return QueryEmbedder(self.settings.cache)

    @cached_property
    def lexicon(self) -> Lexicon:
        """WordNet with its role labels. Loading it does not import torch."""
        from crossclaim.models.definitions.lexicon import Lexicon

        return Lexicon(self.wordnet, self.role_labels_path)

    @property
    def role_labels_path(self) -> Path:
        return weights.locate_file(weights.ROLE_LABELS_FILE, self.settings)

    @cached_property
    def wordnet(self) -> WordNet:
        return WordNet(fetch_wordnet(self.settings))

    @cached_property
    def tagger(self) -> Tagger:
        from crossclaim.models.definitions.tagger import Tagger

        return Tagger.from_file(weights.locate_file(weights.TAGGER_FILE, self.settings), self.wordnet)

    @cached_property
    def relatedness(self) -> Relatedness:
        from crossclaim.models.definitions.relatedness import VOCABULARY_SIZE, Relatedness

        vocabulary = self.lexicon.word_statistics.get_most_common_forms(VOCABULARY_SIZE)
        return Relatedness(self.encoder, vocabulary, self.settings.cache)

    def build_justifier(self, lexicon: Lexicon) -> Justifier:
        """Return a justifier for `lexicon`, which is `self.lexicon` or an extension of it."""
        from crossclaim.models.definitions.core_words import CoreWordExtractor
        from crossclaim.models.definitions.justifier import Justifier
        from crossclaim.models.definitions.navigation import Navigator, SearchLimits
        from crossclaim.models.definitions.path_scoring import PathScorer

        settings, relatedness = self.settings, self.relatedness
        limits = SearchLimits(settings.path_threshold, settings.path_length, settings.path_count)
        navigator = Navigator(lexicon, relatedness, limits)
        word_extractor = CoreWordExtractor(lexicon, self.tagger, relatedness, self.encoder)
        return Justifier(lexicon, word_extractor, relatedness, PathScorer(lexicon, relatedness, navigator))

    @cached_property
    def verdict_model(self) -> VerdictModel | PaperVerdictModel:
        from crossclaim.models.paper.verdict_model import PaperVerdictModel

        if self.settings.configuration == "paper":
            return PaperVerdictModel(weights.locate_file(weights.PAPER_MODEL_FILE, self.settings), self.compute)
        return self.default_verdict_model

    @cached_property
    def default_verdict_model(self) -> VerdictModel:
        from crossclaim.models.checking.verdict_model import VerdictModel

        path = weights.locate_file(weights.VERDICT_MODEL_FILE, self.settings)
        model = VerdictModel.from_file(path, self.compute.dtype)
        model.reader.merge_adapter()
        return self.compute.to_device(model)
