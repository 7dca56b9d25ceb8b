"""Options that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

PATH_TYPE = click.Path(path_type=Path)


def _validate_encoding(_context: click.Context, _parameter: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name} is not a text encoding. Try utf-16, cp1252 or gb18030.") from None
    return name


def _convert_empty_to_none(
    _context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]
) -> tuple[str, ...] | None:
    return values or None


def _parse_column_mapping(
    _context: click.Context, _parameter: click.Parameter, assignments: tuple[str, ...]
) -> dict[str, str]:
    if not all("=" in assignment for assignment in assignments):
        raise click.BadParameter("Give FIELD=NAME, as in text=Story.")
    return {
        field.strip().lower(): column_name
        for field, _, column_name in (assignment.partition("=") for assignment in assignments)
    }


limit_option = click.option("--limit", type=click.IntRange(min=0), help="Print at most this many items.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
encoding_option = click.option(
    "--encoding", default="utf-8", callback=_validate_encoding, help="The files' text encoding."
)
data_option = partial(
    click.option,
    "--data",
    "data_directory",
    envvar="CROSSCLAIM_DATA",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The data directory, with rst/, claims/ and news/.",
)


def add_filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that filter documents. `command` receives them as the Python API's filter keywords."""
    for option in (
        click.option("--copies/--no-copies", default=True, help="Include or exclude copies and translations."),
        click.option(
            "--source",
            "sources",
            multiple=True,
            callback=_convert_empty_to_none,
            help="Only this source; may be repeated.",
        ),
        click.option(
            "--language",
            "languages",
            multiple=True,
            callback=_convert_empty_to_none,
            help="Only this language; may be repeated.",
        ),
        click.option("--until", metavar="YYYY-MM-DD", help="Only reports published on or before this day."),
        click.option("--since", metavar="YYYY-MM-DD", help="Only reports published on or after this day."),
    ):
        command = option(command)
    return command


def add_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for reading input files. `command` receives them as the keywords of `ReadOptions`."""
    for option in (
        click.option(
            "--format", "kind", metavar="KIND", help="The file format, such as csv, if the file name does not show it."
        ),
        click.option(
            "--date-order",
            type=click.Choice(["dmy", "mdy"]),
            help="The day and month order in a date such as 03/04/2024.",
        ),
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="FIELD=NAME",
            callback=_parse_column_mapping,
            help="The column name of a field, as in text=Story; may be repeated.",
        ),
        encoding_option,
    ):
        command = option(command)
    return command


def add_list_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of a command that prints a list: the filters, `--limit`, `--json` and `--csv`."""
    return add_filter_options(limit_option(json_option(csv_option(command))))
