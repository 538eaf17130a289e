"""`lidwatch train patches`: rebuild the two shipped patch classifiers."""

from pathlib import Path

import click

from ..options.training import rounds_option
from ..terminal import PATH, ask_before_replacing, overwrite_option, run_with_progress


@click.command("patches")
@click.argument("data", type=PATH)
@click.option("--out", type=PATH, metavar="DIR", required=True, help="The folder for the models.")
@click.option(
    "--patches",
    "count",
    type=click.IntRange(100, 8000),
    default=5000,
    show_default=True,
    help="How many patches the SVMs are trained on.",
)
@rounds_option
@overwrite_option
def command(data: Path, out: Path, count: int, rounds: int, overwrite: bool) -> None:
    """Rebuild the fused SVM and the pixel-pair AdaBoost.

    The folder DATA holds eyes/mrl_48.npz and eyes/cew_24.npz.
    """
    from ...core.training.patches import list_patch_model_paths, train_patch_models

    ask_before_replacing(list_patch_model_paths(out), overwrite)
    models = run_with_progress(train_patch_models(data, out, count, rounds))
    for path, model in zip(list_patch_model_paths(out), models, strict=True):
        scores = ", ".join(f"{name} {score:.3f}" for name, score in model.card.scores.items())
        click.echo(f"{path}: {scores}")
