import threading

import pytest

from lidwatch.core.utils import LidwatchError
from lidwatch.core.utils.jobs import Progress
from lidwatch.gui.widgets.tasks import Task, TaskProgress, Tasks


@pytest.mark.parametrize(
    ("stage", "shown"), [("Training the TCN", "training the TCN"), ("AdaBoost", "AdaBoost")]
)
def test_names_in_a_stage_keep_their_capitals(themed, stage, shown):
    task = Task("Net experiment", iter([]), None)
    row = TaskProgress(task)
    task.progress = Progress(stage, 1, 4)
    task.progressed.emit()
    assert row.text.text() == f"Net experiment · {shown} · 25%"


def test_steps_run_on_the_interface_thread_and_give_their_result(qtbot, qapp):
    def steps():
        yield
        return threading.current_thread()

    tasks = Tasks(qapp)
    with qtbot.waitSignal(tasks.start_steps("Building", steps()).succeeded) as succeeded:
        assert tasks.running
    assert succeeded.args == [threading.main_thread()]
    assert not tasks.running


def test_cancelled_steps_are_closed_and_failed_ones_give_their_error(qtbot, qapp):
    done = []

    def steps():
        try:
            task.cancel()
            yield
            done.append("second step")
        finally:
            done.append("closed")

    def failing():
        yield
        raise LidwatchError("no room")

    task = Tasks(qapp).start_steps("Building", steps())
    qtbot.waitSignal(task.cancelled).wait()
    assert done == ["closed"]
    with qtbot.waitSignal(Tasks(qapp).start_steps("Building", failing()).failed) as failed:
        pass
    assert str(failed.args[0]) == "no room"
