"""The verdict type that the Python API returns."""

from crossclaim.domain.verdicts import verdict


class Verdict(verdict.Verdict):
    """A verdict that a notebook displays as HTML."""

    def _repr_html_(self) -> str:
        from crossclaim.ingest.export.html_report import render_audit_fragment  # Jinja is slow to import.

        return render_audit_fragment(self)
