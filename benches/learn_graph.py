"""The accuracy and CPU time of learn_graph and check_graph, beside their peers.

The peers are causal-learn, tigramite and lingam.
"""

import argparse
import json
import logging
import signal
import warnings
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import infosift
from harness import Install, Results, race, real_tables, timed
from harness.records import Records
from mixed import graph_series
from mixed.graphs import (
    Arrows,
    Graph,
    f1,
    linear_graph,
    network,
    neural_graph,
    random_graph,
    stepped_graph,
    structural_distance,
    with_gaps,
)

# The search was designed on seeds below 1,000, so those may not judge it.
FIRST_SEED = 5000
FOR_CATEGORIES = ("pc-chisq", "boss", "ges")
FOR_NUMBERS = ("pc-fisherz", "boss", "ges")
# One edge more or less in ten small graphs moves their mean F1 by 0.01, so the comparison with
# another install has this many times the draws.
MORE_DRAWS = 5
# For each name: the table of a seed, the number of draws and the peers.
DRAWN: dict[str, tuple[Callable[[int], Graph], int, tuple[str, ...]]] = {
    "asia": (partial(network, "asia"), 10, FOR_CATEGORIES),
    "child": (partial(network, "child"), 5, FOR_CATEGORIES),
    "alarm": (partial(network, "alarm"), 3, FOR_CATEGORIES),
    "insurance": (partial(network, "insurance"), 3, FOR_CATEGORIES),
    "water": (partial(network, "water"), 1, FOR_CATEGORIES),
    "mixed": (random_graph, 10, (*FOR_NUMBERS, "pc-rcit")),
    "neural": (neural_graph, 10, FOR_NUMBERS),
    "stepped": (stepped_graph, 5, FOR_NUMBERS),
    "linear": (linear_graph, 5, FOR_NUMBERS),
    "gaps": (lambda seed: with_gaps(random_graph(seed), seed), 10, ()),
    "wide": (partial(random_graph, n=10_000, nodes=100), 1, ()),
}
# Nothing else in a table causes a column of such a name, or so we take it.
ROOTS = {"age", "sex", "gender", "male", "female", "race", "treatment", "treat", "trt", "species"}

Options = argparse.Namespace


class CutOff(BaseException):
    """Not an Exception, which a peer might catch."""


def ours(columns: Any, **options: Any) -> tuple[Arrows, float]:
    run = timed(infosift.learn_graph, columns, threads=1, **options)
    arrows = {(edge.source, edge.target) for edge in run.result.edges}
    return arrows | {(e.target, e.source) for e in run.result.edges if not e.directed}, run.cpu


def search(method: str, graph: Graph, options: Options) -> tuple[list, float] | None:
    """The arrows and the CPU seconds, unless a peer passes the cut-off."""
    from mixed.graph_peers import PEERS

    if method not in PEERS:
        own = partial(options.baseline, ours) if method == "baseline" else ours
        arrows, seconds = own(graph.columns, method="pc" if method == "pc" else "score")
        return sorted(arrows), seconds
    signal.setitimer(signal.ITIMER_PROF, options.cut_off)
    try:
        run = timed(PEERS[method], graph)
    except CutOff:
        return None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return sorted(run.result), run.cpu


def recorded(name: str, method: str, graphs: dict[str, Graph], options: Options) -> list:
    records = Records(
        f"graph-{name}-{method}", resume=options.resume and method not in ("score", "pc")
    )
    runs = (records.get(key, search, method, graph, options) for key, graph in graphs.items())
    return [run and (set(map(tuple, run[0])), run[1]) for run in runs]


def judged(found: Arrows, truth: Arrows) -> np.ndarray:
    """How many arrows are right, and how many are the reverse of a true one."""
    arrows = {(a, b) for a, b in found if (b, a) not in found}
    return np.array([len(arrows & truth), len({(b, a) for a, b in arrows - truth} & truth)])


def skeleton_f1(found: Arrows, truth: Arrows) -> float:
    return f1(set(map(frozenset, found)), set(map(frozenset, truth)))


def real(options: Options) -> None:
    """Tables with tiers or accepted arrows, which are never passed to the search."""
    truths = json.loads((options.folder / "truth.json").read_text())
    graphs, arrows = {}, {}
    for name, truth in truths.items():
        table = pl.read_csv(options.folder / f"{name}.csv", infer_schema_length=None)
        graphs[name] = Graph({c.name: c.to_numpy() for c in table}, [], {})
        tier = {column: at for at, some in enumerate(truth.get("tiers", [])) for column in some}
        later = {(a, b) for a in tier for b in tier if tier[a] < tier[b]}
        arrows[name] = later | set(map(tuple, truth.get("arrows", [])))
    methods = {"score": "`learn_graph`", "boss": "BOSS"} | (
        {"baseline": "Baseline"} if options.baseline else {}
    )
    runs = {
        m: dict(zip(graphs, recorded("real", m, graphs, options), strict=True)) for m in methods
    }
    results = Results("graphs-real", options.baseline)
    for label, names in [*((name, [name]) for name in graphs), ("**All**", list(graphs))]:
        row = {"Table": label}
        for method, heading in methods.items():
            right, wrong = sum(judged(runs[method][n][0], arrows[n]) for n in names)
            scores = [
                skeleton_f1(runs[method][n][0], arrows[n]) for n in names if "arrows" in truths[n]
            ]
            row[f"{heading}: right / wrong"] = f"{right} / {wrong}"
            row[f"{heading}: F1"] = np.mean(scores) if scores else None
            row[f"{heading}: s"] = sum(runs[method][n][1] for n in names)
        results.add(row)


