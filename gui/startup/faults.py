"""What happens to an exception that nothing caught, on whichever thread."""

import sys
import threading
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from ...core.errors import LidwatchError
from ...core.system.faults import log_fault
from ..dialogs.messages import show_fault


class FaultCatcher(QObject):
    _caught = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # Queued even on the interface thread, which may be in the middle of painting.
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = lambda _kind, error, _trace: self.catch(error)
        threading.excepthook = lambda fault: self.catch(fault.exc_value or fault.exc_type())

    def catch(self, error: BaseException) -> None:
        self._caught.emit(error, None if isinstance(error, LidwatchError) else log_fault(error))

    def _show(self, error: BaseException, log: Path | None) -> None:
        show_fault(error, log)
