"""Reading the machine output that a review folder holds."""

from pathlib import Path

from ...errors import LidwatchError, NewerFormatError
from ...eyes.states import ModelStates
from ...eyes.store import FORMAT as STATES_FORMAT
from ...eyes.store import STATES_FILE, load_states
from ...signals.signals import Signals
from ...signals.store import FORMAT as SIGNALS_FORMAT
from ...signals.store import SIGNALS_FILE, load_signals
from ...video.times import FrameTimes


def refuse_newer_results(folder: Path) -> None:
    SIGNALS_FORMAT.refuse_newer(folder / SIGNALS_FILE)
    STATES_FORMAT.refuse_newer(folder / STATES_FILE)


def load_results(folder: Path, times: FrameTimes) -> tuple[Signals, ModelStates, tuple[str, ...]]:
    """Machine output can be made again, so its loss is told and never keeps the reviewer out."""
    signals = model = trouble = None
    try:
        signals = load_signals(folder)
    except NewerFormatError:
        raise
    except LidwatchError as error:
        trouble = str(error)
    try:
        model = load_states(folder)
    except NewerFormatError:
        raise
    except LidwatchError as error:
        trouble = trouble or str(error)
    if (signals and len(signals.times) != len(times)) or (model and len(model.state) != len(times)):
        signals, model, trouble = None, None, f"{folder}: the analysis is of other footage"
    elif signals and signals.analysed and not model:
        trouble = trouble or f"{folder / STATES_FILE}: the file is missing"
    advice = "Analysing again rebuilds it and keeps every correction."
    return (
        signals or Signals.unmeasured(times),
        model or ModelStates.unknown(len(times)),
        (f"{trouble}. {advice}",) if trouble else (),
    )
