"""Import eye states, events, ratings and notes, from other tools or our own exports.

An import has three steps: `read_contents` reads a file, `plan_import` compares it with a review,
and `ImportPlan.apply` makes the changes as one edit that can be undone.

- Reading: `reading` chooses among `elan`, `openlabel`, `boris`, `table_layouts` and `rating_logs`,
  which fill in `contents`; `rows` helps the table readers.
- Planning: `plan` takes the user's `options` and the file's own `offsets`, finds frames with
  `locator`, and builds the edit with `eye_states`, `events` and `ratings_and_notes`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
