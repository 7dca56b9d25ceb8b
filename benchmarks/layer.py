"""Time the RST-GAT layer against PyTorch Geometric's `RGATConv`, forward and backward, on a real event's graph."""

from collections.abc import Callable
from itertools import accumulate, combinations
from pathlib import Path

import torch
from torch_geometric.nn import RGATConv

from benchmarks.harness.timing import compare_medians, print_metrics
from crossclaim.domain.discourse.lexical_edges import compute_context_vectors, find_lexical_edges
from crossclaim.models.checking.fusion import EDGE_TYPES, Forest
from crossclaim.models.checking.rst_gat import RSTGATConv
from crossclaim.models.loader import Models
from crossclaim.runtime.settings import load_settings
from crossclaim.training.corpora import read_records

HEAD_COUNT = 4
HIDDEN_SIZES = (64, 128)
"""The sizes in the `default` and the `paper` configuration."""
DOCUMENT_COUNT = 6


def measure_peak_mib(workload: Callable[[], object]) -> float:
    """Return the peak memory in MiB of the tensors that `workload` allocates."""
    with torch.profiler.profile(profile_memory=True) as profile:
        workload()
    events = sorted(profile.profiler.kineto_results.events(), key=lambda event: event.start_ns())
    return round(max(accumulate(event.nbytes() for event in events if event.name() == "[memory]")) / 2**20, 1)


def main(data_directory: Path, _work_directory: Path) -> None:
    models, ntrex_records = Models(load_settings()), read_records(data_directory, "news/ntrex")
    translations = [record for record in ntrex_records if record["article"] == ntrex_records[0]["article"]]
    graphs = [models.analyze_text(record["text"]) for record in translations[:DOCUMENT_COUNT]]
    edu_offsets = [0, *accumulate(len(graph.edus) for graph in graphs)]
    forest = Forest.from_selections([(graph, list(range(len(graph.edus)))) for graph in graphs])
    edge_index, edge_types = forest.build_edges(
        (edu_offsets[left] + edge.left_index, edu_offsets[right] + edge.right_index)
        for left, right in combinations(range(DOCUMENT_COUNT), 2)
        for edge in find_lexical_edges(compute_context_vectors(graphs[left]), compute_context_vectors(graphs[right]))
    )
    for hidden_size in HIDDEN_SIZES:
        node_states = torch.randn(len(forest.roles), hidden_size, requires_grad=True)
        layer = RSTGATConv(hidden_size, hidden_size, len(EDGE_TYPES), HEAD_COUNT)
        baseline_layer = RGATConv(hidden_size, hidden_size, len(EDGE_TYPES), heads=HEAD_COUNT, concat=False)
        workloads = (
            lambda layer=layer, node_states=node_states: layer(node_states, edge_index, edge_types)[0].sum().backward(),
            lambda baseline_layer=baseline_layer, node_states=node_states: (
                baseline_layer(node_states, edge_index, edge_types).sum().backward()
            ),
        )
        timings = compare_medians([workloads] * 7)
        layer_peak_mib, baseline_peak_mib = map(measure_peak_mib, workloads)
        sizes = {"nodes": len(node_states), "edges": len(edge_types), "width": hidden_size}
        print_metrics(
            layer=sizes,
            **timings,
            mib=layer_peak_mib,
            beside_mib=baseline_peak_mib,
            memory_ratio=round(layer_peak_mib / baseline_peak_mib, 3),
        )
