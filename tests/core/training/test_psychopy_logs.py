"""Reaction tests as PsychoPy logs them."""

import pytest

from lidwatch.core.training.impairment.reaction_log import NO_RESPONSE_MS, read_reaction_log


@pytest.mark.parametrize("name", ["RTms", "unused"])
def test_only_trials_count_and_an_empty_time_is_a_miss_or_a_false_start(tmp_path, name):
    (path := tmp_path / "pvt.csv").write_text(
        f"trials.thisN,early.keys,{name},welcome.rt,Response.keys,Response.rt,participant,\n"
        ",,,4.2,,,P01,\n"
        "0,None,280,,space,0.28,P01,\n"
        "1,None,1250,,space,1.25,P01,\n"
        "2,None,,,None,,P01,\n"
        "3,space,,,None,,P01,\n"
    )
    assert read_reaction_log(path).times_ms == [280, 1250, NO_RESPONSE_MS, 0]
