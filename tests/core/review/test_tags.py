"""A study's own kinds of event."""

import csv

import pytest
from click.testing import CliRunner
from support.csv_exports import write_events
from support.reviews import letters, listed, review_of

from lidwatch.cli.main import main
from lidwatch.core.review import TAGS_FILE, Review, Tag, load_tags, new_tag, save_tags
from lidwatch.core.utils import LidwatchError

LONG = "Lämnar körfältet utan blinkers"
STATES = "....CCC" + "." * 53


@pytest.fixture
def review(tmp_path):
    save_tags(tmp_path, [phone := new_tag("phone", []), new_tag(LONG, [phone])])
    with review_of(tmp_path / "night" / "anna", STATES) as review:
        yield review


def test_tags_are_marked_edited_and_undone_like_other_events(review):
    blink, before = listed(review)[0], letters(review)
    review.add_tag("Phone", 2, 10)
    review.add_tag(LONG, 2, 10)
    review.add_tag("phone", 8, 20)
    marked = [(f"tag:{LONG}", 2, 10, "confirmed"), ("tag:phone", 2, 20, "confirmed")]
    assert listed(review) == [*marked, blink]
    assert review.state.events.is_blink.tolist() == [False, False, True]
    review.resize(review.state.events[1], 30, 40)
    review.remove_tags([review.state.events[0]])
    assert listed(review) == [blink, ("tag:phone", 30, 40, "edited")]
    review.undo()
    review.undo()
    assert sorted(listed(Review.open(review.folder, read_only=True))) == marked
    assert letters(review) == before


def test_tags_are_rows_of_the_events_export(review, tmp_path):
    review.add_tag(LONG, 2, 10)
    list(write_events(review.state, tmp_path / "events.csv"))
    with (tmp_path / "events.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["kind"] for row in csv.DictReader(file)] == [f"tag:{LONG}", "blink"]


def test_marks_outlive_their_definition_and_a_damaged_file(review, tmp_path):
    review.add_tag("phone", 2, 10)
    (tmp_path / TAGS_FILE).write_text("{")
    review.reload_tags()
    assert review.state.tags == (Tag("phone"),)
    assert any("cannot read the tags" in notice for notice in review.state.notices)


def test_a_tag_that_is_not_defined_is_refused(review):
    with pytest.raises(LidwatchError, match="no tag named eating; choose from phone"):
        review.add_tag("eating", 0, 1)


@pytest.mark.parametrize(
    ("tag", "cause"),
    [
        (Tag("=1+1"), "cannot name a tag"),
        (Tag("../up"), "cannot name a tag"),
        (Tag("PHONE"), "two tags are named"),
        (Tag("eating", "3"), "two tags have the key"),
        (Tag("eating", "C"), "not free"),
        (Tag("eating", colour="red;"), "colour"),
    ],
)
def test_a_bad_definition_changes_nothing(review, tmp_path, tag, cause):
    with pytest.raises(LidwatchError, match=cause):
        save_tags(tmp_path, [*review.state.tags, tag])
    assert load_tags(tmp_path) == review.state.tags


def test_the_command_defines_lists_and_marks(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, ["tags", *map(str, arguments)]).output

    with review_of(tmp_path / "night", STATES) as review:
        pass
    run(tmp_path, "--add", "phone")
    run(review.folder, "--add", "eating", "--key", "shift+e", "--colour", "#102030")
    assert load_tags(tmp_path)[1] == Tag("eating", "Shift+E", "#102030")
    assert "eating   Shift+E  #102030  1" in run(review.folder, "--mark", "eating", "0:01", "1.5s")
    assert listed(Review.open(review.folder)) == [("tag:eating", 30, 45, "confirmed")]
    assert "phone" not in run(tmp_path, "--remove", "phone")
