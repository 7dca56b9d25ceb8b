"""Encode and parse texts into document graphs, in parallel on the available CPU cores or GPU."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

import torch
from threadpoolctl import ThreadpoolController

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.inputs import LONG_TEXT_LENGTH, TreeInput
from crossclaim.models.backbones.encoder import Encoder, Tokens
from crossclaim.models.parsing.parser import Parser

AnalysisInput = tuple[str, TreeInput | None]

_long_text_lock = threading.Lock()
"""Texts longer than LONG_TEXT_LENGTH are analyzed one at a time, which bounds memory for any number of threads."""


class Analyzer:
    """Runs the encoder and the parser. On a GPU, texts are batched. On a CPU, each text runs on one core.

    The parser never uses more than one core. Its LSTMs would synchronize the cores at every token, which is four times
    slower under any other CPU load. Only the calling thread uses all cores: once a second thread has done so, OpenMP's
    idle threads sleep instead of spinning, and every later operation of the process is slower.
    """

    def __init__(self, encoder: Encoder, parser: Parser) -> None:
        self._encoder, self._parser, self._is_on_gpu = encoder, parser, encoder.device.type == "cuda"
        self._openmp = ThreadpoolController().select(user_api="openmp")
        thread_count = 1 if self._is_on_gpu else torch.get_num_threads()
        self._executor = ThreadPoolExecutor(thread_count, initializer=partial(self._limit_threads, 1))

    def analyze_text(self, text: str, input_tree: TreeInput | None) -> DocumentGraph:
        """Return the graph of `text`. If `input_tree` is set, use its EDUs and spans instead of parsing."""
        with _long_text_lock if len(text) > LONG_TEXT_LENGTH else nullcontext():
            tokens = self._encoder.encode_text(text)
            with self._limit_threads(1):
                return next(self._iter_graphs([(text, input_tree)], [tokens]))

    def copy_with_new_executor(self) -> Analyzer:
        """Return an analyzer with the same models and a separate thread pool, so neither queues behind the other."""
        return Analyzer(self._encoder, self._parser)

    @contextmanager
    def prefetch_graphs(self, inputs: Sequence[AnalysisInput]) -> Iterator[list[Callable[[], DocumentGraph]]]:
        """Start analyzing `inputs` in the background, and yield for each a function that blocks and returns its graph.

        Until all inputs are done, the calling thread is limited to half of the cores. Pending inputs are cancelled when
        the context exits.
        """
        futures, core_count = self._submit_inputs(inputs), torch.get_num_threads()

        def wait_for_graph(index: int) -> DocumentGraph:
            graph = futures[index].result() if index in futures else self.analyze_text(*inputs[index])
            is_done = all(future.done() for future in futures.values())
            self._limit_threads(core_count if is_done else max(core_count // 2, 1))
            return graph

        try:
            yield [partial(wait_for_graph, index) for index in range(len(inputs))]
        finally:
            self._limit_threads(core_count)
            for future in futures.values():
                future.cancel()

    def _submit_inputs(self, inputs: Sequence[AnalysisInput]) -> dict[int, Future[DocumentGraph]]:
        """Submit `inputs` to the thread pool, and return the futures by index. The caller analyzes the other inputs.

        Nothing is submitted for a single input, or after the main thread has exited: a pool then rejects new tasks,
        although other threads may still run. On a CPU, texts longer than LONG_TEXT_LENGTH are not submitted.
        """
        if len(inputs) < 2 or not threading.main_thread().is_alive():
            return {}
        if self._is_on_gpu:
            graphs = self._iter_graphs(inputs)
            return {index: self._executor.submit(next, graphs) for index in range(len(inputs))}
        short_indices = (index for index, (text, _) in enumerate(inputs) if len(text) <= LONG_TEXT_LENGTH)
        return {index: self._executor.submit(next, self._iter_graphs([inputs[index]])) for index in short_indices}

    def _limit_threads(self, thread_count: int) -> AbstractContextManager[object]:
        """Limit OpenMP to `thread_count` threads for the calling thread: permanently, or within a `with` block."""
        torch.get_num_threads()  # torch sets the thread count on first use, which would undo the limit.
        return self._openmp.limit(limits=thread_count)

    def _iter_graphs(
        self, inputs: Sequence[AnalysisInput], encoded_texts: Sequence[Tokens] = ()
    ) -> Iterator[DocumentGraph]:
        """Yield the graph of each input. The texts are encoded here unless `encoded_texts` is passed."""
        encoded_texts = encoded_texts or self._encoder.encode_texts([text for text, _ in inputs])
        pairs = [(tokens, input_tree) for tokens, (_, input_tree) in zip(encoded_texts, inputs, strict=True)]
        parsed_graphs = iter(self._parser.parse_texts([tokens for tokens, input_tree in pairs if not input_tree]))
        for tokens, input_tree in pairs:
            yield tokens.build_graph(tuple(input_tree.edus), input_tree.spans) if input_tree else next(parsed_graphs)