def roots(options: Options) -> None:
    """Published tables with a column such as age or sex, out of which arrows should point."""
    published = real_tables(options.remainder, rows=(200, 6000), columns=(5, 14))
    tables = list(islice((t for _, t in published if ROOTS & set(map(str.lower, t.columns))), 60))
    calls = {"`learn_graph`": ours, "With `resamples=0`": partial(ours, resamples=0)}
    calls |= {"Baseline": partial(options.baseline, ours)} if options.baseline else {}
    results = Results("graphs-roots", options.baseline)
    for name, call in calls.items():
        total = np.zeros(3)
        for table in tables:
            first = {column for column in table.columns if column.lower() in ROOTS}
            found, seconds = call(table, time_limit=5)
            total += [
                *judged(found, {(a, b) for a in first for b in {*table.columns} - first}),
                seconds,
            ]
        results.add(
            {"Method": name, "Right": int(total[0]), "Wrong": int(total[1]), "CPU s": total[2]}
        )


def measures(found: Arrows, seconds: float, graph: Graph) -> list[float]:
    distance = structural_distance(found, graph.equivalence_class())
    return [skeleton_f1(found, graph.arrows()), distance, *judged(found, graph.arrows()), seconds]


def beside(options: Options) -> None:
    """The drawn tables in this install and in the baseline."""
    results = Results("graphs-baseline", options.baseline)
    for case, (draw, draws, _) in DRAWN.items():
        count = draws if case == "wide" else MORE_DRAWS * draws
        graphs = [draw(seed) for seed in range(FIRST_SEED, FIRST_SEED + count)]
        row = {"Table": case, "Draws": count}
        for who, call in {"": ours, "Baseline's ": partial(options.baseline, ours)}.items():
            score, _, right, wrong, _ = np.mean([measures(*call(g.columns), g) for g in graphs], 0)
            row |= {f"{who}F1": score, f"{who}right": right, f"{who}wrong": wrong}
        results.add({key[0].upper() + key[1:]: value for key, value in row.items()})


def drawn(options: Options) -> None:
    results = Results("graphs-drawn")
    for case, (draw, draws, peers) in DRAWN.items():
        graphs = {str(seed): draw(seed) for seed in range(FIRST_SEED, FIRST_SEED + draws)}
        for method in ("score", *["pc"] * (case in ("asia", "mixed")), *peers):
            row, runs = {"Table": case, "Method": method}, recorded(case, method, graphs, options)
            if None in runs:
                results.add(row | {"CPU s": f"over {options.cut_off:g}"})
                continue
            each = [measures(*run, graph) for run, graph in zip(runs, graphs.values(), strict=True)]
            headings = ("F1", "Distance", "Right", "Wrong", "CPU s")
            results.add(row | dict(zip(headings, np.mean(each, axis=0), strict=True)))


def lagged(series: graph_series.Series, lags: int) -> graph_series.LaggedArrows:
    edges = infosift.learn_graph(series.columns, lags=lags, threads=1).edges
    arrows = {(edge.source, edge.target, edge.lag) for edge in edges}
    return arrows | {(edge.target, edge.source, 0) for edge in edges if not edge.directed}


def on_series(
    name: str, tables: list, lags: int, views: dict[str, Callable], options: Options
) -> None:
    tests = ("ParCorr", "RobustParCorr", "RegressionCI")
    methods = {f"PCMCI+, {test}": partial(graph_series.pcmci_plus, test) for test in tests}
    results = Results(name)
    for label, method in {
        "`learn_graph`": lagged,
        **methods,
        "VARLiNGAM": graph_series.var_lingam,
    }.items():

        def measure(series: graph_series.Series, method: Callable = method) -> list[float]:
            run = timed(method, series, lags)
            return [
                *(f1(view(run.result), view(series.arrows)) for view in views.values()),
                run.cpu,
            ]

        records = Records(f"{name}-{label}", resume=options.resume and method is not lagged)
        # The first call pays for imports.
        method(graph_series.mixed_series(0, 100, 3), lags)
        means = np.mean(
            [records.get(str(at), measure, one) for at, one in enumerate(tables)], axis=0
        )
        results.add({"Method": label, **dict(zip([*views, "CPU s"], means, strict=True))})


