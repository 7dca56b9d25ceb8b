"""The `paper` configuration: CDCL-NLI as published. docs/models.md lists our choices where it is unspecified."""
