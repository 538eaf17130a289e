"""Write the report on a study: a first page to act on, then the plots, the drivers and methods."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...exchange import SYNTHETIC_MARK, PlannedExport
from ...exchange.report import (
    Block,
    Document,
    Heading,
    Headline,
    Headlines,
    PageBreak,
    Paragraph,
    ReportTable,
    make_footer,
    write_document,
)
from ...review import Review, ReviewState, has_second_opinions
from ...review.agreement import summarise_pooled_agreement
from ...utils import Job, LidwatchError, Progress, format_count
from ..metrics import MIN_RATE_S
from ..overview import (
    SIMULATED,
    Answer,
    Overview,
    build_overview_plots,
    list_actions,
    list_answers,
    list_caveats,
)
from ..plots import format_estimate, format_rate, format_roughly
from ..timeline import Certainty
from ..validation import ValidationSettings, list_validation_answers
from .snapshot import StudySnapshot

SUFFIXES = ".html", ".htm", ".pdf"
NO_VALUE = "No value"
FIRST_PAGE_ROWS = 12
LONGEST_LISTED = 10


def check_report_path(snapshot: StudySnapshot, path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise LidwatchError(f"{path}: a report's name must end in .html or .pdf")
    snapshot.check_target(path)


def write_report(
    snapshot: StudySnapshot, kind: str, blocks: Sequence[Block], path: Path
) -> Job[None]:
    """Write blocks under the study's name, stamped if any of its footage is drawn."""
    yield Progress("Laying out the report", 0, 1)
    marks = [SYNTHETIC_MARK] * any(drive.synthetic for drive in snapshot.drives)
    subtitle = _describe_scope(snapshot)
    write_document(Document(snapshot.pool.name, blocks, kind, subtitle, marks, make_footer()), path)


def split_caveats(caveats: Sequence[str]) -> tuple[list[Block], list[Block]]:
    """Return the warning that opens a simulated study's report, and the other caveats' section."""
    others = [Paragraph(text) for text in caveats if text != SIMULATED]
    section = [Heading("Before trusting these figures"), *others] if others else []
    return [Paragraph(SIMULATED, "warning")] * (SIMULATED in caveats), section


def write_answers(answers: Sequence[Answer]) -> ReportTable:
    return ReportTable(("Question", "Answer"), answers, widths=(17, 83))


def plan_study_report(snapshot: StudySnapshot, path: Path) -> PlannedExport:
    """Check `path` and return the export of the report, not yet started."""
    check_report_path(snapshot, path)
    return PlannedExport([path], _write_study_report(snapshot, path))


def _write_study_report(snapshot: StudySnapshot, path: Path) -> Job[None]:
    yield Progress("Gathering the findings", 0, 1)
    from .charts import draw_charts  # Matplotlib is slow to import.

    overview = snapshot.overview
    caveats = list_caveats(snapshot.pool, overview.listed) + snapshot.attribute_notices
    warning, caveat_section = split_caveats(caveats)
    answers = list_answers(overview)
    validation = snapshot.validate(ValidationSettings.load(snapshot.study.home))
    if validation.included.any():
        answers.append(list_validation_answers(validation)[0])
    if not (plots := build_overview_plots(overview)):
        blocks = [write_answers(answers), *caveat_section]
    else:
        actions = list_actions(overview)
        if misses := int(validation.misses.sum()):
            missed = format_count(misses, "confirmed closure")
            actions.append(f"Ask the warning system's supplier about the {missed} that it missed.")
        actions = actions or ["Nothing in these figures calls for action."]
        if caveat_section:
            actions.append("Read “Before trusting these figures” on the next page.")
        fits = len(plots[0].heights) <= FIRST_PAGE_ROWS
        blocks = [
            *warning,
            _make_headlines(overview),
            write_answers(answers),
            Heading("What to do"),
            *(Paragraph(f"{number}. {text}") for number, text in enumerate(actions, 1)),
            *(yield from draw_charts(plots[:1], FIRST_PAGE_ROWS)),
            PageBreak(),
            *caveat_section,
            Heading("Who, when and how long"),
            *(yield from draw_charts(plots[fits:4])),
            Heading("Sleepiness"),
            *(yield from draw_charts(plots[4:])),
            *_tabulate_drivers(overview),
            *_describe_agreement(snapshot),
            *_describe_methods(snapshot),
        ]
    yield from write_report(snapshot, "Study report", blocks, path)


def _describe_scope(snapshot: StudySnapshot) -> str:
    metrics = [drive.metrics for drive in snapshot.drives if drive.metrics]
    parts = [snapshot.scope]
    if drivers := sum(map(bool, snapshot.overview.drivers.labels)):
        parts.append(format_count(drivers, "driver"))
    if dates := sorted(each.start[:10] for each in metrics if each.start):
        span = dates[0] if dates[0] == dates[-1] else f"{dates[0]} to {dates[-1]}"
        sure = all(each.clock_confirmed for each in metrics if each.start)
        parts.append(span if sure else f"{span} (not every clock is confirmed)")
    return " · ".join(parts)


