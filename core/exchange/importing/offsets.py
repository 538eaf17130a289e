"""Work out the offset that a file and the recording's container carry, and whose rows count."""

from dataclasses import replace
from pathlib import PureWindowsPath

from ...review import ReviewState
from ...utils import Job, fold_text, format_count, normalise_id
from ..exporting.annotation_files import find_lead_in_s
from .contents import FileContents, ImportedRating, LinkedMedium, RatingOwners, WrittenTime
from .options import ImportOptions, format_names


def find_own_offset(
    review: ReviewState, contents: FileContents, options: ImportOptions, warnings: list[str]
) -> Job[LinkedMedium]:
    """Return what to add to a file's times and frames, before the user's offsets."""
    medium = _choose_medium(review, contents, options)
    lead_in_s = (yield from find_lead_in_s(review)) if contents.counts_from_container else 0
    offset_s = medium.offset_s - lead_in_s
    if abs(offset_s) >= review.times.interval / 2:
        causes = [f"{_file_name(medium.name)}'s place in the file"] * bool(medium.offset_s)
        causes += ["the time before the video's first picture"] * bool(lead_in_s)
        warnings.append(f"The times are moved by {offset_s:+.3f} s, for {' and '.join(causes)}.")
    return medium._replace(offset_s=offset_s)


def _choose_medium(
    review: ReviewState, contents: FileContents, options: ImportOptions
) -> LinkedMedium:
    """Return the linked medium that is the review's recording, or one that stands for them all."""
    media = contents.media
    named = [each for each in media if fold_text(_file_name(each.name)) == fold_text(review.name)]
    named = named or [each for each in media if names_recording(each.name, review)]
    candidates = named or [each for each in media if not (each.follows_on or each.frame_offset)]
    if len({(each.offset_s, each.frame_offset) for each in candidates}) <= 1:
        return next(iter(candidates), LinkedMedium(""))
    if options.offset_given or options.offset_s:
        return LinkedMedium("")
    offsets = ", ".join(f"{_file_name(each.name)} {each.offset_s:+g} s" for each in candidates)
    cause = f"its media have different offsets ({offsets}), and their names do not tell which is"
    raise contents.make_error("header", f"{cause} {review.name}; give the offset of that one")


def select_own_ratings(
    review: ReviewState, contents: FileContents, warnings: list[str]
) -> FileContents:
    """Leave out the ratings of other drivers and recordings. Raise if ours cannot be told."""
    ratings, by_recording = contents.ratings, False
    for owners in contents.rating_owners:
        names = {owners.by_place[r.where] for r in ratings if r.where in owners.by_place}
        if owners.are_drivers:
            own = {name for name in names if normalise_id(name) == normalise_id(review.driver_id)}
        else:
            own = {name for name in names if names_recording(name, review)}
        if len({normalise_id(name) for name in names}) <= 1:
            if names and not own and owners.are_drivers and review.driver_id and not by_recording:
                warnings.append(
                    f"The log is of {min(names)}, but the driver is {review.driver_id}."
                )
            continue
        if owners.may_follow_on and _follow_on(ratings, owners):
            continue
        if not own:
            remedy = "set this review's driver id to one of them" if owners.are_drivers else ""
            cause = f"{owners.column} has {format_names(names)}, and none is this review's;"
            remedy = remedy or "keep only this drive's rows"
            raise contents.make_error("header", f"{cause} {remedy}, or import into the study")
        kept = [r for r in ratings if owners.by_place.get(r.where, min(own)) in own]
        others = format_count(len(ratings) - len(kept), "rating")
        warnings.append(f"Left out, as {owners.column} is not {min(own)}: {others}.")
        ratings, by_recording = kept, not owners.are_drivers
    return replace(contents, ratings=ratings)


def _follow_on(ratings: list[ImportedRating], owners: RatingOwners) -> bool:
    """Return whether a log's times could be those of one recording.

    They cannot if they start again, or go back, where its session changes.
    """
    latest: dict[str, tuple[float, str]] = {}
    for rating in ratings:
        time = rating.start if rating.end is None else rating.end
        position = time.elapsed_s if isinstance(time, WrittenTime) else time
        if position is None:
            continue
        session = owners.by_place.get(rating.where, "")
        before, other = latest.get(rating.scale, (position, session))
        if other != session and position <= before:
            return False
        latest[rating.scale] = position, session
    return True


def names_recording(text: str, review: ReviewState) -> bool:
    """Return whether a path or a name is that of the recording, with any suffix or none."""
    name = PureWindowsPath(text)  # It takes both kinds of slash.
    stem = normalise_id(PureWindowsPath(review.name).stem)
    return stem in (normalise_id(name.name), normalise_id(name.stem))


def _file_name(path: str) -> str:
    return PureWindowsPath(path).name
