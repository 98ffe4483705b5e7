"""Speed against tigramite and SciPy, on two threads, and as the rows grow."""

import argparse
import resource
import time
import warnings
from collections.abc import Callable
from functools import partial
from multiprocessing import get_context

import numpy as np
from generators import draw
from records import print_header, print_row
from scipy.spatial import cKDTree
from scipy.special import digamma

import infosift


def timed(call: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    started = clock()
    call()
    return clock() - started


def our_test(case: str, n: int, **options: int) -> Callable[[], object]:
    table = draw(case, 0, n)
    return partial(infosift.ci_test, table.columns, "x", "y", table.z, **table.kinds, **options)


def against_tigramite() -> None:
    """Both run the same few permutations, over which our fixed costs weigh the most."""
    from tigramite.independence_tests.cmiknn_mixed import CMIknnMixed

    print_header("case", "n", "permutations", "CMIknnMixed s", "infosift s", "ratio")
    for kinds, n, count in [
        ("ttt", 500, 199),
        ("ttl", 500, 5),
        ("ttt", 2000, 49),
        ("ttl", 2000, 2),
    ]:
        array = draw(f"chain {kinds}", 0, n).matrix().T
        discrete = np.repeat([[kind == "l"] for kind in kinds], n, axis=1).astype(int)
        peer = CMIknnMixed(sig_samples=count, workers=1).get_shuffle_significance
        theirs = timed(partial(peer, array, np.arange(3), 0.0, data_type=discrete))
        test = our_test(f"chain {kinds}", n, permutations=count, threads=1)
        ours = min(timed(test) for _ in range(3))
        print_row(kinds, n, count, f"{theirs:.2f}", f"{ours:.4f}", f"{theirs / ours:.0f}")


def against_scipy(n: int = 1_000_000, k: int = 10) -> None:
    table = draw("weak linear ttt", 0, n)

    def entropy(*columns: int) -> float:
        points = table.matrix()[:, columns]
        radii = cKDTree(points).query(points, [k + 1], p=np.inf)[0]
        return digamma(n) - digamma(k) + len(columns) * np.log(2 * radii).mean()

    estimate = partial(infosift.cmi, table.columns, "x", "y", table.z, threads=1)
    print_header("estimate", "nats", "CPU s")
    for name, call in {
        "cKDTree": lambda: entropy(0, 2) + entropy(1, 2) - entropy(0, 1, 2) - entropy(2),
        "infosift, the same sum": partial(estimate, neighbors=k, transform=None),
        "infosift, default": estimate,
    }.items():
        started = time.process_time()
        print_row(name, f"{call():.9f}", f"{time.process_time() - started:.2f}")


def two_threads() -> None:
    tests = (our_test("chain ttt", 2000, threads=threads) for threads in (1, 2))
    one, two = (min(timed(test, time.perf_counter) for _ in range(3)) for test in tests)
    print(f"a test of 2,000 rows: {one:.3f} s on one thread, {two:.3f} s on two: {one / two:.2f}×")


GROWING = {
    "analytic": partial(infosift.ci_test, method="analytic"),
    "cmi": infosift.cmi,
    "one permutation": partial(infosift.ci_test, permutations=1),
}


def measure_growth(name: str, n: int) -> tuple[float, float]:
    """CPU seconds, and the megabytes by which the call raises the peak (on Linux)."""
    warnings.simplefilter("ignore")
    call = partial(GROWING[name], x="x", y="y", z="z0", threads=1)
    call(draw("weak linear ttt", 0, 100).columns)
    columns = draw("weak linear ttt", 0, n).columns
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    seconds = np.median([timed(partial(call, columns)) for _ in range(max(1, 30_000 // n))])
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def growth() -> None:
    print_header("call", "n", "CPU s", "MB")
    with get_context("forkserver").Pool(1, maxtasksperchild=1) as pool:
        for name in GROWING:
            for n in (1000, 10_000, 100_000):
                seconds, megabytes = pool.apply(measure_growth, (name, n))
                print_row(name, n, f"{seconds:.3g}", f"{megabytes:.1f}")


PARTS = {
    "tigramite": against_tigramite,
    "scipy": against_scipy,
    "threads": two_threads,
    "growth": growth,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    warnings.simplefilter("ignore")
    for part in parser.parse_args().parts:
        PARTS[part]()
