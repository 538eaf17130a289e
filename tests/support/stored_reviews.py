"""The reviews in tests/data/reviews, one for each format, and how they were made.

    cd tests; python -m support.stored_reviews

makes the folder of the current format, once. It is never made again: every later Lidwatch has to
open it as it is.
"""

import json
import os
import shutil
import sys
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from support import predictors
from support.attachments import write_rows
from support.drives import render_video
from support.reviews import letters

from lidwatch import api
from lidwatch.core.events import EventStatus
from lidwatch.core.events.definitions import Definitions, MicrosleepRule
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review import AttachOptions, attach, define_tag, set_attachment_rules
from lidwatch.core.review.agreement import MicrosleepComparison, give_second_verdict, settle_closure
from lidwatch.core.review.agreement.comparison import ReviewerComparison
from lidwatch.core.review.analysis import analyse
from lidwatch.core.review.blind import prepare_blind_review
from lidwatch.core.review.predictors import LoadedModel
from lidwatch.core.review.records import GapVerdict, SecondVerdict, WarningVerdict
from lidwatch.core.review.review import Review
from lidwatch.core.review.storage.database import FORMAT_VERSION
from lidwatch.core.signals.face.driver_choice import DriverChoice
from lidwatch.core.sleepiness.ratings import RatingScale
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure
from lidwatch.core.video.sources.video_file import load_video

STORED_REVIEWS = Path(__file__).parents[1] / "data" / "reviews"
REVIEW = "review"
"""Not drive.mp4.lidwatch, which git ignores."""
DRIVE = DriveScript(
    10,
    [
        ScriptedClosure(0.6),
        ScriptedClosure(1.4),
        ScriptedClosure(2.2, hold=1),
        ScriptedClosure(4.2),
        ScriptedClosure(9.2),
    ],
    yawns=[(4.8, 8.8)],
    movement=0,
)


def described(review):
    """Describe a review in whole numbers and text, so that no machine's rounding matters."""
    return {
        "states": letters(review),
        "corrected": "".join(" x"[each] for each in review.state.corrected.tolist()),
        "events": [
            f"{e.kind} {e.start_frame} {e.end_frame} {e.status} {e.reason}"
            for e in review.state.events
        ],
        "ratings": [f"{r.scale} {r.first} {r.last} {r.value}" for r in review.state.ratings],
        "notes": [f"{n.first} {n.last} {n.who}: {n.text}" for n in review.state.notes],
        "undo": review.undo_text,
        "redo": review.redo_text,
    }


def whole(folder):
    """Describe all that a review holds. This undoes every step, so give it a copy."""
    with Review.open(folder) as review:
        state = review.state
        contents = {
            **described(review),
            "recording": [state.name, state.recording_info.fingerprint, state.synthetic],
            "analysed": int(state.signals.analysed),
            "definitions": asdict(state.definitions),
            "settings": state.settings.to_json(),
            "settings_before": review.previous_settings and review.previous_settings.to_json(),
            "kept": state.trim_range,
            "clock": str(state.clock_start),
            "driver_id": state.driver_id,
            "predictors": [each.ref.title for each in state.predictions],
            "history": [
                f"{entry.time} {entry.who} {entry.action} {step.interval}"
                for entry, step in zip(review.history(), review.history_steps, strict=True)
            ],
            "redone": [described(review) for _ in iter(review.redo, None)],
            "undone": [described(review) for _ in iter(review.undo, None)],
        }
    return json.loads(json.dumps(contents))


def everything(stored, scratch):
    folder = shutil.copytree(stored, scratch / "copy") / REVIEW
    comparison = ReviewerComparison(Review.open(folder, read_only=True))
    return {
        **({} if stored.name == "format-1" else _since_format_2(folder)),
        "before_settling": [each.tolist() for each in comparison.before_settling.disagreements()],
        "unsettled": [each.tolist() for each in comparison.find_unsettled()],
        "second": whole(folder / "second-reviewer"),
        "first": whole(folder),
    }


def _since_format_2(folder):
    review = api.open_review(folder)
    with Review.open(folder, read_only=True) as opened:
        state = opened.state
    closures = MicrosleepComparison.load(state).list_closures(state)
    contents = {
        "records": [[key, getattr(each, "reason", "")] for key, each in state.records.items()],
        "conclusion": review.conclusion,
        "tags": [f"{tag.name} {tag.key} {tag.colour}" for tag in state.tags],
        "attachments": review.attachments,
        "speed": np.round(review.attached_signals([1, 5])["speed_kmh"]).tolist(),
        "warnings": [each.tolist() for each in review.warnings().values()],
        "late_s": state.attachments.listed.rules.late_s,
        "rating_interval_s": state.rating_interval_s,
        "closures": [each for each in closures if each.settled],
        "rater": whole(folder / "rater-Ann"),
    }
    return json.loads(json.dumps(contents))


