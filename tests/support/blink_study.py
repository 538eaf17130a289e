"""A study of three analysed ZJU videos, each of another person, with the tables of their blinks."""

import shutil
from functools import cache

from lidwatch.core.review.review import Review
from lidwatch.core.study import analyse_file
from lidwatch.core.utils.jobs import finish

CLIPS = "000004M_FNN.avi", "000011M_FNN.avi", "000013F_FNN.avi"


def copy_blink_study(data, tmp_path_factory):
    analysed = _analyse(data, tmp_path_factory.getbasetemp() / "blink_study")
    return shutil.copytree(analysed, tmp_path_factory.mktemp("blinks") / "study")


@cache
def _analyse(data, folder):
    folder.mkdir()
    for name in *CLIPS, "blinks.csv", "clips.csv":
        shutil.copyfile(data / "blinks" / name, folder / name)
    for name in CLIPS:
        with Review.open(finish(analyse_file(folder / name)).folder) as review:
            review.set_driver_id(name[:6])
    return folder
