"""Print JSON, lists and progress."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import click

from crossclaim.client.ingestion import ProgressCallback
from crossclaim.client.pagination import Listing
from crossclaim.domain.text.control_characters import escape_json_controls
from crossclaim.ingest.export.csv_writer import to_csv


def print_list(
    fetch_items: Callable[..., Listing[Any]],
    print_item: Callable[[Any], None],
    limit: int | None,
    as_json: bool,
    as_csv: bool,
    **filter: Any,
) -> None:
    """Print the items of `fetch_items(**filter)`. The keyword arguments come from `options.add_list_options`."""
    if as_json and as_csv:
        raise click.UsageError("Give --json or --csv, and not both.")
    items = islice(listing := fetch_items(**filter), limit)
    if as_csv:
        sys.stdout.write(to_csv(items))
    for item in items:
        if as_json:
            print_json(item)
        else:
            print_item(item)
    print_undated_warning(listing.undated)


def print_undated_warning(undated_count: int) -> None:
    if undated_count:
        click.echo(f"The date filter left out {undated_count:,} undated report{'s' * (undated_count > 1)}.", err=True)


def print_json(value: object) -> None:
    """Print `value` as one line of JSON. A dataclass at any depth is serialized as an object of its fields."""
    print(escape_json_controls(json.dumps(value, ensure_ascii=False, default=vars)), flush=True)


@contextmanager
def show_progress_bar(title: str = "Ingesting", unit: str = " reports") -> Iterator[ProgressCallback]:
    """Yield a callback that updates a progress bar, which is shown only on a terminal."""
    from tqdm import tqdm

    with tqdm(desc=title, unit=unit, disable=None, leave=False) as bar:

        def update_progress(completed_count: int, total_count: int) -> None:
            bar.total = total_count
            bar.update(completed_count - bar.n)

        yield update_progress
