"""Analyze a request's texts. A server analyzes long texts on a background thread, so as not to block requests."""

from collections.abc import Generator, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.inputs import MAX_TOTAL_TEXT_LENGTH
from crossclaim.domain.text.caches import TextCache
from crossclaim.models.loader import Models
from crossclaim.runtime.background import BackgroundTask, raise_if_cancelled

if TYPE_CHECKING:
    from crossclaim.models.parsing.pipeline import Analyzer

type Steps[Result] = Generator[Future[Any] | None, None, Result]
"""A generator that yields where other requests may use the models. Resume it once any yielded future is done."""

MAX_INLINE_LENGTH = 4000
"""Analyzing this many characters takes about as long as checking one sentence."""


class TextAnalyzer:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._graph_cache = TextCache[DocumentGraph](MAX_TOTAL_TEXT_LENGTH, lambda graph: len(graph.text) + 500)

    def analyze_texts(self, texts: Sequence[str], *, may_pause: bool) -> Steps[dict[str, DocumentGraph]]:
        """Return each text's graph. With `may_pause`, first yield a future to wait for if the texts are long."""
        graphs = {text: graph for text in texts if (graph := self._graph_cache.get_value(text))}
        uncached_texts = [text for text in dict.fromkeys(texts) if text not in graphs]
        analyzer = self._models.analyzer
        if not may_pause or sum(map(len, uncached_texts)) <= MAX_INLINE_LENGTH:
            return graphs | self._analyze_and_cache(analyzer, uncached_texts)
        background_analyzer = analyzer.copy_with_new_executor()
        task = BackgroundTask(lambda: self._analyze_and_cache(background_analyzer, uncached_texts))
        try:
            yield task.future
            return graphs | task.future.result()
        finally:
            task.request_cancellation()

    def _analyze_and_cache(self, analyzer: Analyzer, texts: list[str]) -> dict[str, DocumentGraph]:
        graphs = {}
        with analyzer.prefetch_graphs([(text, None) for text in texts]) as graph_getters:
            for text, get_graph in zip(texts, graph_getters, strict=True):
                raise_if_cancelled()
                graphs[text] = get_graph()
                self._graph_cache.put_value(text, graphs[text])
        return graphs