def make(scratch):
    video = render_video(DRIVE, scratch / "camera.mp4", DRIVE.times(15))
    with Review.for_recording(load_video(video)) as review:
        review.reviewer = "first"
        recording = load_video(video.rename(scratch / "drive.mp4"))
        review.relink(recording)
        review.configure(review.state.settings.with_driver(DriverChoice(120, 40, 400, 400, 3)))
        finish(analyse(recording, review.folder))
        review.reload()
        review.mark_fully_open(2, 6)
        review.configure(replace(review.state.settings, classifier="ear"))
        finish(analyse(recording, review.folder))
        review.reload()
        _correct(review)
        _settle(review)
        _add_records(review, scratch)
        review.add_blink(3, 4)
        review.undo()
    return review.folder


def _correct(review):
    events = review.state.events
    (yawn,) = (event for event in events if event.kind == "yawn")
    review.confirm([events[0]])
    review.reject([events[1]], "glare")
    review.resize(events[2], events[2].start_frame - 2, events[2].end_frame + 1)
    review.reject([events[3]], "looking down")
    review.undo()
    review.redo()
    review.add_blink(events[3].start_frame, events[3].end_frame)
    review.resize(yawn, yawn.start_frame + 2, yawn.end_frame)
    review.set_eye_state(132, 134, EyeState.PARTIAL)
    for scale, last, value in (
        (RatingScale.ORS, 70, 2),
        (RatingScale.KSS, 140, 7),
        (RatingScale.ORS, 140, 3),
    ):
        review.rate(scale, 0, last, value)
    review.rate(RatingScale.ORS, 0, 140, None)
    review.add_note(30, 50, "To be reworded")
    review.add_note(60, 60, "To be removed")
    review.edit_note(review.state.notes[0], 'Ögonen "stängda"\n=1+1')
    review.edit_note(review.state.notes[1], "")
    review.set_definitions(Definitions(MicrosleepRule.DURATION, 700, 30, False))
    review.trim(1, 147)
    review.set_clock(datetime(2024, 3, 31, 23, 59, 55))
    review.set_driver_id("drawn 01")
    review.use_predictor(LoadedModel.load(predictors.forest()))
    review.drop_predictor()
    review.use_predictor(LoadedModel.load(predictors.impairment()))


def _settle(review):
    with Review.open(prepare_blind_review(review.state)) as blind:
        blind.reviewer = "second"
        blind.add_blink(34, 44)
        blind.label_rest_open(1, 80)
        blind.rate(RatingScale.ORS, 0, 70, 1)
    comparison = ReviewerComparison(review)
    first, last = (each.tolist() for each in comparison.find_unsettled())
    comparison.keep_first(first[0], last[0])
    comparison.take_second(first[-1], last[-1])


def _add_records(review, scratch):
    define_tag(scratch, "phone")
    review.reload_tags()
    review.add_tag("phone", 100, 110)
    speed = write_rows(scratch / "speed.csv", "time_s,speed_kmh", [(t, 80 + t) for t in range(10)])
    finish(attach(review, speed))
    log = write_rows(scratch / "log.csv", "time_s,type", [(3, "beep"), (8, "buzz")])
    finish(attach(review, log, AttachOptions("warnings", offset_s=0.25)))
    set_attachment_rules(review, late_s=3)
    review.store("Reject a warning", WarningVerdict(123, 123, EventStatus.REJECTED, "alert"))
    review.store("Look at a gap", GapVerdict(90, 91))
    review.set_conclusion("Unfit to drive")
    review.set_rating_interval(60)
    with Review.open(prepare_blind_review(review.state, rater="Ann")) as blind:
        blind.rate(RatingScale.ORS, 1, 147, 4)
    closure = MicrosleepComparison.load(review.state).list_closures(review.state)[0]
    with Review.open(prepare_blind_review(review.state, verdicts=True)) as blind:
        give_second_verdict(blind, SecondVerdict(closure.first, closure.last, True))
    closure = MicrosleepComparison.load(review.state).list_closures(review.state)[0]
    settle_closure(review, closure, True)


if __name__ == "__main__":
    stored = STORED_REVIEWS / f"format-{FORMAT_VERSION}"
    if stored.exists():
        sys.exit(f"{stored} is there already, and must stay as it is")
    with TemporaryDirectory() as name:
        os.environ["LIDWATCH_MODELS"] = str(Path(name, "models"))
        shutil.copytree(make(Path(name)), stored / REVIEW, ignore=shutil.ignore_patterns("*.lock"))
        for beside in "drive.mp4", "speed.csv", "log.csv", "lidwatch-tags.json":
            shutil.copy(Path(name, beside), stored)
        expected = json.dumps(everything(stored, Path(name)), indent=1)
        (stored / "expected.json").write_text(f"{expected}\n")
