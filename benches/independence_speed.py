"""Speed against tigramite and SciPy, on two threads, and as the rows grow."""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.spatial import cKDTree
from scipy.special import digamma

import infosift
from harness import Results, alone, race, real_tables, timed
from harness.installs import Install
from harness.timing import peak_megabytes
from mixed.generators import draw


def our_test(case: str, n: int, **options: int) -> Callable[[], object]:
    table = draw(case, 0, n)
    return partial(infosift.ci_test, table.columns, "x", "y", table.z, **table.kinds, **options)


def against_tigramite() -> None:
    """Both run the same few permutations, over which our fixed costs weigh the most."""
    from tigramite.independence_tests.cmiknn_mixed import CMIknnMixed

    results = Results("independence-tigramite")
    for kinds, n, count in [
        ("ttt", 500, 199),
        ("ttl", 500, 5),
        ("ttt", 2000, 49),
        ("ttl", 2000, 2),
    ]:
        array = draw(f"chain {kinds}", 0, n).matrix().T
        discrete = np.repeat([[kind == "l"] for kind in kinds], n, axis=1).astype(int)
        peer = CMIknnMixed(sig_samples=count, workers=1).get_shuffle_significance
        calls = {
            "theirs": partial(peer, array, np.arange(3), 0.0, data_type=discrete),
            "ours": our_test(f"chain {kinds}", n, permutations=count, threads=1),
        }
        theirs, ours = race(calls, repeats=2).values()
        results.add(
            {
                "Case": kinds,
                "Rows": n,
                "Permutations": count,
                "CMIknnMixed": theirs.cpu,
                "infosift": ours.cpu,
                "Ratio": theirs.cpu / ours.cpu,
            }
        )


def against_scipy(n: int = 1_000_000, k: int = 10) -> None:
    table = draw("weak linear ttt", 0, n)

    def entropy(*columns: int) -> float:
        points = table.matrix()[:, columns]
        radii = cKDTree(points).query(points, [k + 1], p=np.inf)[0]
        return digamma(n) - digamma(k) + len(columns) * np.log(2 * radii).mean()

    estimate = partial(infosift.cmi, table.columns, "x", "y", table.z, threads=1)
    results = Results("independence-scipy")
    for name, call in {
        "cKDTree": lambda: entropy(0, 2) + entropy(1, 2) - entropy(0, 1, 2) - entropy(2),
        "infosift, the same sum": partial(estimate, neighbors=k, transform=None),
        "infosift, CMIh on normal draws": partial(estimate, estimator="cmih"),
    }.items():
        run = timed(call)
        results.add({"Estimate": name, "Nats": f"{run.result:.9f}", "CPU s": run.cpu})


def two_threads() -> None:
    one, two = race(
        {str(n): our_test("chain ttt", 2000, permutations=999, threads=n) for n in (1, 2)},
        by="wall",
    ).values()
    Results("independence-threads").add(
        {"One thread": one.wall, "Gain on two": one.wall / two.wall}
    )


GROWING = {
    "analytic": partial(infosift.ci_test, method="analytic"),
    "cmi": infosift.cmi,
    "CMIh": partial(infosift.cmi, estimator="cmih"),
    "one permutation": partial(infosift.ci_test, permutations=1),
}


def measure_growth(name: str, n: int) -> tuple[float, float]:
    """CPU seconds, and the megabytes by which the call raises the peak (on Linux)."""
    warnings.simplefilter("ignore")
    call = partial(GROWING[name], x="x", y="y", z="z0", threads=1)
    call(draw("weak linear ttt", 0, 100).columns)
    columns = draw("weak linear ttt", 0, n).columns
    before = peak_megabytes()
    seconds = np.median([timed(call, columns).cpu for _ in range(max(1, 30_000 // n))])
    return seconds, peak_megabytes() - before


def growth() -> None:
    results = Results("independence-growth")
    for name in GROWING:
        for n in (1000, 10_000, 100_000):
            seconds, megabytes = alone(measure_growth, name, n)
            results.add({"Call": name, "Rows": n, "CPU s": seconds, "MB": megabytes})


def call_test(columns: dict[str, np.ndarray], options: dict[str, str]) -> None:
    warnings.simplefilter("ignore")
    x, y, *z = columns
    infosift.ci_test(columns, x, y, z, threads=1, **options)


def large_questions() -> Iterator[tuple[str, dict[str, np.ndarray]]]:
    for n in (20_000, 200_000):
        yield "drawn", draw("weak linear ttt", 0, n).columns
    found = 0
    for name, table in real_tables(1, rows=(5000, 60_000), columns=(11, 60)):
        numbers = [c.name for c in table if c.dtype.is_numeric() and c.n_unique() > 12]
        complete = table.select(numbers[:11]).drop_nulls()
        if complete.width >= 8 and complete.height >= 5000:
            rows = complete.sample(5000, seed=0, shuffle=True)
            yield name, {column.name: column.to_numpy() for column in rows}
            if (found := found + 1) == 6:
                return


def against_baseline(baseline: Install) -> None:
    """The default test, beside the analytic test of another install."""
    results, ours = Results("independence-baseline", baseline), Install()
    for name, columns in large_questions():
        calls = {
            "ours": partial(ours, timed, call_test, columns, {}),
            "theirs": partial(baseline, timed, call_test, columns, {"method": "analytic"}),
        }
        new, old = (1000 * run.cpu for run in race(calls).values())
        size = {"Rows": len(next(iter(columns.values()))), "Conditions": len(columns) - 2}
        results.add({"Table": name} | size | {"CPU ms": new, "Baseline": old, "Gain": old / new})


PARTS = {
    "tigramite": against_tigramite,
    "scipy": against_scipy,
    "threads": two_threads,
    "growth": growth,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=list(PARTS))
    Install.add_flag(parser)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in arguments.parts:
        PARTS[part]()
    if arguments.baseline:
        against_baseline(arguments.baseline)
