"""Score a parser from raw text: segmentation F1, and original Parseval over the tree's inner nodes."""

from collections.abc import Iterable

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.training.corpora import GoldDocument

METRICS = ("segmentation", "span", "nuclearity", "relation", "full")


def compute_parseval(pairs: Iterable[tuple[GoldDocument, DocumentGraph]]) -> dict[str, float]:
    """Return the micro-averaged F1 of each metric, in percent. Spans are compared by their offsets in the text."""
    totals = {metric: [0, 0] for metric in METRICS}
    for gold, graph in pairs:
        gold_items, predicted_items = _extract_metric_items(gold), _extract_metric_items(graph)
        for metric in METRICS if gold.tree is not None else METRICS[:1]:
            totals[metric][0] += 2 * len(gold_items[metric] & predicted_items[metric])
            totals[metric][1] += len(gold_items[metric]) + len(predicted_items[metric])
    return {
        metric: round(100 * match_count / item_count, 1)
        for metric, (match_count, item_count) in totals.items()
        if item_count
    }


def _extract_metric_items(document: GoldDocument | DocumentGraph) -> dict[str, set[object]]:
    """Return the items that each metric compares. The trivial boundary before the first EDU is omitted."""
    edus = document.edus
    nodes = [((edus[span.first][0], edus[span.stop - 1][1]), span) for span in document.tree or ()]
    return {
        "segmentation": {start for start, _ in edus[1:]},
        "span": {offsets for offsets, _ in nodes},
        "nuclearity": {(offsets, span.nuclearity) for offsets, span in nodes},
        "relation": {(offsets, span.relation) for offsets, span in nodes},
        "full": {(offsets, span.nuclearity, span.relation) for offsets, span in nodes},
    }
