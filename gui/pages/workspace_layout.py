"""Arrange a review's panels round the video, which gets all the room that they do not need."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow, QVBoxLayout, QWidget

from ..panels import SidePanels
from ..timeline import LaneView, TimelineView
from ..viewer import Viewer
from ..widgets import CappedScrollArea, Commands, Docks, Steps

Area = Qt.DockWidgetArea
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
MAX_LANES_HEIGHT = 90
"""Pixels that the lanes may demand before they scroll."""
STACKED_FROM_HEIGHT = 1150
"""On a page this high, the whole drive lies under the zoomed lanes. On a lower one, beside them."""
PAGE_KINDS = {"stacked": STACKED_FROM_HEIGHT, "tall": 800, "side by side": 550, "low": 0}
"""By least height. Docks are saved in pixels, and a monitor's leave a laptop no room for video."""
SIDE_WIDTH = 340
SIDE_DOCK = "Side panel"
TIME_SCALES = "Drive", "Timeline"


class WorkspaceLayout(QMainWindow):
    """The video with its docks: the queue, the eyes, the two time scales and the side panel."""

    def __init__(self, centre: list[QWidget], lists: QWidget, parent: QWidget) -> None:
        """`centre` is the video and what goes above and below it, from the top."""
        super().__init__()
        self.setParent(parent)
        self._lists = lists
        self._kind = ""
        """One of `PAGE_KINDS`. Each has a saved layout of its own."""
        self._is_saved = True
        self._scale_widths: dict[str, int] = {}
        """The widths of the two time scales from before the side panel took its share of them."""
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setCentralWidget(_stack(*centre))
        self.docks = Docks(self)

    def add_docks(
        self, viewer: Viewer, timeline: TimelineView, side_panels: SidePanels
    ) -> Steps[None]:
        """Put the panels in docks, one a step: Qt styles every widget again as it moves."""
        docks = self.docks
        yield
        docks.add("Queue", self._lists)
        yield
        docks.add("Eyes", viewer.eyes)
        docks.add("Timeline", _stack(viewer.filmstrip, _make_scrollable(timeline)))
        docks.add("Drive", _make_scrollable(timeline.overview))
        yield
        # It appears before it is given its column, and in that moment must not grow the window.
        side_panels.setMinimumHeight(1)
        docks.add(SIDE_DOCK, side_panels)
        side_panels.close_requested.connect(docks[SIDE_DOCK].hide)
        self.reset()
        docks[SIDE_DOCK].toggleViewAction().toggled.connect(self._make_room_for_side_panel)

    def bind_commands(self, commands: Commands) -> None:
        self.docks.bind_commands(commands)
        commands.bind("reset_layout", self.reset)
        self.docks.changed.connect(commands.refresh)

    def restore(self) -> None:
        """Apply the layout that was saved for a page of this kind, with the side panel closed."""
        self.reset()
        self.docks.restore(self._kind)
        self.docks[SIDE_DOCK].hide()

    def set_aside(self, title: str) -> None:
        """Hide a dock that this review has no use for. The layout is then not saved."""
        self.docks[title].hide()
        self._is_saved = False

    def save(self) -> None:
        self.docks[SIDE_DOCK].hide()
        if self._is_saved:
            self.docks.save(self._kind)

    def reset(self) -> None:
        """Put the docks in their default places, sized for the page."""
        docks, stacked = self.docks, self.height() >= STACKED_FROM_HEIGHT
        self._scale_widths = {}
        self._kind = next(kind for kind, least in PAGE_KINDS.items() if self.height() >= least)
        bottom = ("Timeline", "Drive") if stacked else ("Drive", "Timeline")
        areas = {"Queue": Area.LeftDockWidgetArea}
        areas |= dict.fromkeys(("Eyes", SIDE_DOCK), Area.RightDockWidgetArea)
        areas |= dict.fromkeys(bottom, Area.BottomDockWidgetArea)
        for title, area in areas.items():
            docks[title].setFloating(False)
            self.addDockWidget(area, docks[title])
            docks[title].setVisible(title != SIDE_DOCK)
        self.splitDockWidget(docks[bottom[0]], docks[bottom[1]], DOWN if stacked else ACROSS)
        corner = Area.LeftDockWidgetArea if stacked else Area.BottomDockWidgetArea
        self.setCorner(Qt.Corner.BottomLeftCorner, corner)

        side = max(round(0.2 * self.width()), min(SIDE_WIDTH, self.width() // 4))
        queue = max(side, min(self._lists.sizeHint().width(), round(0.3 * self.width())))
        self._resize(ACROSS, {"Queue": queue, "Eyes": side})
        if stacked:
            self._resize(DOWN, {"Timeline": 300, "Drive": self.height() // 5})
        else:
            self._resize(DOWN, {"Timeline": round(0.35 * self.height())})
            widths = {"Drive": 0.42, "Timeline": 0.58}
            self._resize(ACROSS, {it: round(share * self.width()) for it, share in widths.items()})

    def _make_room_for_side_panel(self, shown: bool) -> None:
        """Let the right column run down to the bottom, so that the video keeps its size."""
        if shown:
            self._scale_widths = {title: self.docks[title].width() for title in TIME_SCALES}
        corner = Area.RightDockWidgetArea if shown else Area.BottomDockWidgetArea
        self.setCorner(Qt.Corner.BottomRightCorner, corner)
        if shown:
            eyes = min(self.docks["Eyes"].width(), self.height() // 2)
            self._resize(DOWN, {"Eyes": eyes, SIDE_DOCK: self.height() - eyes})
        self._share_width(self.docks["Eyes"].width() if shown else 0)

    def _share_width(self, taken: int) -> None:
        """Take pixels from both time scales. Qt would take all from one, and never return them."""
        first, second = (self.docks[title] for title in TIME_SCALES)
        if self._scale_widths and first.y() == second.y():
            share = 1 - taken / sum(self._scale_widths.values())
            widths = {title: round(share * it) for title, it in self._scale_widths.items()}
            self._resize(ACROSS, widths)

    def _resize(self, direction: Qt.Orientation, sizes: dict[str, int]) -> None:
        self.resizeDocks([self.docks[title] for title in sizes], list(sizes.values()), direction)


def _make_scrollable(view: LaneView) -> CappedScrollArea:
    area = CappedScrollArea(view, MAX_LANES_HEIGHT)
    view.lanes.opened.connect(lambda lane: area.bring_into_view(lambda: view.plots.rect_of(lane)))
    return area


def _stack(*widgets: QWidget) -> QWidget:
    """Return a widget that holds the given ones from top to bottom, without gaps."""
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget in widgets:
        layout.addWidget(widget)
    return column
