import json
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from infosift import InfosiftWarning, ci_test, cmi
from infosift._cli import main

permuted = partial(ci_test, method="permutation")


def fork(seed=0, n=200):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=n)
    x, y = rng.normal(z, 0.5, (2, n))
    return {"x": x, "y": y, "z": z, "level": rng.integers(3, size=n), "sum": rng.normal(x + y, 0.2)}


def test_a_fork_is_separated_and_a_collider_is_not():
    data = fork()
    assert permuted(data, "x", "y").pvalue == 0.001
    assert permuted(data, "x", "y", ["z", "sum"]).pvalue == 0.001
    found = permuted(data, "x", "y", ["z", "level"])
    assert found.pvalue == (1 + (found.null_distribution >= found.statistic).sum()) / 1000 > 0.05
    assert found.kinds["level"] == "ordinal"
    assert permuted(data, "y", "x", ["level", "z"]).pvalue == found.pvalue
    assert permuted(data | {"x": data["x"] * 1e9}, "x", "y", ["z", "level"]).pvalue == found.pvalue
    assert permuted(data, "x", "y", ["z", "level"], threads=1) == found
    bars = found.plot().to_dict()["layer"][0]["data"]["values"]
    assert sum(bar["permutations"] for bar in bars) == 999


def with_gaps(values):
    return np.where(
        np.random.default_rng(values[:1].view(np.uint64)).random(200) < 0.2, np.nan, values
    )


@pytest.mark.parametrize("spoil", [np.asarray, np.round, lambda v: v.clip(0), with_gaps])
def test_the_level_holds_with_an_early_stop(spoil):
    def pvalue(seed):
        data = fork(seed)
        data |= {"x": spoil(data["x"]), "y": spoil(data["y"])}
        options = {"permutations": 99, "early_stop": True, "numeric": ["x", "y"], "threads": 1}
        return ci_test(data, "x", "y", "z", rng=seed, **options).pvalue

    pvalues = np.array([pvalue(seed) for seed in range(200)])
    assert (pvalues <= 0.05).mean() <= 0.1
    assert 0.35 < (pvalues <= 0.5).mean() < 0.65


@pytest.mark.parametrize("grade", [lambda v: np.floor(2 * v), lambda v: v > 2.5])
@pytest.mark.parametrize("categorical", [["x"], ["x", "y"]])
@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
def test_the_level_holds_when_the_extremes_of_z_have_rare_categories(grade, categorical):
    def pvalue(seed):
        data = fork(seed)
        data |= {name: grade(data[name]) for name in categorical}
        options = {"permutations": 39, "categorical": categorical, "threads": 1}
        return ci_test(data, "x", "y", "z", rng=seed, **options).pvalue

    assert sum(pvalue(seed) <= 0.05 for seed in range(150)) <= 11


@pytest.mark.filterwarnings("ignore::infosift.InfosiftWarning")
@pytest.mark.parametrize("frequency", [[1.2, -0.8, 0.9], [10.0]])
def test_the_level_holds_on_a_wave(frequency):
    def false_alarms(draws, **options):
        count = 0
        for seed in range(draws):
            rng = np.random.default_rng(seed)
            z = rng.normal(size=(len(frequency), 200))
            x, y = rng.normal(np.cos(frequency @ z), 0.5, (2, 200))
            known = dict(zip("abc", z, strict=False))
            options |= {"permutations": 19, "rng": seed, "threads": 1}
            count += ci_test({"x": x, "y": y} | known, "x", "y", known, **options).pvalue <= 0.05
        return count

    # A true rate of 0.05 passes 98 times in 100, and one of 0.13 passes 7 times.
    assert false_alarms(150) <= 13
    if len(frequency) > 1:
        assert false_alarms(30, refine=False) > 6


