"""When two spellings are of one name, or of one driver."""

import re
import unicodedata


def folded(name: str) -> str:
    """The same for names that differ only in case, padding or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def identity(name: str) -> str:
    """A spreadsheet turns the id 01 into 1, or 1.0."""
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", folded(name))
