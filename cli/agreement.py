"""`lidwatch agreement`: compare reviews with the blind opinions of a second reviewer and raters."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..core.review import (
    Review,
    ReviewState,
    has_blind_review,
    has_second_opinions,
    is_blind_folder,
    prepare_blind_review,
)
from ..core.review.agreement import (
    AgreementSection,
    Closure,
    MicrosleepComparison,
    RatingMatrix,
    ReviewerComparison,
    accept_agreed_ratings,
    describe_microsleeps,
    describe_ratings,
    describe_settling,
    list_differing_periods,
    load_ratings_by_rater,
)
from ..core.review.storage import find_review
from ..core.study import Study
from ..core.study.batch import is_study
from ..core.utils import LidwatchError, finish, format_count
from .terminal import PATH, warn


@click.command("agreement")
@click.argument("paths", type=PATH, metavar="REVIEW|FOLDER...", nargs=-1, required=True)
@click.option("--prepare", is_flag=True, help="Create the folder for labelling eye states blind.")
@click.option("--prepare-verdicts", is_flag=True, help="Create the one for judging microsleeps.")
@click.option("--prepare-rater", "raters", metavar="NAME", multiple=True, help="Create a rater's.")
@click.option("--interval", type=float, metavar="SECONDS", help="Set how often ORS is rated.")
@click.option("--accept-agreed", is_flag=True, help="Settle the periods that all rated the same.")
def command(
    paths: Sequence[Path],
    prepare: bool,
    prepare_verdicts: bool,
    raters: Sequence[str],
    interval: float | None,
    accept_agreed: bool,
) -> None:
    """Compare reviews with blind verdicts, ORS ratings and eye states. Several are also pooled.

    A study's FOLDER stands for every review in it. Each --prepare option prints a folder, which
    `lidwatch FOLDER` opens blind.
    """
    closures: list[Closure] = []
    matrices: list[RatingMatrix] = []
    compares = not (prepare or prepare_verdicts or raters or interval is not None)
    folders = dict.fromkeys(folder for path in paths for folder in _find_main_reviews(path))
    for folder in folders:
        with Review.open(folder, read_only=interval is None and not accept_agreed) as review:
            if interval is not None:
                review.set_rating_interval(interval)
            for verdicts in [False] * prepare + [True] * prepare_verdicts:
                click.echo(prepare_blind_review(review.state, verdicts=verdicts))
            for rater in raters:
                click.echo(prepare_blind_review(review.state, rater=rater))
            if accept_agreed and (matrix := _load_matrix(review.state)).acceptable.any():
                settled = format_count(accept_agreed_ratings(review, matrix), "period")
                click.echo(f"{folder}: settled {settled}\n")
            if compares and (len(folders) == 1 or has_second_opinions(folder)):
                matrices.append(_load_matrix(review.state))
                closures += _print_review(review, matrices[-1])
    if compares and not matrices:
        raise LidwatchError("none of these reviews has a second reviewer or a rater")
    if len(matrices) > 1:
        sections = [describe_microsleeps(closures), describe_ratings(RatingMatrix.pool(matrices))]
        _print(f"All {len(matrices):,} reviews", sections)


def _find_main_reviews(path: Path) -> list[Path]:
    drives = finish(Study(path).list_drives(quick=True)) if is_study(path) else []
    if reviews := [drive.review for drive in drives if drive.review]:
        return reviews
    folder = find_review(path)
    if is_blind_folder(folder.resolve()):
        raise LidwatchError(f"{path}: holds the blind labels; give the review folder above it")
    return [folder]


def _load_matrix(state: ReviewState) -> RatingMatrix:
    return RatingMatrix.from_ratings(state, load_ratings_by_rater(state))


def _print_review(review: Review, matrix: RatingMatrix) -> list[Closure]:
    """Print one review's agreement, and return its closures."""
    state = review.state
    if not has_second_opinions(state.folder):
        raise LidwatchError(
            f"{state.folder}: it has no second reviewer or rater; see the --prepare options"
        )
    labels = ReviewerComparison(review) if has_blind_review(state.folder) else None
    comparison = MicrosleepComparison.load(state, labels and labels.labels)
    closures = comparison.list_closures(state)
    sections = [
        describe_microsleeps(closures, comparison.measure_edges(state)),
        describe_ratings(matrix),
        list_differing_periods(matrix, state.times),
        *(describe_settling(labels) if labels else ()),
    ]
    warn(state.folder, state.notices)
    _print(f"{state.folder}{' (synthetic)' if state.synthetic else ''}", sections)
    return closures


def _print(heading: str, sections: Sequence[AgreementSection | None]) -> None:
    texts = [str(each) for each in sections if each] or ["Nothing has been judged or rated yet."]
    click.echo("\n\n".join([heading, *texts]) + "\n")
