from .list_tabs import ListTabs
from .notices import NoticeBar
from .reviewer_name import NamePrompt
from .side_panels import SidePanels

__all__ = ["ListTabs", "NamePrompt", "NoticeBar", "SidePanels"]
