"""The window's colours, icons and style sheet."""

from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import QDir, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from ... import resources
from ...core.eyes import EventKind, EyeState
from ...core.eyes import states as colours

BACKGROUND = QColor("#121417")
PANEL = QColor("#1e2126")
RAISED = QColor("#2b3037")
BORDER = QColor("#3a4048")
FAINT = QColor("#666e78")
DIM = QColor("#9aa3ad")
TEXT = QColor("#e2e6ea")
ACCENT = QColor("#8ab4f8")
SELECTION = QColor("#2f4868")
FAILURE = QColor("#ff9d8f")

STATE_COLOURS = {state: QColor(colour) for state, colour in colours.STATE_COLOURS.items()}
CORRECTED = QColor("#e9a6cd")
SECOND_ACCENT = QColor("#2fbf95")

SYMBOL_GRID = 20
SYMBOL_PIXELS = 64


def apply_theme(app: QApplication) -> None:
    """Give the application its dark palette, style sheet and icon."""
    app.setStyle("Fusion")
    app.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    role = QPalette.ColorRole
    palette = QPalette(RAISED, PANEL)
    palette.setColor(role.Base, BACKGROUND)
    palette.setColor(role.Highlight, SELECTION)
    palette.setColor(role.PlaceholderText, FAINT)
    for text in (role.WindowText, role.Text, role.ButtonText, role.HighlightedText):
        palette.setColor(text, TEXT)
        palette.setColor(QPalette.ColorGroup.Disabled, text, FAINT)
    app.setPalette(palette)
    # The style sheet refers to this module's colours by their names in lower case.
    colours = {
        name.lower(): value.name() for name, value in globals().items() if isinstance(value, QColor)
    }
    sheet = files(resources).joinpath("theme.qss").read_text(encoding="utf-8")
    tick = QDir.fromNativeSeparators(str(files(resources).joinpath("tick.svg")))
    app.setStyleSheet(Template(sheet).substitute(colours, tick=tick))
    app.setWindowIcon(load_app_icon())


def load_app_icon() -> QIcon:
    return QIcon(str(files(resources).joinpath("icon.svg")))


def with_alpha(colour: QColor, alpha: int) -> QColor:
    """Return `colour` with an opacity from 0 to 255."""
    return QColor(colour.red(), colour.green(), colour.blue(), alpha)


def get_kind_colour(kind: EventKind) -> QColor:
    """Return the colour that the table of event kinds gives a kind, or grey if it gives none."""
    return QColor(kind.spec.colour) if kind.spec.colour else DIM


@cache
def load_symbol(name: str | EyeState) -> QIcon:
    """Return the icon with this id in symbols.svg, or a dot in an eye state's colour."""
    pixmap = QPixmap(SYMBOL_PIXELS, SYMBOL_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setWindow(0, 0, SYMBOL_GRID, SYMBOL_GRID)
        if isinstance(name, EyeState):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(STATE_COLOURS[name])
            painter.drawEllipse(QRectF(5, 5, 10, 10))
        else:
            renderer = QSvgRenderer(str(files(resources).joinpath("symbols.svg")))
            renderer.render(painter, name, renderer.boundsOnElement(name))
    return QIcon(pixmap)