def series(options: Options) -> None:
    tables = [graph_series.mixed_series(seed) for seed in range(FIRST_SEED, FIRST_SEED + 20)]
    views = {"F1": set, "F1 between columns": lambda arrows: {a for a in arrows if a[0] != a[1]}}
    on_series("graphs-series", tables, graph_series.LAGS, views, options)


def netsim(options: Options) -> None:
    """Its lags are not meaningful, so arrows are compared without them."""
    tables = [graph_series.netsim(options.folder, number) for number in range(1, 29)]
    views = {
        "F1": lambda arrows: {arrow[:2] for arrow in arrows},
        "F1 between columns": lambda arrows: {(a, b) for a, b, _ in arrows if a != b},
        "Skeleton F1": lambda arrows: {frozenset((a, b)) for a, b, _ in arrows if a != b},
    }
    on_series("graphs-netsim", [t for t in tables if len(t.columns) <= 15], 1, views, options)


def check(_: Options) -> None:
    """The true graph, and the same without one arrow, which is drawn at random."""
    results = Results("graphs-check")
    draws = {
        "mixed": random_graph,
        "neural": neural_graph,
        "linear": partial(linear_graph, nodes=10),
    }
    for case, draw in (draws | {"asia": partial(network, "asia")}).items():
        outcomes = []
        for seed in range(FIRST_SEED, FIRST_SEED + 100):
            graph = draw(seed)
            arrows = sorted(graph.arrows())
            gone = arrows[np.random.default_rng(seed).integers(len(arrows))]
            test = partial(infosift.check_graph, graph.columns, threads=1)
            whole, lacking = timed(test, arrows), test([a for a in arrows if a != gone])
            others = [parent for parent in graph.parents[gone[1]] if parent != gone[0]]
            is_clear = (
                infosift.ci_test(graph.columns, *gone, others, method="analytic").pvalue < 1e-6
            )
            is_named = set(gone) in map(set, lacking.missing)
            outcomes.append(
                [whole.result.pvalue <= 0.05, is_clear, is_clear and is_named, is_named, whole.cpu]
            )
        *counts, seconds = np.sum(outcomes, axis=0)
        headings = ("True graphs rejected", "Clear edges", "Of those, named", "All edges named")
        results.add(
            {
                "Table": case,
                **dict(zip(headings, map(int, counts), strict=True)),
                "CPU s": seconds / 100,
            }
        )


def growth(_: Options) -> None:
    results, seeds = Results("graphs-growth"), range(FIRST_SEED, FIRST_SEED + 3)
    for rows in (1000, 10_000, 100_000):
        graphs = [random_graph(seed, rows) for seed in seeds]
        calls = {str(at): partial(ours, graph.columns) for at, graph in enumerate(graphs)}
        runs = race(calls, repeats=3 if rows < 10_000 else 1).values()
        scores = [
            skeleton_f1(run.result[0], g.arrows()) for run, g in zip(runs, graphs, strict=True)
        ]
        results.add(
            {"Rows": rows, "F1": np.mean(scores), "CPU s": np.mean([run.cpu for run in runs])}
        )


def noise(_: Options) -> None:
    """How many of 100 tables of 10 unrelated columns and 500 rows get an empty graph."""
    results = Results("graphs-noise")
    for kind, numbers in {"numbers": 10, "mixed": 5, "categories": 0}.items():
        empty = {"score": 0, "pc": 0}
        for rng in map(np.random.default_rng, range(FIRST_SEED, FIRST_SEED + 100)):
            shares = (rng.dirichlet([2] * rng.integers(2, 6)) for _ in range(10 - numbers))
            columns = [rng.choice(len(p), 500, p=p) for p in shares]
            columns += list(rng.standard_t(3, (numbers, 500)))
            for method in empty:
                empty[method] += not ours(
                    {f"v{at}": c for at, c in enumerate(columns)}, method=method
                )[0]
        results.add({"Columns": kind, **empty})


def interrupt(*_: object) -> None:
    raise CutOff


def main() -> None:
    parts = {
        part.__name__: part
        for part in (real, roots, drawn, beside, series, netsim, check, growth, noise)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--folder", type=Path, help="of the tables, for real and netsim")
    parser.add_argument("--remainder", type=int, default=0, help="of the tables, for roots")
    parser.add_argument("--cut-off", type=float, default=25, help="a peer's CPU seconds a table")
    parser.add_argument("--resume", action="store_true", help="keep the others' runs already made")
    Install.add_flag(parser)
    options = parser.parse_args()
    if options.part in ("real", "netsim") and options.folder is None:
        parser.error(f"{options.part} needs --folder")
    if options.part == "beside" and options.baseline is None:
        parser.error("beside needs --baseline")
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    signal.signal(signal.SIGPROF, interrupt)
    parts[options.part](options)


if __name__ == "__main__":
    main()
