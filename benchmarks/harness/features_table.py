"""The features that features.py times, and how the command line, API and window use each."""

import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from lidwatch.api import Study

    from .features_window import User

DRIVE, STUDY = "drive.mp4", "study"


class Feature(NamedTuple):
    name: str
    inputs: tuple[str, ...]
    """Each stands for the files and folders whose names begin like it, such as its review."""
    command: str | None
    """The arguments of `lidwatch`. It and `call` run in the folder of the inputs."""
    call: Callable[[ModuleType], object] | None
    """It is given `lidwatch.api`. Importing that here would spare the window its own imports."""
    use: Callable[["User"], object]
    opened: str | None = None
    """What the window shows before the clock starts."""
    edits: bool = True


def copy_input(source: Path, target: Path, edited: bool = True) -> None:
    """Copy a file or folder by hard links, except the logs of reviews that may be `edited`.

    A review whose log is a copy has to be summarised again for its study.
    """
    if source.is_dir():
        link = partial(copy_input, edited=edited)
        shutil.copytree(source, target, copy_function=lambda a, b: link(Path(a), Path(b)))
    elif edited and source.suffix in (".sqlite", ".lock"):
        shutil.copy2(source, target)
    else:
        os.link(source, target)


def _opening(name: str, path: str) -> Feature:
    inputs = (path, "frames.json") if path.endswith(".h5") else (path,)
    return Feature(
        f"open-{name}",
        inputs,
        f"analyze {path}",
        lambda api: api.analyse(path).table("events"),
        lambda user: user.show(path),
    )


def _importing(name: str, suffix: str) -> Feature:
    file = f"labels-{name}.{suffix}"
    return Feature(
        f"import-{name}",
        (DRIVE, file),
        f"import {DRIVE} {file} --yes",
        None,
        lambda user: user.import_file("import_labels", file),
        DRIVE,
    )


def _exporting(name: str, **endings: str) -> Feature:
    """`endings` gives, by format, the end of the file's name as the export dialog has it."""
    return Feature(
        name,
        (DRIVE,),
        f"export {DRIVE} " + " ".join(f"--{key} out/a{end}" for key, end in endings.items()),
        lambda api: [
            api.open_review(DRIVE).export(key, f"out/a{end}") for key, end in endings.items()
        ],
        lambda user: user.export("export_tables", *endings.values()),
        DRIVE,
    )


def _cutting(name: str, mask: bool) -> Feature:
    return Feature(
        name,
        (DRIVE,),
        f"export {DRIVE} --clips out" + " --mask" * mask,
        lambda api: api.open_review(DRIVE).clips("out", mask=mask),
        lambda user: user.export("export_clips", masked=mask, burned=False),
        DRIVE,
    )


def _attach(api: ModuleType, file: str, **reading: float) -> None:
    with api.open_review(DRIVE).edit() as edit:
        edit.attach(file, **reading)


def _attaching(name: str, file: str) -> Feature:
    command, call = f"attach {DRIVE} {file}", partial(_attach, file=file)
    return Feature(f"attach-{name}", (DRIVE, file), command, call, lambda u: u.attach(file), DRIVE)


def _of_study(
    name: str,
    command: str | None,
    call: Callable[["Study"], object] | None,
    use: Callable[["User"], object],
) -> Feature:
    opening = call and (lambda api: call(api.open_study(STUDY)))
    return Feature(name, (STUDY,), command, opening, use, STUDY, edits=False)


def _exporting_study(name: str, table: str, suffix: str) -> Feature:
    dialog = "export_report" if table == "report" else "export_tables"
    return _of_study(
        f"study-{name}",
        f"export {STUDY} --{table} out/a{suffix}",
        lambda study: study.export(table, f"out/a{suffix}"),
        lambda user: user.export(dialog, table, suffix),
    )


def _listing(name: str, summarised: bool) -> Feature:
    return Feature(
        name,
        (STUDY,),
        f"export {STUDY} --summary out/a.csv",
        lambda api: api.open_study(STUDY).table("summary"),
        lambda user: user.show(STUDY),
        edits=not summarised,
    )


def _training(name: str) -> Feature:
    command = f"train {name} {STUDY} --target kss --out out"
    return Feature(
        f"train-{name}", (STUDY,), command, None, lambda user: user.train(name, STUDY), edits=False
    )


FEATURES = (
    _opening("video", DRIVE),
    _opening("frames", "frames"),
    _opening("hdf5", "frames.h5"),
    _opening("table", "eyelids.csv"),
    _opening("workbook", "eyelids.xlsx"),
    _opening("openface", "openface.csv"),
    Feature("rerun", (DRIVE,), f"rerun {DRIVE}", None, lambda user: user.press("rerun"), DRIVE),
    _importing("ratings", "csv"),
    _importing("frames", "csv"),
    _importing("events", "csv"),
    _importing("xlsx", "xlsx"),
    _importing("elan", "eaf"),
    _importing("boris", "csv"),
    _importing("openlabel", "json"),
    _exporting("export-frames", frames="-frames.csv"),
    _exporting(
        "export-tables",
        **{name: f"-{name}.csv" for name in ("events", "windows", "notes", "ratings", "history")},
    ),
    _exporting("export-xlsx", xlsx="-tables.xlsx"),
    _exporting("export-signals", signals="-signals.h5"),
    _exporting("export-elan", elan=".eaf"),
    _exporting("export-openlabel", openlabel="-openlabel.json"),
    Feature(
        "export-hdf5",
        ("frames",),
        "convert frames out.h5",
        None,
        lambda user: user.choose_file("convert", "out.h5"),
        "frames",
    ),
    _cutting("clips", mask=False),
    _cutting("clips-masked", mask=True),
    _exporting("report-html", report="-report.html"),
    _exporting("report-pdf", report="-report.pdf"),
    _attaching("camera", "road.mp4"),
    _attaching("signals", "vehicle.csv"),
    _attaching("mdf", "vehicle.mf4"),
    Feature(  # Its times are in UTC, so the drive's zone must be given.
        "attach-gpx",
        (DRIVE, "track.gpx"),
        f"attach {DRIVE} track.gpx --utc-offset 0",
        partial(_attach, file="track.gpx", utc_offset_h=0),
        lambda user: user.attach("track.gpx", utc_offset_h=0),
        DRIVE,
    ),
    _attaching("warnings", "warnings.csv"),
    _listing("study-first", summarised=False),
    _listing("study-list", summarised=True),
    _of_study(
        "study-overview",
        f"export {STUDY} --drivers out/a.csv",
        lambda study: study.answers,
        lambda user: user.show_results("study_overview", "overview"),
    ),
    _of_study(
        "study-ratings",
        f"import {STUDY} study-ratings.csv --yes",
        lambda study: study.import_ratings(Path("study-ratings.csv")),
        lambda user: user.import_file("import_ratings_log", "study-ratings.csv"),
    )._replace(inputs=(STUDY, "study-ratings.csv"), edits=True),
    _exporting_study("events", "events", ".csv"),
    _exporting_study("html", "report", ".html"),
    _exporting_study("pdf", "report", ".pdf"),
    _of_study(
        "validate",
        f"validate {STUDY} --json out/a.json",
        lambda study: study.validate().export("out/a.json"),
        lambda user: user.show_results("study_validate", "validation"),
    ),
    _of_study(
        "validate-report",
        f"validate {STUDY} --report out/a.pdf --no-clips",
        lambda study: study.validate().export("out/a.pdf"),
        lambda user: user.export("export_report", "warning-system", ".pdf"),
    ),
    _training("logistic"),
)
