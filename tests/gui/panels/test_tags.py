"""Defining and marking a study's tags in the window."""

import shutil

from support.reviews import listed

from lidwatch.core.review import Review, Tag, load_tags
from lidwatch.core.video.sources import load_video


def tag_lanes(analyst):
    return [lane.title for lane in analyst.timeline.plots.lanes if lane.key.startswith("tag:")]


def test_a_tag_is_defined_marked_by_its_key_removed_and_undone(reviewing, analysed_video):
    reviewing.press("define_tags")
    dialog = reviewing.dialog()
    dialog.rows[0].name.setText("phone")
    reviewing.click(dialog.add)
    dialog.rows[1].name.setText("Phone")
    reviewing.press("Return")
    assert "two tags are named" in dialog.failure.text()
    reviewing.click(dialog.rows[1].remove)
    dialog.accept()
    assert load_tags(analysed_video.parent) == (Tag("phone", "3", "#56b4e9"),)
    assert tag_lanes(reviewing) == []

    reviewing.session.set_range(140, 170)
    reviewing.press("3")
    assert ("tag:phone", 140, 170, "confirmed") in listed(reviewing.review)
    assert (tag_lanes(reviewing), reviewing.session.range) == (["phone"], None)
    reviewing.go_to(150)
    reviewing.press("]")
    assert ("tag:phone", 140, 150, "edited") in listed(reviewing.review)
    reviewing.press("remove_tag")
    assert tag_lanes(reviewing) == []
    reviewing.press("Ctrl+Z")
    assert tag_lanes(reviewing) == ["phone"]

    reviewing.navigator.close_review()
    assert "tag_phone" not in reviewing.window.commands
    reviewing.open(analysed_video)
    assert tag_lanes(reviewing) == ["phone"]


def test_tags_serve_the_whole_study_from_its_page_or_from_a_drive(
    analyst, analysed_folder, tmp_path
):
    video = shutil.copytree(analysed_folder, tmp_path / "study" / "monday") / "drive.mp4"
    analyst.window.open(tmp_path / "study")
    analyst.wait(lambda: analyst.navigator.on_study)
    assert analyst.window.commands["define_tags"].isEnabled()
    analyst.show_review(Review.open(video.with_suffix(".mp4.lidwatch")), load_video(video))
    analyst.press("define_tags")
    analyst.dialog().rows[0].name.setText("phone")
    analyst.dialog().accept()
    assert [tag.name for tag in load_tags(tmp_path / "study")] == ["phone"]
