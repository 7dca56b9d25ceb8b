import os
import subprocess
import sys

import pytest
import torch

from crossclaim.domain.inputs import TreeInput
from crossclaim.models.loader import Models
from crossclaim.runtime.settings import load_settings

pytestmark = pytest.mark.integration

INPUT_TREE = TreeInput(edus=[(0, 2), (3, 10)], nodes=[(0, 1, 2, "NS", "purpose")])
TEXT_TREE_PAIRS = [
    ("Officials said that the school will close if the storm gets worse.", None),
    ("It rained.", INPUT_TREE),
    ("Die Schule bleibt geschlossen, weil das Dach beschädigt wurde. Niemand wurde verletzt.", None),
    ("Oui.", None),
]


@pytest.fixture(scope="module")
def analyzer():
    """The parsing pipeline in float32, so that batch composition cannot flip a prediction with a small margin."""
    return Models(load_settings(precision="full", device="cpu")).analyzer


@pytest.mark.parametrize("use_gpu_code_path", [False, True])
def test_batched_analysis_equals_individual_analysis(analyzer, monkeypatch, use_gpu_code_path):
    expected_graphs, thread_count = [analyzer.analyze_text(*pair) for pair in TEXT_TREE_PAIRS], torch.get_num_threads()
    if use_gpu_code_path:
        graphs = list(analyzer._iter_graphs(TEXT_TREE_PAIRS))
    else:
        monkeypatch.setattr("crossclaim.models.parsing.pipeline.LONG_TEXT_LENGTH", 70)
        with analyzer.prefetch_graphs(TEXT_TREE_PAIRS) as graph_getters:
            graphs = [get_graph() for get_graph in graph_getters]
    assert [(graph.text, graph.edus, graph.tree) for graph in graphs] == [
        (graph.text, graph.edus, graph.tree) for graph in expected_graphs
    ]
    assert all(
        actual.vector @ expected.vector > 0.9999 for actual, expected in zip(graphs, expected_graphs, strict=True)
    )
    assert torch.get_num_threads() == thread_count


def test_check_after_main_thread_exit_leaves_no_warning_or_temporary_file(tmp_path):
    code = """
import threading, crossclaim
crossclaim.check("It rained.", ["It rained."])
def print_label():
    threading.main_thread().join()
    print(crossclaim.check("A bridge fell.", ["The old bridge fell on Monday.", "It rained all day."]).label)
threading.Thread(target=print_label).start()
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    result = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert result.stdout == "entailment\n"
    assert (result.stderr, [path for path in tmp_path.rglob("*") if path.is_file()]) == ("", [])
