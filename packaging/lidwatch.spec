"""PyInstaller's recipe. bundle.py runs it where Lidwatch is installed and nothing else is."""

import re
import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path

from PyInstaller.utils.hooks import copy_metadata
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

HERE, WORK = Path(SPECPATH), Path(workpath)
sys.path.insert(0, str(HERE))
from licences import gather_licences

ICON = HERE.parent / "resources" / "icon.svg"
UNUSED_MODULES = [
    *("skimage", "tkinter", "readline", "setuptools", "pip"),
    *("PIL.AvifImagePlugin", "PIL._avif", "PIL.ImageQt", "PIL.ImageTk", "PIL._imagingtk"),
    *("PySide6.QtNetwork", "PySide6.QtDBus", "pyqtgraph.examples", "pyqtgraph.opengl"),
]
# Left out before their own needs are traced: the GTK theme alone would bring all of GTK.
UNUSED_QT = re.compile(
    r"translations|egldeviceintegrations|plugins.generic|gtk3|virtualkeyboard|qpdf|qtiff|qwebp"
    r"|eglfs|linuxfb|minimalegl|vkkhrdisplay|qvnc|opengl32sw"
)
UNUSED_DATA = re.compile(r"\.dist-info.(?!METADATA)|mpl-data.(sample_data|images)|DarkGarden")


def without_unused_qt():
    from PyInstaller.utils.hooks.qt import pyside6_library_info as qt

    collect = qt.collect_module

    def collect_used(module):
        imports, *files = collect(module)
        return imports, *([f for f in kind if not UNUSED_QT.search(f[0])] for kind in files)

    qt.collect_module = collect_used


def render_icon():
    """PyInstaller turns it into the format of Windows or macOS."""
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    image.save(str(WORK / "icon.png"))
    return str(WORK / "icon.png")


lidwatch = distribution("lidwatch")
own = [f for f in lidwatch.files if f.parts[0] == "lidwatch" and f.suffix != ".pyc"]
# Every module is named, because commands, classifiers and experiments are imported by name.
modules = [".".join(f.with_suffix("").parts) for f in own if f.suffix == ".py"]
data = [(str(f.locate()), str(f.parent)) for f in own if f.suffix != ".py"]

without_unused_qt()
found = Analysis(
    [str(HERE / "launch.py")],
    hiddenimports=[module.removesuffix(".__init__") for module in modules],
    datas=data + copy_metadata("lidwatch", recursive=True),
    excludes=UNUSED_MODULES,
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
    # The demo is named by a hash of its source, and the error log quotes the lines.
    module_collection_mode={"lidwatch": "pyz+py"},
)
found.datas = [entry for entry in found.datas if not UNUSED_DATA.search(entry[0])]
# This part of the C library must match the rest of it, which is the workstation's.
found.binaries = [entry for entry in found.binaries if not entry[0].startswith("libmvec.")]

icon = render_icon()
archive = PYZ(found.pure)
# On Windows a program has a console or has none, and an app on macOS starts the first one.
consoles = {} if sys.platform == "linux" else {"lidwatch-window": False}
consoles["lidwatch"] = True
programs = [
    EXE(archive, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, found.binaries, found.datas, name="lidwatch")

top = Path(DISTPATH) / "lidwatch"
gather_licences([*found.pure, *found.binaries, *found.datas], top / "licences")
if sys.platform == "linux":
    shutil.copy(ICON, top / "lidwatch.svg")
    for name in "lidwatch.desktop", "add-to-menu.sh":
        shutil.copy(HERE / name, top)
if sys.platform == "darwin":
    licences = Tree(str(top / "licences"), prefix="licences")
    BUNDLE(
        programs[0],
        folder,
        licences,
        name="Lidwatch.app",
        icon=icon,
        version=lidwatch.version,
        info_plist={"CFBundleExecutable": "lidwatch-window", "LSBackgroundOnly": False},
    )
