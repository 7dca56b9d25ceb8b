import importlib
from pathlib import Path

import pytest

BENCHMARK_MODULES = sorted(path.stem for path in (Path(__file__).parent.parent / "benchmarks").glob("[a-z]*.py"))


@pytest.mark.parametrize("module_name", BENCHMARK_MODULES)
def test_benchmark_module_imports_and_has_docstring(module_name):
    assert importlib.import_module(f"benchmarks.{module_name}").__doc__