def _make_headlines(overview: Overview) -> Headlines:
    total, (rate, low, high) = overview.total, overview.total.per_hour.at(0)
    confirmed, unreviewed, possible = total.counts[0].tolist()
    counts = [f"{count:,}" for count in (confirmed, unreviewed, possible)]
    for column, field in enumerate(("microsleeps", "microsleeps", "possible_microsleeps")):
        if not overview.has_any(overview.everyone, field)[0]:
            counts[column] = NO_VALUE
    share = total.usable_s[0] / overview.pool.collect("length_s")[overview.included].sum()
    interval = "" if np.isnan(rate) else f" ({format_rate(low)} to {format_rate(high)})"
    return Headlines(
        [
            Headline(
                NO_VALUE if np.isnan(rate) else format_rate(rate),
                f"microsleeps per usable hour{interval}",
            ),
            Headline(counts[0], "confirmed microsleeps", "confirmed"),
            Headline(counts[1], "unreviewed microsleeps", "unreviewed"),
            Headline(counts[2], "possible, and not counted", "possible"),
            Headline(format_roughly(total.usable_s[0]), f"usable, {share:.0%} of the driving"),
        ]
    )


def _tabulate_drivers(overview: Overview) -> list[Block]:
    rates, closures, pool = overview.by_driver, overview.closures, overview.pool
    telling = overview.has_any(overview.drivers, "microsleeps")
    drivers = [
        (
            overview.drivers.title(row),
            len(overview.find_drives(overview.drivers, row)),
            format_roughly(rates.usable_s.item(row)),
            *(count if count or telling[row] else None for count in rates.counts[row].tolist()),
            format_estimate(rates.per_hour.at(row)),
        )
        for row in rates.ranking.tolist()
    ]
    counted = np.flatnonzero(closures["certainty"] != Certainty.POSSIBLE)
    longest = [
        (
            f"{'at least ' * bool(closures['cut_off'][row])}{closures['unbroken_s'][row]:.1f} s",
            Certainty(closures["certainty"][row]).label,
            *pool.locate(closures["drive"].item(row), closures["start_s"].item(row)),
        )
        for row in counted[np.argsort(-closures["unbroken_s"][counted])][:LONGEST_LISTED]
    ]
    header = "Driver", "Drives", "Usable", "Confirmed", "Unreviewed", "Possible", "Per hour"
    blocks: list[Block] = [
        Heading("Drivers"),
        ReportTable(header, drivers, widths=(22, 9, 11, 13, 14, 11, 20)),
    ]
    if longest:
        header = "Closed for", "Verdict", "Driver", "Drive", "Into the drive"
        blocks.append(
            ReportTable(header, longest, "The longest closures", widths=(16, 14, 18, 34, 18))
        )
    return blocks


def _describe_agreement(snapshot: StudySnapshot) -> Iterator[Block]:
    """Pool the second opinions. The tables are left to each drive's report, as they name raters."""

    def read_states() -> Iterator[ReviewState]:
        for row in np.flatnonzero(snapshot.overview.included).tolist():
            if (folder := snapshot.pool.drives[row].review) and has_second_opinions(folder):
                with Review.open(folder, read_only=True) as review:
                    yield review.state

    for title, sentences, _ in summarise_pooled_agreement(read_states()):
        yield from (Heading(title), Paragraph(" ".join(sentences)))


def _describe_methods(snapshot: StudySnapshot) -> list[Block]:
    dispersion = snapshot.pool.microsleep_rates.dispersion
    origins = [drive.cached.summary.provenance for drive in snapshot.drives if drive.cached]
    rules = {"closed": "fully closed", "duration": "from open to open"}
    definitions = {
        f"over {each['microsleep_ms']:g} ms {rules[each['microsleep_rule']]}"
        for each in (origin["definitions"] for origin in origins)
    }
    classifiers = {str(o["eye_states"].get("classifier", {}).get("name", "")) for o in origins}
    states_by = "” or “".join(sorted(filter(None, classifiers))) or "unknown"
    between = (
        f"A driver's rate varies by about {np.sqrt(dispersion.drive):.0%} from drive to drive."
        if dispersion.drive
        else "Given when they were driven, a driver's drives differ by no more than chance."
        if np.isfinite(dispersion.drive_degrees)
        else "Too few drivers have several drives to tell how a rate varies from day to day, so"
        " an interval describes these drives only."
    )
    texts = (
        f"A microsleep is a closure of {' or '.join(sorted(definitions))}. It is confirmed if a"
        " reviewer has confirmed it, and otherwise unreviewed; both are counted, and rejected ones"
        " are not. A possible microsleep cannot be told from a look down or a lost face, and is in"
        f" no figure. The eye states are from the classifier “{states_by}”.",
        "Usable time is that in which the state of the eyes is known. A rate needs"
        f" {format_roughly(MIN_RATE_S)} of it. Time on task counts from the start of each drive.",
        "Intervals are 95% confidence intervals. They allow for microsleeps coming in bouts: here,"
        f" counts vary {dispersion.bout:.1f} times as much as those of independent events."
        f" {between} They do not allow for mistakes in the eye states.",
        "A rate is called clearly raised if its whole interval is above the study's rate. Among 40"
        " alike, about one will be by chance. Rates by time or by group are not adjusted for who"
        " was driving, and say nothing of other drivers.",
        "ORS is the observer rating of sleepiness, from 0 to 4. Unless a drive has a trained model,"
        " it is an estimate that follows the scale's wording and was not trained on ratings.",
    )
    return [Heading("Methods"), *map(Paragraph, texts)]
