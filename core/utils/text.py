"""Format counts and times for display, and normalise names for comparison."""

import re
import unicodedata


def format_count(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 frame" or "1,200 frames"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_timecode(time_s: float, decimals: int = 3, *, short: bool = False) -> str:
    """Format seconds as 01:02:03.456, rounded to `decimals` places.

    The `short` form drops the leading zero, and the hours if there are none: 2:03.4 or 1:02:03.4.
    """
    seconds, fraction = divmod(round(time_s * 10**decimals), 10**decimals)
    hours, minutes = divmod(seconds // 60, 60)
    ending = f"{seconds % 60:02}.{fraction:0{decimals}}" if decimals else f"{seconds % 60:02}"
    if not short:
        return f"{hours:02}:{minutes:02}:{ending}"
    return f"{hours}:{minutes:02}:{ending}" if hours else f"{minutes}:{ending}"


def fold_text(text: str) -> str:
    """Return a key that is equal for texts that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def normalise_id(name: str) -> str:
    """Return a key that is equal for all spellings of one id, such as a driver's.

    Numbers lose leading and trailing zeros, because a spreadsheet turns the id 01 into 1 or 1.0.
    """
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", fold_text(name))
