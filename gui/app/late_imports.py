"""The parts of the window that start-up leaves out, and the steps in which they are imported."""

from ..widgets import Steps, import_in_steps, import_pyqtgraph

WORKSPACE = (
    *("..session.session", "..session.analyser", "..viewer.viewer", "..timeline.view"),
    *("..panels.queue.controller", "..panels.agreement.second_reviewer"),
    *("..panels.annotations.panels", "..panels.attachments.controller", "..pages.workspace"),
)
STUDY = "..pages.study.results_tabs", "..pages.study.page", "..pages.study.session"
EXPORTING = (
    *("...core.exchange.clips.cutting", "...core.exchange.report.document"),
    *("...core.exchange.report.phrases", "...core.exchange.report.coverage"),
    *("...core.exchange.exporting.formats", "..dialogs.exporting"),
)
REVIEW_DIALOGS = *EXPORTING, "..dialogs.clips", "..dialogs.importing"
STUDY_DIALOGS = *EXPORTING, "..dialogs.clips", "..pages.study.exporter", "..pages.study.importer"
TRAINING = "...core.training.drive_list", "..dialogs.training.form", "..dialogs.training.dialog"


def import_workspace() -> Steps[None]:
    yield from import_pyqtgraph()
    yield from import_in_steps(WORKSPACE, __package__)


def import_study() -> Steps[None]:
    return import_in_steps(STUDY, __package__)


def import_training() -> Steps[None]:
    return import_in_steps(TRAINING, __package__)


def import_review_dialogs() -> Steps[None]:
    return import_in_steps(REVIEW_DIALOGS, __package__)


def import_study_dialogs() -> Steps[None]:
    return import_in_steps(STUDY_DIALOGS, __package__)
