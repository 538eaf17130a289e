"""`lidwatch attach`: put another camera, vehicle signals or a warning log on a drive's clock."""

from pathlib import Path
from typing import Any

import click

from ..core.attachments import (
    KMH_PER_UNIT,
    MAX_SPEED_KMH,
    MAX_TOLERANCE_S,
    AlignedBy,
    Attachment,
    AttachmentChange,
    AttachmentKind,
    Mark,
    ReadOptions,
    discarding_copies_on_error,
    parse_tile,
)
from ..core.review import (
    AttachOptions,
    Review,
    ReviewState,
    detach,
    locate_attachment,
    prepare_attachment,
    prepare_matched,
    prepare_rules,
)
from ..core.review.storage import find_review
from ..core.utils import make_printable
from ..core.utils.tables import TIME_UNITS_S, cells
from .terminal import PATH, run_with_progress, warn

TOLERANCE = click.FloatRange(0, MAX_TOLERANCE_S)


def _parse_marks(_context: click.Context, _option: click.Parameter, texts: list[str]) -> list[Mark]:
    try:
        pairs = (text.split("=") for text in texts)
        return [Mark(_parse_time(in_file), _parse_time(in_drive)) for in_file, in_drive in pairs]
    except ValueError:
        raise click.BadParameter("give two times, as in 1:15.2=62.4") from None


def _parse_time(text: str) -> float:
    return cells.parse_seconds(text.strip(), cells.NumberFormat("."))


@click.command("attach")
@click.argument("path", type=PATH, metavar="REVIEW")
@click.argument("file", type=PATH, required=False)
@click.option(
    "--as",
    "kind",
    type=click.Choice([each.value for each in AttachmentKind]),
    help="What FILE holds, if that is not plain from it.",
)
@click.option("--name", default="", help="What to call it.")
@click.option("--remove", is_flag=True, help="Remove FILE, or the attachment of that name.")
@click.option("--offset", type=float, metavar="SECONDS", help="Add this to FILE's times.")
@click.option("--from-start", is_flag=True, help="Ignore FILE's clock: it starts with the drive.")
@click.option(
    "--mark",
    "marks",
    multiple=True,
    callback=_parse_marks,
    metavar="FILE_TIME=DRIVE_TIME",
    help="The same moment in both. Give two to correct for drift.",
)
@click.option(
    "--align",
    type=click.Choice(["auto", "blinks", "sound"]),
    help="Find the offset from what FILE and the driver's view share.",
)
@click.option(
    "--utc-offset",
    type=click.FloatRange(-14, 14),
    metavar="HOURS",
    help="The time zone of the drive's clock, if FILE names its own.",
)
@click.option("--time-column", default="", metavar="NAME", help="A table's column of times.")
@click.option("--time-unit", type=click.Choice(list(TIME_UNITS_S)), help="Their unit.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME",
    help="Take only this signal; may be repeated. In a warning log, the column of types.",
)
@click.option("--stream", type=click.IntRange(1, 1000), metavar="N", help="A video stream, from 1.")
@click.option("--tile", default="", metavar="X,Y,W,H", help="A part of the picture.")
@click.option("--fps", type=float, help="The rate of a camera's frames, if they have no times.")
@click.option(
    "--min-speed",
    "min_speed_kmh",
    type=click.FloatRange(0, MAX_SPEED_KMH),
    metavar="KM/H",
    help="Leave time below this speed out of the figures; 0 leaves none out.",
)
@click.option("--speed", "speed_channel", metavar="NAME", help="The signal that is the speed.")
@click.option("--speed-unit", type=click.Choice(list(KMH_PER_UNIT)), help="Its unit, if unstated.")
@click.option(
    "--tolerance",
    type=(TOLERANCE, TOLERANCE),
    metavar="BEFORE AFTER",
    help="Seconds before a microsleep's start and after its end in which a warning answers it."
    "  [default: 0 2]",
)
@click.option(
    "--in-time",
    "in_time_s",
    type=click.FloatRange(0, MAX_TOLERANCE_S),
    metavar="SECONDS",
    help="The longest delay that is in time; 0 is until the microsleep ends.  [default: 0]",
)
@click.option(
    "--warning-type",
    "warning_types",
    multiple=True,
    metavar="TYPE",
    help="Count only this type; may be repeated. 'all' counts every type.",
)
def command(path: Path, file: Path | None, remove: bool, **given: Any) -> None:
    """Attach another camera, vehicle signals or a log of warnings to a review.

    FILE is a video, a table, an MDF file or a GPX track. Without it, the attachments are listed.
    """
    rules = _take_rules(given)
    ways = given["offset"] is not None or given["from_start"], given["marks"], given["align"]
    if sum(map(bool, ways)) > 1:
        raise click.UsageError("Give one of --offset, --mark and --align.")
    if not file and (remove or any(ways) or any(given.values())):
        raise click.UsageError("Name the FILE.")
    with Review.open(find_review(path), read_only=not (file or rules)) as review:
        if file or rules:
            review.require_editable("change its attachments")
        if file and remove:
            click.echo(f"Removed {detach(review, file).name}. The file itself is left as it is.")
            file = None
        # Everything is checked before anything is stored.
        with discarding_copies_on_error(review.folder):
            attaching = _prepare(review.state, file, **given) if file else None
            changes = attaching, prepare_rules(review.state, attaching, **rules)
        for change in filter(None, changes):
            review.change_attachments(change)
        if attaching and attaching.put:
            warn(attaching.put.name, attaching.put.remarks)
        _list(review.state)


