"""The report as one HTML file that runs and fetches nothing."""

from base64 import b64encode
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from .... import resources
from .document import COLOURS, STRIP_COLUMNS, Document


def render(document: Document) -> bytes:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    environment.filters["kind"] = lambda block: type(block).__name__
    source = files(resources).joinpath("report.html").read_text(encoding="utf-8")
    page = environment.from_string(source).render(
        document=document, colours=COLOURS, columns=STRIP_COLUMNS
    )
    return page.encode(errors="backslashreplace")  # A file's name need not be valid Unicode.
