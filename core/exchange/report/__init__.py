"""Build reports and render them as HTML, PDF or Markdown.

Every report in Lidwatch, of a drive or of a training experiment, is a `Document`:

- `document`: the block model (headings, paragraphs, tables, charts, cards).
- `rendering` and `pdf`: turn a document into a file.
- `drive_report`: the report on one drive, with its sections from `findings`, `plots`,
  `microsleeps` (with `filmstrips`) and `methods`, and its wording from `phrases`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
