import os
import subprocess
import sys


def test_another_programs_choice_of_qt_is_ignored():
    code = "import lidwatch.gui, pyqtgraph; print(pyqtgraph.Qt.QT_LIB)"
    environment = {**os.environ, "PYQTGRAPH_QT_LIB": "PyQt5"}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, timeout=60)
    assert output.strip() == b"PySide6"
