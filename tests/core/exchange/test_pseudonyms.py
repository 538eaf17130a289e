import pytest

from lidwatch.core.exchange.provenance import remove_folders
from lidwatch.core.exchange.pseudonyms import KEY_NAME, WITHHELD_NOTICE, Pseudonyms
from lidwatch.core.utils.errors import LidwatchError


def test_a_pseudonym_lasts_with_its_key_and_follows_from_nothing_else(tmp_path):
    (tmp_path / "night").mkdir()
    names = "P07", 'tab\tand "quote"\nand line', "\udce5sa"
    first = Pseudonyms.open(tmp_path, [tmp_path / "share"])
    given = [first.driver(name) for name in names]
    again = Pseudonyms.open(tmp_path / "night", [tmp_path / "share"])
    assert again.key_path == tmp_path / KEY_NAME
    assert [again.driver(name) for name in names] == given and len(set(given)) == 3
    assert (again.driver(" p07"), again.driver("")) == (given[0], "")
    assert Pseudonyms(tmp_path / "other.txt").driver("P07") != given[0]


def test_two_exports_at_once_lose_no_row(tmp_path):
    one, other = Pseudonyms(tmp_path / KEY_NAME), Pseudonyms(tmp_path / KEY_NAME)
    given = one.driver("a"), other.reviewer("b"), one.driver("c")
    both = Pseudonyms(tmp_path / KEY_NAME)
    assert (both.driver("a"), both.reviewer("b"), both.driver("c")) == given


@pytest.mark.parametrize("shared", ["study", "study/summary.csv", "."])
def test_the_key_is_never_in_a_folder_that_is_passed_on(tmp_path, shared):
    (home := tmp_path / "study").mkdir()
    Pseudonyms.open(home, []).driver("P07")
    assert not Pseudonyms.open(home, [tmp_path / shared]).key_path.is_relative_to(tmp_path)


def test_another_file_is_never_taken_for_a_key(tmp_path):
    (path := tmp_path / "drive.mp4").write_bytes(bytes(range(256)))
    with pytest.raises(LidwatchError, match="not a key"):
        Pseudonyms.open(tmp_path, [], path)


def test_a_notice_keeps_its_sense_or_is_withheld(tmp_path):
    pseudonyms, path = Pseudonyms(tmp_path / KEY_NAME), tmp_path / "Anna Berg.mp4"
    plain = "Time below 5 km/h is left out: 12.5 s. The driver's eyes are hidden."
    risky = (
        "Its review is kept in Jon Ek.mp4.2.lidwatch.",
        "The metadata names 2 drivers, such as Anna and Jon, so no driver id was taken from it.",
        "/home/jon/study: cannot read",
    )
    assert pseudonyms.mask_notices([plain, "Anna Berg.mp4 is cut short.", *risky], path) == [
        plain,
        f"{pseudonyms.recording(path)} is cut short.",
        WITHHELD_NOTICE,
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/home/anna berg/study/a b.mp4: is damaged", "a b.mp4: is damaged"),
        (r"C:\Users\Anna Berg\a.mp4: is damaged", "a.mp4: is damaged"),
        (r"\\server\share\a.mp4 is like /mnt/x/b.mp4", "a.mp4 is like b.mp4"),
        ("Find the recording at ../../home/anna/a.mp4", "Find the recording at a.mp4"),
        (
            "night/b.mp4: 5 km/h and/or 3 m/s, 1 / 2 / 3",
            "night/b.mp4: 5 km/h and/or 3 m/s, 1 / 2 / 3",
        ),
    ],
)
def test_a_message_loses_its_folders(text, expected):
    assert remove_folders(text) == expected
