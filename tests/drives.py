"""Drawn drives, filmed and put through the real pipeline."""

from lidwatch.core.analysis.by_path import analyse_file
from lidwatch.core.demo.film import film
from lidwatch.core.jobs import finish
from lidwatch.core.review.review import Review


def filmed(drive, path, times=None):
    finish(film(drive, path, times))
    return path


def reviewed(video, out=None):
    return Review.open(finish(analyse_file(video, out)).folder, read_only=True)
