"""Make the view of a review that a masked export is written from, in which nobody is named.

Any writer can be given it. Typed text may name anybody, so it is withheld and not searched.
"""

import re
from collections.abc import Iterable
from copy import copy, deepcopy
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..events import RejectionReason
from ..review import Conclusion, Prediction, ReviewState
from ..sleepiness import Findings
from .provenance import build_provenance
from .pseudonyms import WITHHELD, Pseudonyms

POSITION_WORD = re.compile(
    r"lat|lon|long|lng|gps|gnss|utm|.*((latitud|longitud)e?|northing|easting)"
)
MOTION_WORD = re.compile(r"acc|accel.*|vel|velocity|speed|jerk|offset|heading")
DRIVING_WORD = re.compile(
    r"steer.*|swa|lane|lateral|longitudinal|sdlp|tlc|ttc|thw|headway|yaw.*|gyro.*|brak.*|throttle"
    r"|pedal|gear|rpm|torque|indicator|cruise"
)
IDENTITY_WORD = re.compile(r"id|uid|serial|vin|plate|name|driver|user|employee")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class MaskedReview(ReviewState):
    """A review under pseudonyms. Its paths are still the real ones, to read from."""

    original: ReviewState
    pseudonyms: Pseudonyms

    @cached_property
    def masked_provenance(self) -> dict[str, Any]:
        return self.pseudonyms.mask_provenance(build_provenance(self.original), self.recording_path)

    @property
    def notices(self) -> list[str]:
        return list(self.masked_provenance["review"]["notices"])

    @property
    def conclusion(self) -> Conclusion | None:
        written = self.original.conclusion
        return written and Conclusion(WITHHELD, self.pseudonyms.reviewer(written.who))

    def training_caveat(self, prediction: Prediction) -> str:
        return self.original.training_caveat(prediction)


def mask_review(review: ReviewState, pseudonyms: Pseudonyms | None) -> ReviewState:
    """Return the review under these pseudonyms, or as it is if there are none."""
    if pseudonyms is None:
        return review
    values = {field.name: getattr(review, field.name) for field in fields(ReviewState)}
    values.update(
        name=pseudonyms.recording(review.recording_path, review.recording_info.fingerprint),
        driver_id=pseudonyms.driver(review.driver_id),
        rater=pseudonyms.reviewer(review.rater),
        notes=tuple(
            note._replace(text=WITHHELD, who=pseudonyms.reviewer(note.who)) for note in review.notes
        ),
        findings=_withhold_typed_reasons(review.findings),
        predictions=tuple(map(_withhold_model_name, review.predictions)),
    )
    return MaskedReview(**values, original=review, pseudonyms=pseudonyms)


def open_masked(
    review: ReviewState, shared: Iterable[Path], key: Path | None = None
) -> ReviewState:
    """Mask a review for an export to the `shared` paths, with the key that is kept beside it."""
    return mask_review(review, Pseudonyms.open(review.signals_folder.parent, shared, key))


@build_provenance.register
def _copy_masked_provenance(review: MaskedReview) -> dict[str, Any]:
    return deepcopy(review.masked_provenance)


def is_masked(review: ReviewState) -> bool:
    """Return whether an export of this review must name nobody."""
    return isinstance(review, MaskedReview)


def is_driving_signal(signal_name: str) -> bool:
    """Return whether a signal's name says that it shows how the vehicle was driven.

    Any other could say where the vehicle was or who drove it, in words that are not known here.
    """
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", signal_name)]
    position, motion, driving, identity = (
        any(map(pattern.fullmatch, words))
        for pattern in (POSITION_WORD, MOTION_WORD, DRIVING_WORD, IDENTITY_WORD)
    )
    return not identity and (motion or (driving and not position))


def name_reviewer(review: ReviewState, who: str) -> str:
    """Return a name from the review's log as its exports give it."""
    return review.pseudonyms.reviewer(who) if isinstance(review, MaskedReview) else who


def _withhold_typed_reasons(findings: Findings) -> Findings:
    typed = {
        key: verdict._replace(reason=WITHHELD)
        for key, verdict in findings.verdicts.items()
        if verdict.reason not in ("", *RejectionReason)
    }
    return replace(findings, verdicts=findings.verdicts | typed) if typed else findings


def _withhold_model_name(prediction: Prediction) -> Prediction:
    masked = copy(prediction)
    masked.ref = replace(prediction.ref, name=WITHHELD, key=prediction.ref.digest)
    masked.model = replace(prediction.model, ref=masked.ref, trained_on="")
    return masked
