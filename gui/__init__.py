"""The desktop window, built with Qt on top of `lidwatch.core`.

It displays what the core computes and asks the user for decisions. Slow work runs as background
tasks. Each package imports only those listed before it:

- `widgets`: reusable parts, such as the theme, commands, background tasks and tables.
- `session`: the open review, the playhead, and the controllers that change the review.
- `viewer`: the video, the eye close-ups and the filmstrip.
- `timeline`: the plotted lanes and the overview.
- `dialogs`: importing, exporting, models and training.
- `panels`: the queue, the annotations and the agreement between reviewers.
- `pages`: the start page, the review workspace and the study page.
- `app`: the main window, the table of commands, and start-up.
"""

import os

# Other programs set it, and pyqtgraph would then load a second Qt, or fail to.
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
