"""Entry point of `python -m crossclaim`."""

from crossclaim.cli.main import main

main(prog_name="crossclaim")
