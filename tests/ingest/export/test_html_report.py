from dataclasses import replace

from crossclaim.client import notebook
from crossclaim.domain.verdicts.verdict import Evidence, Label, Verdict
from crossclaim.ingest.export.html_report import SuppliedText, render_audit_page

TEXT = "It rained. He denied that <the> bridge fell, and left. It is closed."
EVIDENCE = Evidence(0, 26, 43, "<the> bridge fell", 0.9, None, None, "He denied")
VERDICT = replace(
    Verdict.create_without_evidence("A & B", ((0, 5),)), label=Label.ENTAILMENT, evidence=(EVIDENCE,), model="m 1"
)


def test_evidence_is_highlighted_within_full_sentence():
    html = render_audit_page([(VERDICT, {0: SuppliedText("a.txt", TEXT)})])
    assert ">He denied that <mark>&lt;the&gt; bridge fell</mark>, and left.</blockquote>" in html
    assert all(fragment in html for fragment in ("A &amp; B", "Supported", "a.txt", "Model: m 1"))


def test_context_is_omitted_if_source_text_has_changed():
    assert '"><mark>&lt;the&gt; bridge fell</mark></' in render_audit_page(
        [(VERDICT, {0: SuppliedText("", f"New. {TEXT}")})]
    )


def test_notebook_html_has_highlights_and_no_body_style():
    fragment = notebook.Verdict(**vars(VERDICT))._repr_html_()
    assert "<mark>&lt;the&gt; bridge fell</mark>" in fragment
    assert "body" not in fragment
