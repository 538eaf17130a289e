"""Changes to a review, in plain words."""

from ..events.definitions import Definitions, MicrosleepRule
from ..eyes.states import Span
from ..sleepiness.predictor import ORS
from .corrections import Edit
from .predicting.chosen import Chosen
from .settings import Settings

RULES = {MicrosleepRule.CLOSED: "fully closed", MicrosleepRule.DURATION: "from open to open"}


def of_edit(edit: Edit) -> str:
    if len(edit.notes) == 1 and edit.notes[0].text:
        return f"{edit.text}: {edit.notes[0].text}"
    reasons = {verdict.reason for verdict in edit.verdicts}
    return f"{edit.text}: {reasons.pop()}" if len(reasons) == 1 and all(reasons) else edit.text


def of_definitions(former: Definitions, now: Definitions) -> str:
    pairs = zip(_defined(former), _defined(now), strict=True)
    return f"Define {' and '.join(new for old, new in pairs if new != old)}"


def of_settings(former: Settings, now: Settings) -> tuple[str, Span | None]:
    """With the frames concerned, where there are some."""
    parts, span = [], None
    if now.classifier != former.classifier:
        parts.append(f"use the classifier {now.classifier}")
    if now.driver != former.driver:
        parts.append("choose the driver" if now.driver else "choose the driver automatically")
        if now.driver and now.driver.frame is not None:
            span = now.driver.frame, now.driver.frame
    if added := set(now.fully_open) - set(former.fully_open):
        parts.append("mark frames as fully open")
        span = min(added)
    elif now.fully_open != former.fully_open:
        parts.append("clear fully open marks")
    text = " and ".join(parts) or "go back to before the re-run"
    return text[0].upper() + text[1:], span


def of_prediction(chosen: Chosen, used: bool) -> str:
    target = chosen.target.name
    if used:
        return f"Predict {target} with {chosen.name} ({chosen.key})"
    return "Go back to the ORS estimate" if chosen.target == ORS else f"Stop predicting {target}"


def _defined(definitions: Definitions) -> tuple[str, str]:
    rule = RULES[definitions.microsleep_rule]
    blinks = "with" if definitions.perclos_counts_blinks else "without"
    return (
        f"a microsleep as over {definitions.microsleep_ms:g} ms {rule}",
        f"PERCLOS over {definitions.perclos_window_s:g} s, {blinks} normal blinks",
    )
