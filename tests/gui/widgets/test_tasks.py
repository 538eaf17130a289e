import pytest

from lidwatch.core.utils.jobs import Progress
from lidwatch.gui.widgets.tasks import Task, TaskProgress


@pytest.mark.parametrize(
    ("stage", "shown"), [("Training the TCN", "training the TCN"), ("AdaBoost", "AdaBoost")]
)
def test_names_in_a_stage_keep_their_capitals(themed, stage, shown):
    task = Task("Net experiment", iter([]), None)
    row = TaskProgress(task)
    task.progress = Progress(stage, 1, 4)
    task.progressed.emit()
    assert row.text.text() == f"Net experiment · {shown} · 25%"
