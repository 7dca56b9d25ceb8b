"""The `crossclaim dictionary` commands."""

from pathlib import Path

import click

import crossclaim
from crossclaim.cli import display, options, output
from crossclaim.domain.definitions.synsets import Addition


@click.group("dictionary")
def manage_dictionary() -> None:
    """Load the definition graph, and add custom glossaries and wordnets of other languages."""


@manage_dictionary.command("load")
def load_dictionary() -> None:
    """Load the definition graph into Neo4j now, rather than when it is first queried."""
    with crossclaim.open() as store, output.show_progress_bar("Loading the dictionary", "%") as progress:
        store.dictionary.load(progress)


@manage_dictionary.command("list")
def list_additions() -> None:
    """List the glossaries and wordnets that have been added."""
    with crossclaim.open() as store:
        for addition in store.dictionary.additions():
            _print_addition(addition)


@manage_dictionary.command("add-glossary")
@click.argument("file", type=options.PATH_TYPE)
@click.option("--name", help="Defaults to the file's name.")
@click.option("--replace", is_flag=True, help="Replace a glossary of the same name that has other terms.")
@options.encoding_option
def add_glossary(file: Path, name: str | None, replace: bool, encoding: str) -> None:
    """Add a CSV or JSON Lines file with a `term` and a `definition` in each row."""
    with crossclaim.open() as store:
        _print_addition(store.dictionary.add_glossary(file, name, replace=replace, encoding=encoding))


@manage_dictionary.command("add-wordnet")
@click.argument("files", type=options.PATH_TYPE, nargs=-1, required=True)
def add_wordnet(files: tuple[Path, ...]) -> None:
    """Add Open Multilingual Wordnet tab files, one for each language."""
    with crossclaim.open() as store:
        for file in files:
            _print_addition(store.dictionary.add_wordnet(file))


@manage_dictionary.command("remove-glossary")
@click.argument("name")
def remove_glossary(name: str) -> None:
    """Remove a glossary with all its terms."""
    with crossclaim.open() as store:
        store.dictionary.remove_glossary(name)


@manage_dictionary.command("remove-wordnet")
@click.argument("language")
def remove_wordnet(language: str) -> None:
    """Remove the wordnet of a language, such as fr."""
    with crossclaim.open() as store:
        store.dictionary.remove_wordnet(language)


def _print_addition(addition: Addition) -> None:
    credit = f" ({addition.credit})" if addition.credit else ""
    display.print_wrapped(f"{addition.kind} {addition.name}: {addition.size} entries{credit}")
