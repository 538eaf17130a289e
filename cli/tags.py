"""`lidwatch tags`: define a study's own kinds of event, and mark them in a review."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..core.review import (
    Review,
    ReviewState,
    Tag,
    choose_tags_folder,
    define_tag,
    load_tags,
    undefine_tag,
)
from ..core.review.storage import find_review, is_review
from ..core.video.positions import parse_any_position
from .terminal import PATH


@click.command("tags")
@click.argument("path", type=PATH, metavar="FOLDER|REVIEW")
@click.option("--add", metavar="NAME", help="Define a tag, or change its key or colour.")
@click.option("--key", metavar="KEY", help="Its key in the window. By default, the first free one.")
@click.option("--colour", metavar="#RRGGBB", default="", help="Its colour.")
@click.option("--remove", metavar="NAME", help="Remove a definition. Its marks stay.")
@click.option(
    "--mark",
    "marks",
    nargs=3,
    multiple=True,
    metavar="NAME FIRST LAST",
    help="Mark a tag in a review, between two frames (120) or times (1:30, 90.5s).",
)
def command(
    path: Path,
    add: str | None,
    key: str | None,
    colour: str,
    remove: str | None,
    marks: Sequence[tuple[str, str, str]],
) -> None:
    """List, define or mark tags: a team's own kinds of event, such as phone or eating.

    They are defined once, for every review in FOLDER and below it.
    """
    if add is None and (key is not None or colour):
        raise click.UsageError("Give --key and --colour with --add.")
    folder = path if path.is_dir() and not marks else find_review(path)
    if remove is not None:
        undefine_tag(folder, remove)
    if add is not None:
        define_tag(folder, add, key, colour)
    if not is_review(folder):
        _print_tags(folder, load_tags(folder), None)
        return
    with Review.open(folder, read_only=not marks) as review:
        times, clock = review.state.times, review.state.clock_start
        for name, *ends in marks:
            first, last = (
                parse_any_position(end, times, clock, prefer_clock=False) for end in ends
            )
            review.add_tag(name, first, last)
        _print_tags(folder, review.state.tags, review.state)


def _print_tags(folder: Path, tags: Sequence[Tag], review: ReviewState | None) -> None:
    """List the tags with, for a review, how often each is marked."""
    if not tags:
        click.echo("No tag is defined. Define one with --add NAME.")
        return
    click.echo(f"Tags of {choose_tags_folder(folder)}")
    width = max(len(tag.name) for tag in tags)
    for tag in tags:
        line = f"{tag.name:<{width}}   {tag.key:<7}  {tag.colour}"
        marked = review and review.events.not_rejected.of_kinds([tag.kind]).sum()
        click.echo(f"{line}  {marked:,} marked" if review else line)
