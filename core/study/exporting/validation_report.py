"""Write the scores of a warning system as JSON, and as a report with a clip of every miss."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...events import EventStatus
from ...exchange.clips import Clip, ClipStyle
from ...exchange.report import (
    Block,
    Heading,
    Headline,
    Headlines,
    PageBreak,
    Paragraph,
    ReportTable,
    link_to,
)
from ...eyes import EventKind
from ...utils import Job, Progress, atomic_write
from ..clips import ClipOptions, StudyClips
from ..drive import Drive
from ..plots import TOO_LITTLE, format_estimate, format_rate, format_share
from ..pool import format_elapsed
from ..uncertainty import MIN_SHARE_COUNT
from ..validation import (
    DISCLAIMER,
    SETTINGS,
    VALIDATION_TABLES,
    ValidationSettings,
    build_closure_plots,
    build_kss_plots,
    build_validation_json,
    format_seconds,
    list_tolerances,
    list_validation_answers,
    list_validation_caveats,
)
from .export import refuse_repeated_paths
from .snapshot import StudySnapshot
from .study_report import NO_VALUE, check_report_path, split_caveats, write_answers, write_report

LEADS_S = 5.0, 5.0
"""Long enough to show that no warning came just before or after."""
MAX_LANES = 300
CONDITION_STATES = {True: "met", False: "NOT MET", None: "not checked"}


class ValidationExport:
    """One export of a study's scores. Run `plan`, ask about `paths`, then run `write`."""

    def __init__(self, snapshot: StudySnapshot, settings: ValidationSettings) -> None:
        self.snapshot, self.validation = snapshot, snapshot.validate(settings)
        self.paths: list[Path] = []
        self.clips: StudyClips | None = None
        self._json_paths: Sequence[Path] = ()
        self._reports: Sequence[Path] = ()

    def plan(
        self, json_paths: Sequence[Path], reports: Sequence[Path], clips_folder: Path | None
    ) -> Job[None]:
        """Check the files to write. With `clips_folder`, each miss gets a clip there."""
        self._json_paths, self._reports = json_paths, reports
        for path in json_paths:
            self.snapshot.check_target(path)
        for path in reports:
            check_report_path(self.snapshot, path)
        self.paths = [*json_paths, *reports]
        closures, drives = self.validation.closures, self.snapshot.pool.drives
        chosen = defaultdict(list)
        for row in np.flatnonzero(self.validation.misses):
            first, last = closures["first"].item(row), closures["last"].item(row)
            clip = Clip(first, last, EventKind.MICROSLEEP, EventStatus.CONFIRMED)
            if _has_video(drive := drives[closures["drive"][row]]):
                chosen[drive.path].append(clip)
        if clips_folder and chosen:
            pseudonyms = self.snapshot.pseudonyms
            style = ClipStyle(burned=True, masked=pseudonyms is not None)
            options = ClipOptions(leads_s=LEADS_S, style=style)
            self.clips = StudyClips(self.snapshot.study, options, clips_folder, pseudonyms)
            yield from self.clips.plan(drives, chosen)
            self.paths += self.clips.paths
        refuse_repeated_paths(self.paths)

    def write(self) -> Job[None]:
        """Write the JSON, the clips, and then the reports, which link to those clips."""
        for path in self._json_paths:
            yield Progress(f"Writing {path.name}", 0, 1)
            results = build_validation_json(self.validation)
            results["origin"] = self.snapshot.build_provenance()
            text = json.dumps(results, indent=2, ensure_ascii=False)
            with atomic_write(path) as draft:
                draft.write_text(f"{text}\n", "utf-8", "backslashreplace")
        if self.clips:
            yield from self.clips.write()
        if self._reports:
            findings = yield from self._build_findings()
            for path in self._reports:
                blocks = [*findings, *self._list_misses(path), *self._describe_rules()]
                yield from write_report(self.snapshot, "Warning system report", blocks, path)

    def _build_findings(self) -> Job[list[Block]]:
        from .charts import draw_charts  # Matplotlib is slow to import.

        validation = self.validation
        warning, caveats = split_caveats(list_validation_caveats(validation))
        blocks = [
            *warning,
            *self._make_headlines(),
            write_answers(list_validation_answers(validation)),
        ]
        if validation.tests:
            rows = [
                (text, CONDITION_STATES[met], found) for text, met, found in validation.conditions
            ]
            header = "The regulation asks for", "State", "Found"
            blocks.append(ReportTable(header, rows, widths=(55, 15, 30)))
        blocks += [Paragraph(DISCLAIMER, "aside"), *caveats, PageBreak()]
        if plots := build_closure_plots(validation):
            blocks += [Heading("Against confirmed closures"), *(yield from draw_charts(plots))]
            blocks.append(self._tabulate_scores())
        if plots := build_kss_plots(validation):
            blocks += [Heading("Against KSS"), *(yield from draw_charts(plots, MAX_LANES))]
            blocks.append(self._tabulate_tests())
        return blocks

    def _make_headlines(self) -> list[Block]:
        validation = self.validation
        if not validation.included.any():
            return []
        total, result = validation.total, validation.acceptance
        headlines = [
            Headline(NO_VALUE if np.isnan(value) else format_value(value), label)
            for value, format_value, label in (
                (total.in_time.value[0], format_share, "of confirmed closures warned of in time"),
                (total.delay_s.value[0], format_seconds, "median delay"),
                (total.false_per_hour.value[0], format_rate, "false warnings per usable hour"),
                (result.mean, format_share, f"mean sensitivity against KSS: {result.verdict}"),
            )
        ]
        return [Headlines(headlines)]

    def _tabulate_scores(self) -> ReportTable:
        validation = self.validation
        rows = [
            (
                f"{part.name}: {label}" if part in validation.by_attribute else label,
                *part.responses[group].tolist(),
                format_estimate(part.in_time.at(group), format_share).replace(TOO_LITTLE, ""),
            )
            for part in (validation.total, validation.by_class, *validation.by_attribute)
            for group, label in enumerate(part.labels)
        ]
        header = "Closures", "In time", "Late", "Missed", "Share in time"
        return ReportTable(header, rows, "In time, late and missed", bold_rows=[0])

    def _tabulate_tests(self) -> ReportTable:
        columns = VALIDATION_TABLES["tests"](self.validation)
        columns["end_s"] = columns["end_s"]._replace(
            values=np.array([*map(format_elapsed, columns["end_s"].values)])
        )
        names = "recording", "driver_id", "outcome", "end_s", "light", "flags"
        rows = list(zip(*(columns[name].values.tolist() for name in names), strict=True))
        header = "Drive", "Driver", "Outcome", "Ends after", "Light", "Flags"
        return ReportTable(header, rows, "The tests", widths=(23, 13, 15, 16, 9, 24))

    def _list_misses(self, report: Path) -> list[Block]:
        closures, pool, rows = self.validation.closures, self.snapshot.pool, []
        missed = np.flatnonzero(self.validation.misses)
        for row in missed[np.argsort(-closures["unbroken_s"][missed], kind="stable")]:
            drive = closures["drive"].item(row)
            file = self.clips and self.clips.find_file(
                pool.drives[drive], closures["first"].item(row)
            )
            length = "at least " * bool(closures["cut_off"][row]) + format_seconds(
                closures["unbroken_s"].item(row)
            )
            lacking = "no clip" if _has_video(pool.drives[drive]) else "the drive has no video"
            link = link_to(file, report, file.name) if file else lacking
            rows.append((length, *pool.locate(drive, closures["start_s"].item(row)), link))
        table = ReportTable(
            ("Closed for", "Driver", "Drive", "Into the drive", "Clip"),
            rows,
            widths=(13, 13, 23, 17, 34),
        )
        return [Heading("Every miss"), table] if rows else []

    def _describe_rules(self) -> list[Block]:
        validation = self.validation
        settings = validation.settings
        tolerances = [
            f"A warning answers a closure from {early_s:g} s before its start to {late_s:g} s after"
            " its end. It is in time "
            + (
                "until the closure ends."
                if limit_s is None
                else f"for {limit_s:g} s from the start."
            )
            for early_s, late_s, limit_s in list_tolerances(validation)
        ]
        may, must = settings.may_warn_kss, settings.must_warn_kss
        texts = (
            *tolerances,
            f"Intervals are 95% confidence intervals. A share needs {MIN_SHARE_COUNT} closures, and"
            " its interval allows for differences between drivers. A median needs 6.",
            f"Each drive is one test against KSS. A warning is a true positive if the rating before"
            f" or after it is {may} or more, and otherwise a false alarm. A rise to {must} or more"
            " with no warning before the next rating is a false negative, unless that rating is"
            f" lower again: from {may} the rise is an outlier and the test goes on, and under"
            f" {may} the test is excluded.",
            f"The lower bound is the mean sensitivity less {settings.bound_z:g} times the standard"
            " deviation (dividing by N) over the root of N, for N participants.",
        )
        rows = [(setting.label, setting.format(settings)) for setting in SETTINGS]
        table = ReportTable(("Setting", "Value"), rows, widths=(70, 30))
        return [Heading("The rules and numbers used"), *map(Paragraph, texts), table]


def _has_video(drive: Drive) -> bool:
    return bool(drive.cached and drive.cached.recording_info.has_video)
