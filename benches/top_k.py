"""Times the search for the top 100 on a folder of tables.

Each table is a CSV of category codes whose last column is the target. A time is that of the whole
call of `discover` on a frame in memory. That of the authors (github.com/P-Fred/Smoothie) is of
their process, which first reads the table.
"""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from matplotlib.figure import Figure

import infosift
from harness import Install, Results, Timing, race, timed
from harness.results import save_figure

K = 100
PAPERS_OPTIONS = {"k": K, "alpha": 1, "bins": None, "threads": 1, "time_limit": None}
PAPERS_SETTINGS: dict[str, dict[str, Any]] = {
    **{score: {"score": score} for score in ("rfi", "chi2", "mdl")},
    **{f"α = {alpha:g}": {"alpha": alpha} for alpha in (0.5, 1.0, 2.0, 5.0)},
}

Tables = dict[str, pl.DataFrame]


def search(frame: pl.DataFrame, **options: Any) -> infosift.Discovery:
    return infosift.discover(frame, frame.columns[-1], **PAPERS_OPTIONS | options)


def timed_list(frame: pl.DataFrame, score: str) -> Timing:
    return timed(lambda: [found.columns for found in search(frame, score=score)])


def authors(program: Path, frame: pl.DataFrame, score: str) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.json")
        path.write_text(json.dumps([list(enumerate(row)) for row in frame.rows()]))
        command = [program, "--K", str(K), "--target", "-1", "--threads", "1", "--input", path]
        command += ["--alpha", "1"] if score == "smi" else []
        return timed(subprocess.run, command, check=True, capture_output=True)


def peers(tables: Tables, options: argparse.Namespace) -> None:
    """CPU time beside the baseline, which must list the same sets, and the authors' program."""
    results = Results("top-k-peers", options.baseline)
    for name, frame in tables.items():
        calls = {"infosift": partial(timed_list, frame, options.score)}
        if options.baseline:
            calls["Baseline"] = partial(options.baseline, timed_list, frame, options.score)
        runs = race(calls, options.rounds)
        if any(run.result != runs["infosift"].result for run in runs.values()):
            raise SystemExit(f"the lists of {name} differ")
        if options.authors:
            runs["Authors"] = authors(options.authors, frame, options.score)
        ours = runs.pop("infosift").cpu
        ratios = {f"{who} over ours": run.cpu / ours for who, run in runs.items()}
        results.add({"Table": name, "CPU ms": 1e3 * ours, **ratios})
    means = {key: statistics.geometric_mean(row[key] for row in results.rows) for key in ratios}
    results.add({"Table": "Geometric mean", **means})


def outcome(run: Timing) -> float | str:
    found = run.result
    if found.exact:
        return run.cpu
    return f"size {found.proven_size}, gap {found.upper_bound - found[-1].score:.3f}"


def settings(tables: Tables, options: argparse.Namespace) -> None:
    """The paper's timing table in CPU seconds. An unfinished cell gives its proven size and gap."""
    chosen = {name: own for name, own in PAPERS_SETTINGS.items() if options.only in name}
    results, limits = (
        Results("top-k-settings"),
        {"threads": options.threads, "time_limit": options.limit},
    )
    for name, frame in tables.items():
        runs = {label: timed(search, frame, **own, **limits) for label, own in chosen.items()}
        results.add({"Table": name} | {label: outcome(run) for label, run in runs.items()})
    figure = Figure(figsize=(9, 4), layout="constrained")
    panel = figure.subplots()
    for label in chosen:
        seconds = [math.nan if isinstance(row[label], str) else row[label] for row in results.rows]
        panel.semilogy(list(tables), seconds, "o" if "α" in label else "x", label=label)
    panel.set_ylabel(f"CPU seconds for the exact top {K}")
    panel.tick_params("x", labelrotation=60)
    panel.grid(alpha=0.3)
    figure.legend(loc="outside right center")
    save_figure(figure, "timing")


def threads(tables: Tables, options: argparse.Namespace) -> None:
    """The machine's own limit is what it gains from as many separate searches at once."""
    results, count = Results("top-k-threads"), options.threads
    with ThreadPoolExecutor(count) as pool:
        for name, frame in tables.items():
            one = partial(search, frame, score=options.score, alpha=options.alpha)
            calls = {
                "one": one,
                "several": partial(one, threads=count),
                "apart": lambda one=one: list(pool.map(lambda _: one(), range(count))),
            }
            single, several, apart = (
                run.wall for run in race(calls, options.rounds, "wall").values()
            )
            results.add(
                {
                    "Table": name,
                    "One thread, s": single,
                    f"{count} threads, s": several,
                    "Ratio": single / several,
                    "Limit": count * single / apart,
                }
            )


def main() -> None:
    modes = {mode.__name__: mode for mode in (peers, settings, threads)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", help="names without .csv (default: all)")
    parser.add_argument("--mode", choices=modes, default="peers")
    parser.add_argument("--authors", type=Path, help="their mine-smi, or mine-rfi with --score rfi")
    parser.add_argument("--rounds", type=int, default=7, help="for the modes peers and threads")
    parser.add_argument("--score", default="smi", help="for the modes peers and threads")
    parser.add_argument("--alpha", type=float, default=1.0, help="for the mode threads")
    parser.add_argument("--only", default="", help="for the mode settings: part of a heading")
    parser.add_argument("--limit", type=float, help="for the mode settings: seconds")
    parser.add_argument("--threads", type=int, default=2, help="for the modes settings and threads")
    Install.add_flag(parser)
    options = parser.parse_args()
    names = options.tables or sorted(path.stem for path in options.folder.glob("*.csv"))
    modes[options.mode]({n: pl.read_csv(options.folder / f"{n}.csv") for n in names}, options)


if __name__ == "__main__":
    main()
