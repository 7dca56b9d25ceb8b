"""Check a claim against supplied texts, stored documents, or both."""

from dataclasses import replace
from typing import TYPE_CHECKING

from crossclaim.domain.definitions.justifications import Justification
from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.inputs import CheckRequest, JustifyRequest, has_words
from crossclaim.domain.verdicts.aggregation import aggregate_verdicts, create_no_claim_verdict
from crossclaim.domain.verdicts.decision import select_event_verdict
from crossclaim.domain.verdicts.source_mapping import map_verdict_to_source
from crossclaim.domain.verdicts.verdict import Label, Verdict
from crossclaim.graphdb.store import GraphStore
from crossclaim.models.backbones.language_detection import detect_language
from crossclaim.models.loader import Models
from crossclaim.usecases.checking.extract_claims import extract_claims
from crossclaim.usecases.checking.scopes import Scope
from crossclaim.usecases.checking.text_analysis import Steps, TextAnalyzer
from crossclaim.usecases.definitions.justify import Dictionary
from crossclaim.usecases.document_cache import DocumentCache

if TYPE_CHECKING:
    from crossclaim.models.checking.claim import Claim


_GPU_BATCH_SIZE = 16
_MIN_TOPIC_SIMILARITY = 0.45
"""Every contradicted claim in crossnews's dev split has a higher similarity than this to its documents."""


class ClaimChecker:
    """Checks claims; without `store`, only against supplied texts. Use it from one thread at a time."""

    def __init__(self, models: Models, store: GraphStore | None = None) -> None:
        self._models, self._store, self.document_cache = models, store, DocumentCache()
        self.dictionary = Dictionary(models, store)
        self._analyzer = TextAnalyzer(models)

    def check_claim(self, request: CheckRequest, *, with_justification: bool = True) -> Verdict:
        steps = self.check_claim_in_steps(request, with_justification=with_justification, may_pause=False)
        try:
            while True:
                next(steps)
        except StopIteration as stop:
            return stop.value

    def check_claim_in_steps(
        self, request: CheckRequest, *, with_justification: bool = True, may_pause: bool = True
    ) -> Steps[Verdict]:
        """Check one sentence of the claim per step. With `may_pause`, analyze long texts on another thread."""
        from crossclaim.models.checking.claim import Claim

        prose, spans = yield from extract_claims(request.claim, self._models, self._analyzer, may_pause=may_pause)
        graphs = yield from self._analyzer.analyze_texts(request.texts or [], may_pause=may_pause)
        supplied_documents: dict[str | int, ParsedDocument] = {
            index: ParsedDocument(f"\0{index}", graphs[text], detect_language(text))
            for index, text in enumerate(request.texts or [])
        }
        uses_store = request.is_unscoped or request.event_ids or request.document_ids
        scope = self._store.execute_read(Scope, request, self.document_cache) if self._store and uses_store else None
        sentence_verdicts = []
        for start, end in spans:
            if len(spans) > 1:
                yield None
            text = prose.text[start:end]
            sentence_graphs = yield from self._analyzer.analyze_texts([text], may_pause=False)
            claim = Claim.from_graph(sentence_graphs[text], self._models.encoder)
            verdict = self._check_sentence(claim, supplied_documents, scope)
            if with_justification:
                verdict = replace(verdict, justification=self.dictionary.justify_verdict(verdict))
            sentence_verdicts.append((start, verdict))
        if sentence_verdicts:
            verdict = map_verdict_to_source(aggregate_verdicts(prose.text, sentence_verdicts), prose)
        else:
            verdict = create_no_claim_verdict(request.claim)
        return replace(
            verdict,
            undated=scope.undated_count if scope else 0,
            model=self._models.verdict_model_version,
        )

    def justify_pair_in_steps(self, pair: JustifyRequest) -> Steps[Justification]:
        graphs = yield from self._analyzer.analyze_texts([pair.text] * has_words(pair.text), may_pause=True)
        return self.dictionary.justify_pair(pair, graph=graphs.get(pair.text))

    def get_batch_size(self) -> int:
        """Return the number of checks to run concurrently. On a CPU, a larger batch only delays the first response."""
        is_batched = self._models.device.type == "cuda" and self._models.settings.configuration == "default"
        return _GPU_BATCH_SIZE if is_batched else 1

    def _check_sentence(
        self, claim: Claim, supplied_documents: dict[str | int, ParsedDocument], scope: Scope | None
    ) -> Verdict:
        document_groups = self._store.execute_read(scope.load_document_groups, claim) if self._store and scope else []
        verdicts = []
        for event, documents in document_groups or [(None, [])]:
            all_documents = supplied_documents | {document.id: document for document in documents}
            verdicts.append((event, self._predict_verdict(claim, all_documents, is_search_result=bool(event))))
        return select_event_verdict(verdicts)

    def _predict_verdict(
        self, claim: Claim, documents: dict[str | int, ParsedDocument], *, is_search_result: bool
    ) -> Verdict:
        """Return the verdict on `claim`, or an uncovered one if only off-topic search results contradict it.

        A search returns some event for any claim, and the NLI model can mistake an unrelated event's date or number for
        a contradiction.
        """
        verdict = self._models.predict_verdict(claim, documents)
        needs_topic_check = is_search_result and verdict.label is Label.CONTRADICTION
        if needs_topic_check and all(
            claim.compute_similarity(document.graph) < _MIN_TOPIC_SIMILARITY for document in documents.values()
        ):
            return Verdict.create_without_evidence(claim.text, claim.clauses)
        return verdict
