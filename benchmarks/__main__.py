"""Run the benchmarks. Start it from the repository root, on an otherwise idle machine."""

import importlib
import tempfile
from pathlib import Path

import click

BENCHMARK_NAMES = (
    "backbones",
    "check",
    "ingest",
    "layer",
    "commands",
    "subgraph",
    "page",
    "scale",
    "definitions",
    "kills",
    "crowd",
)
MODULE_BY_NAME = {"kills": "crash_recovery", "crowd": "concurrency"}


@click.command()
@click.argument("names", nargs=-1, required=True, type=click.Choice(BENCHMARK_NAMES))
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    help="Directory in which to keep the large stores for later runs.",
)
def main(names: tuple[str, ...], data: Path, work: Path | None) -> None:
    """Run the benchmarks NAMES, and print one line of JSON for each measurement."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name in names:
            benchmark_module = importlib.import_module(f"benchmarks.{MODULE_BY_NAME.get(name, name)}")
            benchmark_module.main(data, work or Path(temporary_directory))


main()
