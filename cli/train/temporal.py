"""Build the `lstm` and `tcn` commands of `lidwatch train` and `lidwatch evaluate`."""

from typing import Any

import click

from ...core.sleepiness.models import TEMPORAL_LIMITS
from ...core.training.sleepiness import WINDOWS_S
from ...core.training.sleepiness.temporal import (
    DEFAULT_SETTINGS,
    GRIDS,
    INPUTS,
    LEARNING_RATE_LIMITS,
    NetworkSettings,
    TemporalOptions,
)
from ..options.training import experiment_command, target_options


def make_temporal_command(net: str, full: bool) -> click.Command:
    """Make one network's command for `lidwatch train` or, if `full`, for `lidwatch evaluate`."""

    def setting_option(flag: str, name: str, kind: click.ParamType, description: str) -> Any:
        axis = NetworkSettings._fields.index(name)
        defaults = " and ".join(
            map(str, GRIDS[net][axis] if full else [DEFAULT_SETTINGS[net][axis]])
        )
        return click.option(flag, name, type=kind, help=f"{description} Default: {defaults}.")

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
        help="face: eyelids, gaze, head, brows and lips. eyes: eyelids only. action-units:"
        " eyelids, gaze and imported action units.",
    )
    @click.option(
        "--eye-state/--no-eye-state", default=True, help="Use the corrected eye states too."
    )
    @click.option(
        "--rate",
        "rate_hz",
        type=click.IntRange(*TEMPORAL_LIMITS["rate_hz"]),
        default=TemporalOptions.rate_hz,
        help="Time steps a second; 30 as published.",
    )
    @setting_option(
        "--window", "window_s", click.Choice(WINDOWS_S), "The window length in seconds."
    )
    @setting_option(
        "--hidden", "hidden", click.IntRange(*TEMPORAL_LIMITS["hidden"]), "The width of a layer."
    )
    @setting_option(
        "--layers", "layers", click.IntRange(*TEMPORAL_LIMITS["layers"]), "The number of layers."
    )
    @setting_option(
        "--learning-rate",
        "learning_rate",
        click.FloatRange(*LEARNING_RATE_LIMITS),
        "Adam's learning rate.",
    )
    @click.option(
        "--epochs",
        type=click.IntRange(1),
        default=TemporalOptions.epochs,
        help="The most epochs to train for.",
    )
    @click.option(
        "--epoch-windows",
        type=click.IntRange(1),
        default=TemporalOptions.epoch_windows,
        help="The most windows to draw for one epoch.",
    )
    @experiment_command(f"{net}-study")
    def command(**values: Any) -> TemporalOptions:
        return TemporalOptions(net=net, full=full, **values)

    return command
