"""Read attached files into plain times and values.

- `kinds`: tells what a file holds, and opens it with the reader that suits it.
- `source`: what every reader of signals returns.
- `signal_tables`, `mdf`, `gpx`: the readers of signals. `warning_logs`: that of warnings.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
