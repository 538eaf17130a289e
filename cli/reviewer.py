"""`lidwatch reviewer`: show or set the name that edits are logged under."""

import click

from ..core.review.storage import reviewer_name, store_reviewer_name


@click.command("reviewer")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """Show or set the name that your edits are logged under, in the window and in Python too.

    The environment variable LIDWATCH_REVIEWER overrides it.
    """
    if name is not None:
        store_reviewer_name(name)
    click.echo(reviewer_name())
