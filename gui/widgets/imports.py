"""Import modules on the interface thread in short steps, so that the window keeps responding.

A background thread cannot import them: PySide creates its types on first use, which is not
thread-safe.
"""

import builtins
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

from PySide6 import QtCore, QtGui, QtWidgets

from .tasks import Steps

QT_TYPES_PER_STEP = 50
HANDLE_EVENTS_EVERY_S = 0.01
_importing_pyqtgraph = threading.Event()


def import_in_steps(names: Iterable[str], package: str | None) -> Steps[None]:
    """Import one module a step. List the slow parts of a module before it."""
    for name in names:
        count = len(sys.modules)
        import_module(name, package)
        if len(sys.modules) > count:
            yield


def import_pyqtgraph() -> Steps[None]:
    """Import pyqtgraph, which takes 200 ms. Nothing else may import it until this has ended."""
    if "pyqtgraph" not in sys.modules:
        # It would have PySide create all of these in one go.
        types = [(module, name) for module in (QtCore, QtGui, QtWidgets) for name in dir(module)]
        for start in range(0, len(types), QT_TYPES_PER_STEP):
            for module, name in types[start : start + QT_TYPES_PER_STEP]:
                getattr(module, name)
            yield
        _importing_pyqtgraph.set()
        # Not as a step, since an event may close this generator, which must then not be running.
        QtCore.QTimer.singleShot(0, _import_pyqtgraph_handling_events)
    while _importing_pyqtgraph.is_set():
        yield


def _import_pyqtgraph_handling_events() -> None:
    """Handle events between pyqtgraph's modules, none of which can be imported without the rest."""
    plain_import, handled = builtins.__import__, time.monotonic()

    def import_after_events(
        name: str, globals: Mapping[str, Any] | None = None, *args: Any, **kwargs: Any
    ) -> ModuleType:
        nonlocal handled
        # Not within any other package, which a handler or a job could find half imported.
        in_pyqtgraph = globals and globals.get("__name__", "").startswith("pyqtgraph")
        if in_pyqtgraph and time.monotonic() - handled > HANDLE_EVENTS_EVERY_S:
            QtCore.QCoreApplication.processEvents()
            handled = time.monotonic()
        return plain_import(name, globals, *args, **kwargs)

    builtins.__import__ = import_after_events
    try:
        import_module("pyqtgraph")
    finally:
        builtins.__import__ = plain_import
        _importing_pyqtgraph.clear()
