"""Tell whether a review's results come from an earlier Lidwatch, and what would renew them.

Such results are never renewed unasked, because their counts may already have been reported.
"""

from enum import StrEnum
from functools import cache

from ..events import has_current_rules
from ..eyes import ModelStates
from ..signals import Signals
from ..signals.face import list_measurement_models

OPTION = "--measure-again"

_RISK = "can miss a sleeping driver and count a look down as a microsleep"


class Upgrade(StrEnum):
    """What it takes to renew a review's results. The values are stored in a study's cache."""

    MEASURE = "measure"
    """Another eye net measured the recording, which must be read again."""
    RERUN = "rerun"
    """The signals are current, or are a tracker's. Only the events are found again."""

    @property
    def offer(self) -> str:
        """Why it matters, and what the user can do."""
        if self is Upgrade.MEASURE:
            return (
                f"This drive was measured by an earlier eye net, which {_RISK}."
                " Measuring again keeps every correction, and can be undone."
            )
        return (
            f"These events were found by an earlier method, which {_RISK}."
            " A re-run keeps every correction, and can be undone."
        )

    @property
    def notice(self) -> str:
        """The offer for a reader who has no button to press."""
        return f"{self.offer} Use the window, or lidwatch analyze {OPTION}."


def find_upgrade(signals: Signals, model: ModelStates) -> Upgrade | None:
    """Return what would renew these results, or None if they are current."""
    if is_from_earlier_net(signals):
        return Upgrade.MEASURE
    classified = signals.analysed and "settings" in model.provenance
    return Upgrade.RERUN if classified and not has_current_rules(model) else None


def is_from_earlier_net(signals: Signals) -> bool:
    """Return whether any frame was measured from video by other models than those installed."""
    models = signals.provenance.get("models")
    measured = signals.analysed and models and not signals.table_measure
    return bool(measured) and models != installed_models()


@cache
def installed_models() -> list[str]:
    """Return the versions of the models that measure signals, hashing their files only once."""
    return list_measurement_models()
