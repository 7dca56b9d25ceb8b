"""Value types and rules for documents, graphs and verdicts, with no dependency on a database or a model."""
