"""Commands that train and evaluate the models."""

from pathlib import Path

import click

from crossclaim.cli import options, output
from crossclaim.cli.backends import create_local_models

_SHIPPED_MODEL_NAMES = ("parser", "judge", "tagger", "detector")
_SPLIT_OPTION = click.option("--split", type=click.Choice(["dev", "test"]), default="test", show_default=True)


@click.command("train")
@click.argument("model_names", nargs=-1, type=click.Choice([*_SHIPPED_MODEL_NAMES, "paper"]))
@options.data_option(required=False)
@click.option(
    "--claims", "claims_path", type=options.PATH_TYPE, help="Train the judge or paper model on these labelled claims."
)
@click.option(
    "--output",
    "output_directory",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The directory for the weights.",
)
@options.encoding_option
def train_models(
    model_names: tuple[str, ...],
    data_directory: Path | None,
    claims_path: Path | None,
    output_directory: Path,
    encoding: str,
) -> None:
    """Train the named models, or all shipped ones.

    To use the result, set CROSSCLAIM_WEIGHTS to the --output directory.
    """
    from crossclaim.models import weights
    from crossclaim.training.claim_detector import train_claim_detector
    from crossclaim.training.corpora import read_records
    from crossclaim.training.paper.train import train_paper_model
    from crossclaim.training.parser.train import train_parser
    from crossclaim.training.roles.tagger import train_tagger
    from crossclaim.training.verdict_model.crossnews_cases import TrainingCase
    from crossclaim.training.verdict_model.custom_claims import read_custom_cases
    from crossclaim.training.verdict_model.train import finetune_verdict_model, train_verdict_model

    models = create_local_models(weights_directory=output_directory)
    verdict_model_path = output_directory / weights.VERDICT_MODEL_FILE
    paper_model_path = output_directory / weights.PAPER_MODEL_FILE
    if claims_path and model_names in ((), ("judge",)):
        finetune_verdict_model(read_custom_cases(claims_path, encoding), verdict_model_path, models)
    elif claims_path and model_names == ("paper",):
        train_paper_model(read_custom_cases(claims_path, encoding), paper_model_path, models)
    elif claims_path or not data_directory:
        raise click.UsageError("Give --data; or --claims, with either judge or paper.")
    else:
        trainers = {
            "parser": lambda: train_parser(data_directory, output_directory / weights.PARSER_FILE, models.encoder),
            "judge": lambda: train_verdict_model(data_directory, verdict_model_path, models),
            "tagger": lambda: train_tagger(output_directory, models.wordnet),
            "detector": lambda: train_claim_detector(
                data_directory, output_directory / weights.CLAIM_DETECTOR_FILE, models.encoder
            ),
            "paper": lambda: train_paper_model(
                [TrainingCase.from_record(record) for record in read_records(data_directory, "claims/crossnews.train")],
                paper_model_path,
                models,
            ),
        }
        for model_name, trainer in trainers.items():
            if model_name in (model_names or _SHIPPED_MODEL_NAMES):
                trainer()


@click.command("evaluate")
@click.argument("dataset_names", nargs=-1, metavar="[SETS]...")
@options.data_option(required=True)
@_SPLIT_OPTION
def evaluate_models(dataset_names: tuple[str, ...], data_directory: Path, split: str) -> None:
    """Evaluate on the named datasets, such as gum or crossnews, or on all. Prints a line of JSON for each."""
    from crossclaim.training.scoring.evaluation import evaluate_sets

    for scores in evaluate_sets(data_directory, dataset_names, split, create_local_models()):
        output.print_json(scores)


@click.command("ablate")
@click.argument("configurations", nargs=-1, type=click.Choice(["default", "paper"]))
@options.data_option(required=True)
@_SPLIT_OPTION
@click.option(
    "--share",
    "training_fraction",
    type=click.FloatRange(0, 1, min_open=True),
    default=1.0,
    help="The fraction of the training claims to use.",
)
def run_ablations(configurations: tuple[str, ...], data_directory: Path, split: str, training_fraction: float) -> None:
    """Retrain the graph layers and heads with one component removed at a time. Prints a line of JSON for each."""
    from crossclaim.training.ablations import run

    for configuration in configurations or ("default", "paper"):
        for row in run.run_ablations(data_directory, configuration, split, create_local_models(), training_fraction):
            output.print_json(row)
