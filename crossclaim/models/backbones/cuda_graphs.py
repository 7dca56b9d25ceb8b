"""Replay a function as a CUDA graph, which replaces its kernel launches with one."""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from cachetools import LRUCache
from torch import Tensor

MAX_GRAPH_COUNT = 128


class _Capture(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    output: Tensor


class GraphCache:
    """Caches one CUDA graph for each combination of input shapes. They share a memory pool, so one runs at a time."""

    def __init__(self, function: Callable[..., Tensor], device: torch.device) -> None:
        self._function, self._device, self._lock = function, device, threading.Lock()
        self._pool, self._stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream(device)
        self._captures = LRUCache[tuple[torch.Size, ...], _Capture](MAX_GRAPH_COUNT)

    def replay_graph(self, inputs: Sequence[Tensor]) -> Tensor:
        """Return `function(*inputs)`. The inputs may be on the CPU."""
        shapes = tuple(tensor.shape for tensor in inputs)
        with self._lock, torch.cuda.device(self._device):
            if shapes not in self._captures:
                self._captures[shapes] = self._capture_graph([tensor.to(self._device) for tensor in inputs])
            capture = self._captures[shapes]
            for buffer, tensor in zip(capture.inputs, inputs, strict=True):
                buffer.copy_(tensor, non_blocking=True)
            capture.graph.replay()
            return capture.output.clone()

    def _capture_graph(self, inputs: list[Tensor]) -> _Capture:
        self._function(*inputs)  # Compilation and kernel selection cannot run during a capture.
        graph = torch.cuda.CUDAGraph()
        # thread_local lets the parser's thread use the GPU during the capture.
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            output = self._function(*inputs)
        return _Capture(graph, inputs, output)
