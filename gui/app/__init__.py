"""The application: start-up, the main window, and moving between its pages.

This is the top of `gui`, and only the command line imports it. In order of reading:

- `launch`: `run_window`, the entry point, and the checks made before Qt loads.
- `application`: the `QApplication`, and the handling of uncaught exceptions.
- `window`: `MainWindow`, which holds the menus, the bars and the pages.
- `navigator`: which page is shown, and the lifetime of the open review and study.
- `opener`: opening a path in the background, and asking for what is missing.
- `views`, `grouping`: turning the picture or choosing its stream or rate; grouping dash-cam files.
- `command_table`: the id, text and keys of every command.
- `bars`, `command_search`, `key_sheet`: the menus, bars, search and help made from that table.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
