"""Format a share of outcomes as the published scores do."""

from collections.abc import Sequence


def compute_percentage(outcomes: Sequence[bool]) -> float:
    """Return the percentage of `outcomes` that are True, to one decimal place, or 0 if there are none."""
    return round(100 * sum(outcomes) / max(len(outcomes), 1), 1)
