"""The options that choose, group and mask the drives of a study."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from ...core.exchange import describe_key
from ...core.study import Study
from ...core.study.batch import is_study
from ...core.study.exporting import StudySnapshot
from ...core.utils import LidwatchError
from ..terminal import PATH, run_with_progress, warn
from .clips import Command

CHOICE_OPTION_NAMES = "where", "by", "out"


def _parse_conditions(_: click.Context, __: object, pairs: tuple[str, ...]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for pair in pairs:
        name, sign, value = (part.strip() for part in pair.partition("="))
        if not (name and sign):
            raise click.BadParameter(f"{pair!r} is not ATTRIBUTE=VALUE, as in shift=night")
        wanted.setdefault(name.casefold(), []).append(value)
    return wanted


# fmt: off
OPTIONS = (
    click.option("--where", metavar="ATTRIBUTE=VALUE", multiple=True, callback=_parse_conditions,
                 help="Of a study: only the drives that have this value. May be repeated."),
    click.option("--by", metavar="ATTRIBUTE", help="Of a study: group the results by this."),
    click.option("--out", type=PATH, metavar="DIR", help="Of a study: where its reviews are kept."),
)
# fmt: on


def choice_options(command: Command) -> Command:
    """Add `--where`, `--by` and `--out` to a command."""
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def read_snapshot(
    folder: Path, options: Mapping[str, Any], shared: Iterable[Path]
) -> StudySnapshot:
    """Read the drives that the options choose, for an export to the `shared` files and folders."""
    if not is_study(folder):
        raise LidwatchError(f"{folder}: is not a folder of recordings or reviews")
    if options["key"] and not options["mask"]:
        raise click.UsageError("--key needs --mask.")
    whole = run_with_progress(StudySnapshot.read(Study(folder, options["out"])))
    snapshot = whole.where(options["where"]).grouped(options["by"] or "")
    if not snapshot.drives:
        raise LidwatchError(f"{folder}: has no drive where {' and '.join(snapshot.conditions)}")
    warn(whole.study.name, whole.attribute_notices)
    return snapshot.masked(shared, options["key"]) if options["mask"] else snapshot


def mention_key(snapshot: StudySnapshot) -> None:
    if snapshot.pseudonyms:
        warn(snapshot.study.name, [describe_key(snapshot.pseudonyms)])
