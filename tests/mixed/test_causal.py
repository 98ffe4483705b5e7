import pickle
import warnings

import numpy as np
import pandas as pd
import pytest

from infosift import markov_blanket
from infosift.causal import causal_learn_test, pgmpy_test, tigramite_test


@pytest.fixture(scope="module")
def frame():
    """a → c ← b and c → d, with a link that has no correlation."""
    rng = np.random.default_rng(3)
    a, b = rng.normal(size=400), rng.integers(2, size=400)
    c = rng.normal(a**2 + 2 * b, 0.7)
    return pd.DataFrame({"a": a, "b": np.array(["no", "yes"])[b], "c": c, "d": rng.normal(c)})


def test_causal_learn_finds_the_graph(frame):
    from causallearn.search.ConstraintBased.FCI import fci
    from causallearn.search.ConstraintBased.PC import pc

    test = causal_learn_test(permutations=199)
    found = pc(frame.to_numpy(), 0.01, test, show_progress=False)
    assert set(found.find_fully_directed()) == {(0, 2), (1, 2), (2, 3)}
    assert pickle.loads(pickle.dumps(found.test))(0, 3, [2]) == found.test(0, 3, [2])
    graph, _ = fci(frame.to_numpy(), test, 0.01, show_progress=False)
    assert np.argwhere(np.triu(graph.graph)).tolist() == [[0, 2], [1, 2], [2, 3]]


@pytest.mark.parametrize("orient_rule", [None, "pvalue"])
def test_pgmpy_finds_the_graph(frame, orient_rule):
    from pgmpy.causal_discovery import PC

    test = pgmpy_test(frame, permutations=199)
    search = PC(ci_test=test, orient_rule=orient_rule, show_progress=False).fit(frame)
    assert set(search.causal_graph_.edges) == {("a", "c"), ("b", "c"), ("c", "d")}
    with pytest.raises(ValueError, match="no p-value can reach"):
        test("a", "b", [], significance_level=0.001)


def test_pgmpy_can_call_the_test_as_it_calls_its_own(frame):
    test = pgmpy_test(frame, permutations=99)
    assert test.is_independent("a", "b", []) and not test.is_independent("a", "d")
    assert test.run_test("a", "d", []) == (test.statistic_, 0.01) and test.statistic_ > 3
    with pytest.raises(ValueError, match="neither may be in Z"):
        test.run_test("a", "d", ["a"])


def test_tigramite_finds_the_lagged_link():
    from tigramite.data_processing import DataFrame
    from tigramite.pcmci import PCMCI

    rng = np.random.default_rng(0)
    series = rng.normal(size=(300, 2))
    series[1:, 1] = abs(series[:-1, 0]) + 0.3 * series[1:, 1] > 0.7
    series[0, 1] = 0
    kinds = np.tile([0, 1], (300, 1))
    search = PCMCI(DataFrame(series, data_type=kinds), tigramite_test(permutations=199))
    found = search.run_pcmci(tau_min=1, tau_max=1, pc_alpha=0.05, alpha_level=0.01)
    assert np.argwhere(found["graph"] == "-->").tolist() == [[0, 1, 1]]
    with pytest.raises(ValueError, match="give a number"):
        search.run_pcmci(tau_max=1, pc_alpha=None)
    for levels in ({"pc_alpha": 0.001}, {"pc_alpha": 0.05, "alpha_level": 0.001}):
        with pytest.raises(ValueError, match="no p-value can reach"):
            search.run_pcmci(tau_max=1, **levels)


def test_each_library_takes_the_analytic_test_at_any_level(frame):
    from causallearn.search.ConstraintBased.PC import pc
    from pgmpy.causal_discovery import PC
    from tigramite.data_processing import DataFrame
    from tigramite.pcmci import PCMCI

    found = pc(frame.to_numpy(), 1e-4, causal_learn_test(method="analytic"), show_progress=False)
    assert set(found.find_fully_directed()) == {(0, 2), (1, 2), (2, 3)}
    assert pickle.loads(pickle.dumps(found.test))(0, 2) == found.test(0, 2) < 1e-10
    test = pgmpy_test(frame, method="analytic")
    search = PC(ci_test=test, significance_level=1e-4, show_progress=False).fit(frame)
    assert set(search.causal_graph_.edges) == {("a", "c"), ("b", "c"), ("c", "d")}
    series = DataFrame(np.column_stack([frame["a"][1:], frame["c"][:-1]]))
    search = PCMCI(series, tigramite_test(method="analytic"))
    links = search.run_pcmci(tau_max=1, pc_alpha=1e-4, alpha_level=1e-6)["graph"]
    assert np.argwhere(links == "-->").tolist() == [[0, 1, 1]]


def test_an_analytic_blanket_holds_spouses_and_interactions(frame):
    found = markov_blanket(frame, "a", method="analytic", level=1e-7)
    assert found.columns == ("b", "c") and found.tests["c"].pvalue < 1e-10
    z = np.random.default_rng(0).normal(size=(5, 500))
    data = dict(zip("abcde", z, strict=True)) | {"y": z[1] * z[3] > 0}
    assert markov_blanket(data, "y", method="analytic", level=0.001).columns == ("b", "d")


def test_a_blanket_holds_children_and_their_other_parents(frame):
    found = markov_blanket(frame, "a")
    assert found.columns == ("b", "c")
    assert found.tests["b"].z == ("c",) and found.tests["b"].pvalue <= 0.01
    assert markov_blanket(frame, "a", columns="b").columns == ()


def test_a_blanket_is_the_same_in_shuffled_rows(frame):
    table = frame[:120].round(1)
    found = markov_blanket(table, "a", level=0.05)
    shuffled = table.sample(frac=1, random_state=0)
    assert found.columns and markov_blanket(shuffled, "a", level=0.05).columns == found.columns
    options = {"level": 0.05, "method": "permutation"}
    assert markov_blanket(shuffled, "a", **options) == markov_blanket(table, "a", **options)


def test_a_blanket_holds_a_pure_interaction():
    bits = np.random.default_rng(0).integers(2, size=(8, 500))
    data = {f"b{i}": column for i, column in enumerate(bits)} | {"y": bits[1] ^ bits[4] ^ bits[6]}
    assert markov_blanket(data, "y").columns == ("b1", "b4", "b6")


def test_constant_candidates_leave_an_empty_blanket():
    data = {"y": np.arange(60) % 3, "flat": np.ones(60), "blank": [None] * 60}
    assert markov_blanket(data, "y").columns == ()
    assert markov_blanket(data | {"copy": data["y"]}, "y").columns == ("copy",)


def test_a_blanket_keeps_the_doubts_of_its_search_to_itself(monkeypatch):
    """`discover` warns of these twins. Filters are shared by all threads, so none may be set."""
    bits = np.random.default_rng(0).integers(2, size=(2, 200))
    data = {"a": bits[0], "twin": 1 - bits[0], "b": bits[1], "y": bits[0] ^ bits[1]}
    with warnings.catch_warnings(action="error"), monkeypatch.context() as patch:
        patch.delattr(warnings, "catch_warnings")
        assert markov_blanket(data, "y").columns in [("a", "b"), ("twin", "b")]