def _take_rules(given: dict[str, Any]) -> dict[str, Any]:
    """Take the options that are fields of `AttachmentRules` out of those given."""
    names = "min_speed_kmh", "speed_channel", "speed_unit", "in_time_s"
    rules = {name: value for name in names if (value := given.pop(name)) is not None}
    if rules.get("in_time_s") == 0:
        rules["in_time_s"] = None
    if tolerance := given.pop("tolerance"):
        rules["early_s"], rules["late_s"] = tolerance
    if types := given.pop("warning_types"):
        rules["warning_types"] = () if types == ("all",) else types
    return rules


def _prepare(state: ReviewState, file: Path, align: str | None, **given: Any) -> AttachmentChange:
    read = ReadOptions(
        stream=(given["stream"] or 1) - 1 or None,
        tile=parse_tile(given["tile"]),
        fps=given["fps"],
        time_column=given["time_column"],
        time_unit=given["time_unit"] or "",
        utc_offset_h=given["utc_offset"],
        columns=given["columns"],
    )
    options = AttachOptions(
        given["kind"], given["offset"], given["from_start"], given["marks"], given["name"], read
    )
    if not align:
        return run_with_progress(prepare_attachment(state, file, options))
    by = None if align == "auto" else AlignedBy(align)
    change, proposal = run_with_progress(prepare_matched(state, file, options, by))
    click.echo(proposal.text)
    return change


def _list(state: ReviewState) -> None:
    attached = state.attachments
    for each in attached.items:
        click.echo(make_printable(_describe(state, each)))
        for channel in attached.channels_of(each):
            role = ", the vehicle's speed" * bool(
                attached.speed and channel.name == attached.speed.name
            )
            click.echo(make_printable(f"  {channel.name} ({channel.unit or 'no unit'}{role})"))
    if not attached.items:
        click.echo(f"Nothing is attached to {state.name}.")
    if attached.has_warnings:
        click.echo(attached.score(state.events, state.trim_range_s).text)
    sentences = attached.describe_rules()
    click.echo("".join(f"{make_printable(each)}\n" for each in sentences), nl=False)
    warn(state.name, [each for each in attached.notices if each not in sentences])


def _describe(state: ReviewState, attachment: Attachment) -> str:
    lost = attachment.kind is AttachmentKind.CAMERA and not locate_attachment(state, attachment)
    return f"{attachment.name}: {state.attachments.describe(attachment)}{'; missing' * lost}"
