"""The one command behind `lidwatch train` and `lidwatch evaluate`, for `lstm` and `tcn`."""

from typing import Any

import click

from ...core.sleepiness.models.limits import TEMPORAL_LIMITS
from ...core.training.sleepiness.forest.options import WINDOWS_S
from ...core.training.sleepiness.temporal.options import (
    DEFAULT_SETTINGS,
    GRIDS,
    INPUTS,
    LEARNING_RATE_LIMITS,
    NetworkSettings,
    TemporalOptions,
)
from ..options.training import experiment_command, target_options


def make_temporal_command(net: str, full: bool) -> click.Command:
    def setting(flag: str, name: str, kind: click.ParamType, about: str) -> Any:
        axis = NetworkSettings._fields.index(name)
        values = " and ".join(map(str, GRIDS[net][axis] if full else [DEFAULT_SETTINGS[net][axis]]))
        return click.option(flag, name, type=kind, help=f"{about} Default: {values}.")

    summary = (
        f"Search the {net.upper()}'s grid inside each split. It can take hours, and resumes."
        if full
        else f"Train {'an LSTM' if net == 'lstm' else 'a TCN'} on rated drives, and score it."
    )

    @click.command(net, help=f"{summary}\n\nPATHS are reviews, recordings or folders of them.")
    @target_options
    @click.option(
        "--inputs",
        type=click.Choice(INPUTS),
        default=TemporalOptions.inputs,
        help="The lids with gaze, head and mouth; alone; or with gaze and imported action units.",
    )
    @click.option("--eye-state/--no-eye-state", default=True, help="Read the corrected states too.")
    @click.option(
        "--rate",
        "rate_hz",
        type=click.IntRange(*TEMPORAL_LIMITS["rate_hz"]),
        default=TemporalOptions.rate_hz,
        help="Steps a second; 30 as published.",
    )
    @setting("--window", "window_s", click.Choice(WINDOWS_S), "Seconds.")
    @setting(
        "--hidden", "hidden", click.IntRange(*TEMPORAL_LIMITS["hidden"]), "The width of a layer."
    )
    @setting(
        "--layers", "layers", click.IntRange(*TEMPORAL_LIMITS["layers"]), "How many are stacked."
    )
    @setting("--learning-rate", "learning_rate", click.FloatRange(*LEARNING_RATE_LIMITS), "Adam's.")
    @click.option(
        "--epochs",
        type=click.IntRange(1),
        default=TemporalOptions.epochs,
        help="At most.",
    )
    @click.option(
        "--epoch-windows",
        type=click.IntRange(1),
        default=TemporalOptions.epoch_windows,
        help="Drawn for each epoch, at most.",
    )
    @experiment_command(f"{net}-study", needs=["torch"])
    def command(**chosen: Any) -> TemporalOptions:
        return TemporalOptions(net=net, full=full, **chosen)

    return command
