"""The closing section of a drive's report: its definitions, and the sources of its figures."""

from collections.abc import Iterator

from ...events import NORMAL_BLINK_S, MicrosleepRule, has_current_rules
from ...review import STEP_S, ReviewState
from ...sleepiness import ORS, ors
from ..masking import is_masked
from ..provenance import build_provenance
from .document import Block, Heading, ReportTable
from .phrases import format_length


def build_definitions_section(review: ReviewState) -> Iterator[Block]:
    """Define the report's terms, and name the recording and the models."""
    definitions = review.definitions
    limit = f"more than {definitions.microsleep_ms:g} ms"
    microsleep = {
        MicrosleepRule.CLOSED: f"The eyes are fully closed for {limit} within one blink.",
        MicrosleepRule.DURATION: f"The eyes close fully, and take {limit} from open to open.",
    }[definitions.microsleep_rule]
    perclos_window = f"{definitions.perclos_window_s:g} s"
    normal = f"{1000 * NORMAL_BLINK_S:g} ms"
    blinks = "included" if definitions.perclos_counts_blinks else "left out"
    terms = [
        *_define_microsleeps(review, microsleep),
        ("Half microsleep", f"The lids droop for {limit} without closing fully."),
        ("Long blink", f"Over {normal} from open to open, but not a microsleep."),
        (
            "PERCLOS",
            f"Closed time as a share of usable time over the last {perclos_window},"
            f" with blinks of up to {normal} {blinks}.",
        ),
        *_define_predictions(review),
        ("KSS", "The Karolinska Sleepiness Scale, on which drivers rate themselves."),
    ]
    if rules := review.attachments.describe_rules():
        terms.append(("Attachments", " ".join(rules)))
    yield Heading("Definitions and models")
    yield ReportTable(("Term", "Meaning in this report"), terms, widths=(22, 78))
    yield ReportTable(("Source", "What was used"), list(_list_sources(review)), widths=(22, 78))


def _define_microsleeps(review: ReviewState, rule: str) -> Iterator[tuple[str, str]]:
    if has_current_rules(review.model):
        rule += " A closure inside a yawn is not one."
    if review.findings.overrides.always_microsleep.any():
        rule += " What a reviewer confirmed as a microsleep is one, whatever its length."
    yield "Microsleep", f"{rule} It is judged from the eyelids, not from brain activity."
    if review.microsleep_counts.possible is not None:
        yield (
            "Possible microsleep",
            "The lids stay low for over half a second and may be closed, or the eyes close and are"
            " then lost from view. Its time is unknown time until a reviewer gives a verdict.",
        )
        yield "Look down", "The lids follow a downward gaze. It is not sleep."


def _define_predictions(review: ReviewState) -> Iterator[tuple[str, str]]:
    if not review.ors_prediction:
        yield (
            "ORS estimate",
            f"An estimate of the observer rating of sleepiness, from 0 ({ors.LEVELS[0]}) to 4"
            f" ({ors.LEVELS[-1]}), over the last {format_length(ors.WINDOW_S)}. It has not"
            " been trained on observers' ratings or tested against them, so it only shows where"
            " to look.",
        )
    for prediction in review.predictions:
        target = prediction.target
        what = f"From {target.low:g} to {target.high:g}"
        if target == ORS:
            what = f"The observer rating of sleepiness, from 0 ({ors.LEVELS[0]}) to 4"
            what += f" ({ors.LEVELS[-1]})"
        how = ""
        if not prediction.error:
            how = f" every {STEP_S:g} s from the last {format_length(prediction.window_s)}"
        yield target.name, f"{what}, as a trained model predicts it{how}."


def _list_sources(review: ReviewState) -> Iterator[tuple[str, str]]:
    frames, masked = f"{len(review.times):,} frames", is_masked(review)
    if not masked:
        frames += f"; fingerprint {review.recording_info.fingerprint}"
    yield "Recording", f"{review.name}\n{frames}"
    for each in review.attachments.items:
        yield "Attached", f"{each.name}: " * (not masked) + review.attachments.describe(each)
    if tool := review.signals.provenance.get("tool"):
        yield "Signals", f"Imported: {tool}"
    if models := review.signals.provenance.get("models"):
        yield "Face and eye models", "\n".join(map(str, models))
    if classifier := build_provenance(review)["eye_states"].get("classifier"):
        settings = (f"{key.replace('_', ' ')}: {value}" for key, value in classifier.items())
        yield "Eye-state classifier", "; ".join(settings)
    if not review.ors_prediction:
        yield "ORS estimate", f"Version {ors.VERSION}"
    for prediction in review.predictions:
        lines = (
            f"{prediction.ref.name} ({prediction.ref.key})",
            prediction.model.trained_on,
            prediction.model.verdict,
        )
        yield f"{prediction.target.name} model", "\n".join(filter(None, lines))
