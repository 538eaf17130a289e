"""`lidwatch train impairment`: fit a model of impairment to reaction tests."""

from typing import Any

import click

from ...core.training.impairment import CLASSIFIERS, SELECTIONS, ImpairmentOptions
from ..options.training import experiment_command
from ..terminal import PATH


def make_impairment_command(full: bool, summary: str) -> click.Command:
    """Make the command for `lidwatch train` or, if `full`, for `lidwatch evaluate`."""

    @click.command(
        "impairment",
        help=f"{summary}\n\nPATHS are reviews or folders of them, with --tests; or one ready"
        " table of person, score or impaired, and indices.",
    )
    @click.option(
        "--tests",
        type=PATH,
        metavar="TABLE",
        help="The reaction tests: person, test, and rt_ms, log, score or impaired.",
    )
    @click.option(
        "--threshold",
        type=click.FloatRange(0, 1, max_open=True),
        help="The normalised PVT score above which a test is impaired. Default: by ANOVA.",
    )
    @click.option(
        "--early-tests",
        type=click.IntRange(1),
        default=ImpairmentOptions.early_tests,
        help="How many of the first tests the ANOVA takes as rested.",
    )
    @click.option(
        "--drop-first-test",
        is_flag=True,
        help="Leave out each person's first test as practice, as published. Default: keep it.",
    )
    @click.option(
        "--classifier",
        "classifiers",
        type=click.Choice(list(CLASSIFIERS), case_sensitive=False),
        multiple=True,
        help="Try only this classifier. Repeat it for more.",
    )
    @click.option(
        "--selection",
        "selections",
        type=click.Choice(list(SELECTIONS), case_sensitive=False),
        multiple=True,
        help="Try only this selection method. Repeat it for more.",
    )
    @click.option(
        "--budget",
        type=click.IntRange(1),
        default=ImpairmentOptions.budget,
        help="How many sets of indices a genetic search may score.",
    )
    @experiment_command("impairment-study")
    def command(**values: Any) -> ImpairmentOptions:
        return ImpairmentOptions(full=full, **values)

    return command


command = make_impairment_command(False, "Fit a model of impairment to reaction tests, quickly.")
