"""Tune the garbage collector in Crossclaim's processes. A program that imports Crossclaim keeps its own settings."""

import atexit
import gc
import sys


def tune_garbage_collector() -> None:
    """Raise the collection thresholds, and skip the collection at exit.

    A full collection with torch loaded takes a third of a second, and with the default thresholds any large response
    triggers one.
    """
    gc.set_threshold(50_000, 10, 10)
    atexit.register(_skip_final_collection)


def _skip_final_collection() -> None:
    """Freeze all objects, unless torch is loaded, because its compiler would then print leak warnings."""
    if "torch" not in sys.modules:
        gc.freeze()
