"""The `crossclaim` command."""