def test_a_curve_is_found_in_a_column_that_moves_with_z():
    """The residual of x holds too little of x to show the curve."""

    def pvalue(seed):
        rng = np.random.default_rng(seed)
        z = rng.normal(size=400)
        x = rng.normal(z, 0.6)
        data = {"x": x, "y": rng.normal(z + 0.7 * np.cos(2 * x)), "z": z}
        return ci_test(data, "x", "y", "z", permutations=39, threads=1).pvalue

    assert sum(pvalue(seed) <= 0.05 for seed in range(20)) >= 18


def test_an_early_stop_is_a_prefix_of_the_full_test():
    full, early = (permuted(fork(), "x", "y", "z", early_stop=stop) for stop in (False, True))
    drawn = len(early.null_distribution)
    assert early.stopped_early and early.pvalue == 20 / drawn
    assert (full.null_distribution[:drawn] == early.null_distribution).all()


@pytest.mark.filterwarnings("ignore:scheme='glot'", "ignore:neighbors has no effect")
@pytest.mark.parametrize("scheme", ["locat", "loct", "glot"])
@pytest.mark.parametrize("estimator", ["cmih", "fp", "ms", "ravk", "lh"])
def test_each_estimator_works_under_each_scheme(estimator, scheme):
    data, options = fork(), {"estimator": estimator, "neighbors": 0.1, "transform": None}
    found = ci_test(
        data, "x", "y", "level", scheme=scheme, permutations=19, refine=False, **options
    )
    assert found.statistic == pytest.approx(cmi(data, "x", "y", "level", **options), abs=0.02)
    assert found.pvalue == 0.05


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"permutations": 9}, "with 9 permutations"),
        ({"x": np.zeros(200)}, {}, "nothing to test"),
        ({"z": np.arange(200)}, {"categorical": "z"}, "nothing to test"),
    ],
)
def test_a_test_that_cannot_reject_says_so(change, options, message):
    with pytest.warns(InfosiftWarning, match=f"cannot reject.*{message}"):
        assert ci_test(fork() | change, "x", "y", "z", **options).pvalue > 0.05


def answers(_=None):
    found = ci_test(fork(), "x", "y", ["z", "level"], permutations=49)
    return cmi(fork(), "x", "y", "z"), found


def test_threads_agree():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answers, range(8))) == [answers()] * 8


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_children_agree(method):
    question = fork(), "x", "y", ["z", "level"]
    expected = [cmi(*question), ci_test(*question)]
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert [pool.apply_async(f, question).get(60) for f in (cmi, ci_test)] == expected


def test_the_commands_match_the_library(penguins_csv, capsys):
    question = penguins_csv, "bill_length_mm", "body_mass_g", "species"
    flags = [str(penguins_csv), "-x", question[1], "-y", question[2], "-z", question[3]]
    assert main(["cmi", *flags, "--neighbors", "5", "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["cmi"] == cmi(*question, neighbors=5)
    assert main(["test", *flags, "--permutations", "99", "--no-refine", "--format", "json"]) == 0
    assert (
        capsys.readouterr().out.strip()
        == ci_test(*question, permutations=99, refine=False).to_json()
    )
    assert main(["test", *flags, "--no-refine", "--transform", "none", "--neighbors", "1"]) == 2
    assert "default transform" in capsys.readouterr().err


@pytest.mark.parametrize("early_stop", [False, True])
def test_a_cluster_gives_the_local_result(client, early_stop):
    question = fork(), "x", "y", ["z", "level"]
    expected = permuted(*question, early_stop=early_stop)
    assert permuted(*question, early_stop=early_stop, client=client) == expected


def test_the_command_takes_a_scheduler(client, penguins_csv, capsys):
    flags = ["test", str(penguins_csv), "-x", "sex", "-y", "island", "--format", "json"]
    flags += ["--method", "permutation"]
    assert main(flags) == main([*flags, "--scheduler", client.scheduler.address]) == 0
    local, shared = capsys.readouterr().out.splitlines()
    assert local == shared
