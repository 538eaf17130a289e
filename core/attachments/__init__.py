"""What else was recorded on a drive: other cameras, vehicle signals and warnings, on its clock.

- `records`: what a review's log stores of each attachment.
- `attachments`: the view of them that a review's state holds.
- `at_events`: what they say of each event.
- `loading`: turns a file into a record, which `alignment` places on the drive's clock.
- `proposals`: finds an offset by `matching` the `traces` of blinks or sound.
- `cameras`, `channels`, `warnings`: the three kinds, as the window and the exports read them.
- `store`: the review's own copy of attached signals.
- `readers`: signal tables, MDF, GPX and warning logs.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
