"""The benchmark's stand-in for KCI must give KCI's p-values, or the comparison is void."""

import numpy as np
import pytest


def test_it_gives_causal_learns_pvalues():
    from causallearn.utils.cit import CIT

    from mixed.graphs import random_graph
    from mixed.quick_kci import QuickKci

    data = np.column_stack(list(random_graph(0, n=200).columns.values()))
    quick, original = QuickKci(data), CIT(data, "kci")
    rng = np.random.default_rng(0)
    for conditions in [0, 1, 2, 3, 4] * 6:
        x, y, *z = rng.permutation(data.shape[1])[: 2 + conditions].tolist()
        assert quick(x, y, z) == pytest.approx(original(x, y, z), rel=1e-3, abs=1e-12)
