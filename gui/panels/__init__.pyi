from .list_tabs import ListTabs
from .notices import NoticeBar

__all__ = ["ListTabs", "NoticeBar"]
