"""Wording that the window, the command line and the exports share.

When two spellings are of one name, or of one driver.
"""

import re
import unicodedata


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def fold_text(name: str) -> str:
    """The same for names that differ only in case, padding or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def normalise_id(name: str) -> str:
    """A spreadsheet turns the id 01 into 1, or 1.0."""
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", fold_text(name))
