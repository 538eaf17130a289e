"""Synthetic drives, rendered and put through the real pipeline."""

from lidwatch.core.review.review import Review
from lidwatch.core.study.pipeline import analyse_file
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.render import render_drive


def render_video(drive, path, times=None):
    finish(render_drive(drive, path, times))
    return path


def reviewed(video, out=None):
    return Review.open(finish(analyse_file(video, out)).folder, read_only=True)
