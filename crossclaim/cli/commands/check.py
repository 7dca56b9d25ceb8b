"""The `crossclaim check` command."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import click

import crossclaim
from crossclaim.cli import display, options, output
from crossclaim.cli.backends import open_text_backend
from crossclaim.cli.input_files import process_batch, read_documents
from crossclaim.client.store import Store
from crossclaim.domain.errors import BadInputError, UnavailableError
from crossclaim.domain.inputs import BatchClaim, CheckRequest, DocumentInput, Filter, validate_record
from crossclaim.domain.verdicts.verdict import Verdict
from crossclaim.ingest.files import Entry
from crossclaim.runtime.home import write_private_file


@click.command("check")
@click.argument("claim", required=False)
# Click options take one value each, so this argument collects the remaining values of --event or --file.
@click.argument("extra_values", nargs=-1, metavar="")
@click.option(
    "--event", "event_ids", multiple=True, metavar="ID...", help="Check against the stored events with these ids."
)
@click.option("--file", "files", multiple=True, metavar="FILE...", help="Check against these files, storing nothing.")
@click.option(
    "--batch", "batch_path", type=options.PATH_TYPE, help="Check each line of this file against that line's documents."
)
@click.option("--draft", "draft_path", type=options.PATH_TYPE, help="Check the text of this file, instead of CLAIM.")
@click.option("--as-of", metavar="DAY_OR_TIME", help="Only reports published by this day or time.")
@click.option(
    "--html",
    "html_path",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Also write an HTML report for an editor.",
)
@options.add_filter_options
@options.add_read_options
@options.json_option
def check_claim(
    claim: str | None,
    extra_values: tuple[str, ...],
    event_ids: tuple[str, ...],
    files: tuple[str, ...],
    batch_path: Path | None,
    draft_path: Path | None,
    as_of: str | None,
    html_path: Path | None,
    as_json: bool,
    **filter: Any,
) -> None:
    """Print whether the reports support CLAIM, contradict it or leave it open.

    Without --event or --file, CLAIM is checked against the whole store. Each sentence is checked separately.
    """
    read_options = {name: filter.pop(name) for name in ("encoding", "columns", "date_order", "kind")}
    if (batch_path or files) and (as_of or validate_record(Filter, filter) != Filter()):
        raise click.UsageError("Filters apply to stored reports, so they cannot be used with --file or --batch.")
    if draft_path:
        extra_values = (claim, *extra_values) if claim else extra_values
        draft_entries = read_documents([str(draft_path)], encoding=read_options["encoding"])
        claim = "\n".join(entry.record.text for entry in draft_entries)
    if batch_path and claim is None and not (event_ids or files):
        sys.exit(_check_batch(batch_path, read_options["encoding"], html_path))
    if batch_path or claim is None or (event_ids and files) or (extra_values and not (event_ids or files)):
        raise click.UsageError("Give one CLAIM in quotes, with --event or --file or neither; or --batch alone.")
    try:
        validate_record(CheckRequest, {"claim": claim})
    except BadInputError as error:
        raise click.UsageError(f"The {error}.") from None
    if files:
        entries = read_documents(files + extra_values, **read_options)
        with open_text_backend() as backend:
            verdict = backend.check(claim, texts=[entry.record.text for entry in entries])
        _print_verdict(verdict, as_json, lambda index: entries[int(index)].where)
        _save_audit_page(html_path, [(verdict, [(_format_title(entry), entry.record.text) for entry in entries])])
        return
    with crossclaim.open() as store:
        verdict = store.check(claim, events=event_ids + extra_values or None, as_of=as_of, **filter)
        _print_verdict(verdict, as_json, create_document_describer(store))
        if html_path:
            _write_html(html_path, store.audit([verdict]))
    output.print_undated_warning(verdict.undated)


def create_document_describer(store: Store) -> Callable[[str | int], str]:
    """Return a cached function that maps a document id to its one-line description."""

    @cache
    def describe_document(document_id: str | int) -> str:
        document = store.document(str(document_id))
        return display.describe_document(document) if document else str(document_id)

    return describe_document


def _print_verdict(verdict: Verdict, as_json: bool, describe_document: Callable[[str | int], str]) -> None:
    if as_json:
        output.print_json(verdict)
    else:
        display.print_verdict(verdict, describe_document)


def _check_batch(path: Path, encoding: str, html_path: Path | None) -> int:
    """Check each line of the batch file at `path`, and return the exit status."""
    checks: list[tuple[Verdict, list[tuple[str, str]]]] = []

    def check_line(line: BatchClaim) -> dict[str, object]:
        verdict = backend.check(line.hypothesis, texts=[document.text for document in line.documents])
        if html_path:
            checks.append((verdict, [(str(line.id), document.text) for document in line.documents]))
        return _build_batch_output(line, verdict)

    with open_text_backend() as backend:
        exit_status = process_batch(path, BatchClaim, encoding, check_line)
    _save_audit_page(html_path, checks)
    return exit_status


def _format_title(entry: Entry[DocumentInput]) -> str:
    record = entry.record
    return " · ".join(filter(None, (record.title, record.source, record.published, record.url, entry.where)))


def _save_audit_page(html_path: Path | None, checks: list[tuple[Verdict, list[tuple[str, str]]]]) -> None:
    """Write an audit page if `html_path` is set. `checks` pairs each verdict with its (title, text) inputs."""
    if html_path:
        from crossclaim.ingest.export.html_report import CitedDocuments, SuppliedText, render_audit_page

        verdicts_with_sources: list[tuple[Verdict, CitedDocuments]] = [
            (verdict, {index: SuppliedText(title, text) for index, (title, text) in enumerate(texts)})
            for verdict, texts in checks
        ]
        _write_html(html_path, render_audit_page(verdicts_with_sources))


def _write_html(path: Path, content: str) -> None:
    """Write `content` to `path`, or to standard output for `-`. The file is owner-only, since it quotes reports."""
    if str(path) == "-":
        sys.stdout.write(content)
        return
    try:
        write_private_file(path, content)
    except OSError as error:
        raise UnavailableError(f"Cannot write {path}: {error.strerror}.") from None


def _build_batch_output(line: BatchClaim, verdict: Verdict) -> dict[str, object]:
    return {
        "id": line.id,
        "label": verdict.label,
        "probabilities": verdict.probabilities,
        "disputed": verdict.disputed,
        "evidence": [[passage.document, passage.start, passage.end] for passage in verdict.evidence],
        "justification": verdict.justification.sentences,
    }
