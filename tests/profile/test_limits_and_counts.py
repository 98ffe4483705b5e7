import json
import pickle

import numpy as np
import polars as pl
import pytest

import infosift
from infosift._cli import main


@pytest.fixture
def counted():
    rng = np.random.default_rng(0)
    zips = rng.permutation(np.arange(60) % 20)
    cities = zips // 4
    cities[:3] = 7
    return pl.DataFrame({"zip": zips, "city": cities, "n": rng.integers(0, 9, 60)})


def test_counts_give_the_profile_of_the_rows_that_they_stand_for(counted):
    in_full = counted[np.repeat(np.arange(60), counted["n"])].drop("n")
    found = infosift.profile(counted, counts="n", min_score=0.5)
    assert len(found)
    assert found.to_json() == infosift.profile(in_full, min_score=0.5).to_json()
    assert found != infosift.profile(counted, exclude="n", min_score=0.5)


def test_repeated_rows_are_the_callers_own_under_counts():
    table = {"id": [*range(100), 7], "n": [0, 2] + [1] * 99}
    (key,) = infosift.profile(table, counts="n").keys
    assert (key.repeats, key.repeated_rows) == (2, ((7, 100),))


def test_counts_too_large_to_write_out_are_refused():
    with pytest.raises(infosift.InputError, match="scale the counts down"):
        infosift.profile({"a": [0, 1], "n": [10**10, 1]}, counts="n")


def test_a_profile_that_is_cut_short_has_what_it_found_and_says_so():
    rng = np.random.default_rng(0)
    table = {f"c{at}": rng.integers(3, size=2000) for at in range(100)}
    table["twin"] = table["c0"]
    # Sets of up to four take far longer than this on any machine.
    with pytest.warns(infosift.InfosiftWarning, match="time limit"):
        found = infosift.profile(table, max_size=4, time_limit=0.5, threads=1)
    assert found.dependencies == infosift.profile(table, max_size=1).dependencies
    (doubt,) = found.doubts
    assert doubt.kind == "time_limit"
    assert "sets of up to" in doubt.message
    assert doubt.message in str(found)
    assert json.loads(found.to_json())["doubts"][0]["message"] == doubt.message
    assert pickle.loads(pickle.dumps(found)).doubts == found.doubts


def test_a_cluster_that_is_cut_short_has_one_doubt(counted, client):
    with pytest.warns(infosift.InfosiftWarning, match="time limit"):
        found = infosift.profile(counted, time_limit=0, client=client)
    assert [doubt.kind for doubt in found.doubts] == ["time_limit"]


def test_the_shell_takes_counts_and_a_time_limit(counted, tmp_path, capsys):
    counted.write_csv(tmp_path / "counted.csv")
    main(["profile", str(tmp_path / "counted.csv"), "--counts", "n", "--time-limit", "0"])
    printed = capsys.readouterr().out
    assert f"in {counted['n'].sum()} rows" in printed
    assert "time_limit: the call stopped" in printed
