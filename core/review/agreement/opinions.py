"""Read what a second reviewer has said in their blind reviews, without changing anything."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ...eyes import EventKind
from ...signals import Intervals, Mask
from ..blind import BLIND_FOLDER, VERDICTS_FOLDER, has_blind_review, locate_main_recording
from ..log_replay import LogReplay
from ..records import SecondVerdict
from ..review import Review
from ..state import ReviewState
from ..storage.log import ReviewLog
from .metrics import LabelPairs, States

BEFORE_SETTLING_FILE = "before-settling.h5"


@dataclass(frozen=True, eq=False)
class SecondLabels:
    """The eye states that a second reviewer has labelled blind."""

    states: States
    covered: Mask
    """Which frames they have labelled."""
    microsleeps: Intervals
    """What their labels amount to under the main review's definitions."""
    stored: LabelPairs | None
    """Both reviewers' labels from before settling began, if it has."""

    @classmethod
    def load(cls, state: ReviewState) -> Self | None:
        """Read them for a main review. Return None if it has no second reviewer's labels."""
        if not has_blind_review(state.folder):
            return None
        with Review.open(state.folder / BLIND_FOLDER, read_only=True) as review:
            blind = review.state
        events = replace(blind.findings, definitions=state.definitions).events.not_rejected
        events = events.where(events.kind == EventKind.MICROSLEEP)
        path = blind.folder / BEFORE_SETTLING_FILE
        return cls(
            blind.states,
            blind.labelled,
            Intervals(events.start_frame, events.end_frame),
            LabelPairs.load(path, len(state.times)) if path.exists() else None,
        )

    def pair_with(self, state: ReviewState) -> LabelPairs:
        """Return both reviewers' labels as they are now."""
        return LabelPairs.from_states(state.states, state.corrected, self.states, self.covered)


def load_second_verdicts(state: ReviewState) -> tuple[SecondVerdict, ...]:
    """Read a second reviewer's blind verdicts on the closures of a main review, in order."""
    if not has_blind_review(state.folder, VERDICTS_FOLDER):
        return ()
    records = replay_blind_log(state, state.folder / VERDICTS_FOLDER).corrections.records
    return tuple(each for _, each in sorted(records.items()) if isinstance(each, SecondVerdict))


def replay_blind_log(state: ReviewState, folder: Path) -> LogReplay:
    """Replay the log in one of a main review's blind folders. Refuse one of other footage."""
    log = ReviewLog(folder)
    if info := log.recording_info():
        locate_main_recording(folder, info)
    return LogReplay(log, len(state.times))
