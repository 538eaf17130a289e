"""Copies of the review that the first release stored, whose eye net has since been replaced."""

import shutil
from dataclasses import replace

import numpy as np
from support.stored_reviews import REVIEW, STORED_REVIEWS

from lidwatch.core.eyes.classifiers.retrained import (
    FEATURE_COUNT,
    RetrainedClassifier,
    eye_net_version,
)
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.eyes.store import load_states, save_states
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.signals.store import StoredSignals, load_signals
from lidwatch.core.study.pipeline import rerun_review
from lidwatch.core.utils.jobs import finish
from lidwatch.core.utils.model_file import ModelCard


def earlier_review(parent):
    """Copy it, with its recording drive.mp4, and return its folder."""
    shutil.copytree(STORED_REVIEWS / "format-1", parent, dirs_exist_ok=True)
    (parent / "expected.json").unlink()
    return (parent / REVIEW).rename(parent / "drive.mp4.lidwatch")


def results_of(folder):
    return [(folder / name).read_bytes() for name in ("signals.h5", "states.h5")]


def cut_short(folder, frames=60):
    """Make the analysis one that was stopped after some frames."""
    stored, model = StoredSignals.load(folder), load_states(folder)
    stored.analysed = frames
    stored.save(folder)
    model.state[frames:] = EyeState.UNKNOWN
    save_states(folder, replace(model, detections={}))


def use_retrained(folder):
    """Classify with a model that is tied to the review's eye net, and return its key."""
    net = eye_net_version(load_signals(folder))
    classifier = RetrainedClassifier(np.zeros((FEATURE_COUNT, 2)), net)
    key = ModelStore().add(classifier.to_file(ModelCard("Night shift", "", "")))
    finish(rerun_review(folder, key))
    return key
