"""Times the top-100 search on a folder of tables, optionally beside the authors' program.

Each table is a CSV of category codes whose last column is the target. "call" is all of
`infosift.discover` on a frame in memory; "core" is the compiled part of it. The authors'
time (github.com/P-Fred/Smoothie) is that of their process, which first reads the table.
"""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import polars as pl
from infosift._prepare.problem import prepare
from matplotlib.figure import Figure

import infosift
from figures import save
from infosift._core import native
from infosift._core.requests import Found, Query, RawTable
from infosift._encode.coder import Coder
from infosift._prepare.roles import Roles
from infosift._read import open_table

Result = TypeVar("Result")

K = 100
TARGET = "the target"
PAPERS_QUERY = Query([TARGET], alpha=1, prior="uniform", k=K)
PAPERS_SETTINGS: dict[str, dict[str, Any]] = {
    "rfi": {"score": "rfi"},
    "chi2": {"score": "chi2"},
    "mdl": {"score": "mdl"},
    **{f"α = {alpha:g}": {"alpha": alpha} for alpha in (0.5, 1.0, 2.0, 5.0)},
}


def fastest(job: Callable[[], Result], patience: float = 1) -> tuple[float, Result]:
    """The least of as many runs as fit in `patience` seconds, and at least one."""
    times: list[float] = []
    while sum(times) < patience:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def prepared(frame: pl.DataFrame) -> RawTable:
    table = open_table(frame.rename({frame.columns[-1]: TARGET}))
    roles, coder = Roles.of(table.names, TARGET), Coder.of(table.names, None, (), ())
    return prepare(table, roles, coder, "raise").table


def core(table: RawTable, query: Query, threads: int) -> tuple[float, Found]:
    return fastest(lambda: native.discover(native.Runner(threads), table, query))


def authors_seconds(program: Path, frame: pl.DataFrame, score: str, limit: float | None) -> float:
    """At most `limit`, so that a ratio is then too low."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.json")
        path.write_text(json.dumps([list(enumerate(row)) for row in frame.rows()]))
        command = [program, "--K", str(K), "--target", "-1", "--threads", "1", "--input", path]
        command += ["--alpha", "1"] if score == "smi" else []
        try:
            return fastest(
                lambda: subprocess.run(command, check=True, capture_output=True, timeout=limit)
            )[0]
        except subprocess.TimeoutExpired as expired:
            return expired.timeout


def beside_authors(tables: dict[str, pl.DataFrame], options: argparse.Namespace) -> Iterator[str]:
    yield "| Table | Authors, s | Call, ms | Ratio | Core, ms | Ratio |\n|---|--:|--:|--:|--:|--:|"
    query, ratios = replace(PAPERS_QUERY, score=options.score), []
    keywords = {"k": K, "score": query.score, "alpha": 1, "bins": None, "threads": 1}
    for name, frame in tables.items():

        def call(frame: pl.DataFrame = frame) -> infosift.Discovery:
            return infosift.discover(frame, frame.columns[-1], time_limit=None, **keywords)

        whole, inner = fastest(call)[0], core(prepared(frame), query, threads=1)[0]
        theirs = options.authors and authors_seconds(
            options.authors, frame, query.score, options.limit
        )
        if theirs:
            ratios.append((theirs / whole, theirs / inner))
            ours = (f"{seconds * 1e3:.1f} | {theirs / seconds:.0f}×" for seconds in (whole, inner))
            cells = f"{theirs:.2f} | {' | '.join(ours)}"
        else:
            cells = f"– | {whole * 1e3:.1f} | – | {inner * 1e3:.1f} | –"
        yield f"| {name} | {cells} |"
    if ratios:
        whole, inner = map(statistics.geometric_mean, zip(*ratios, strict=True))
        yield f"| Geometric mean | | | {whole:.0f}× | | {inner:.0f}× |"


def outcome(seconds: float, found: Found) -> str:
    if found["exact"]:
        return f"{seconds:.3f}" if seconds < 1 else f"{seconds:.1f}"
    return f"size {found['proven_size']}, gap {found['upper_bound'] - found['sets'][-1][2]:.3f}"


def settings(tables: dict[str, pl.DataFrame], options: argparse.Namespace) -> Iterator[str]:
    """The paper's timing table. An unfinished cell gives its proven size and gap in nats."""
    chosen = {name: PAPERS_SETTINGS[name] for name in PAPERS_SETTINGS if options.only in name}
    yield f"| Table | {' | '.join(chosen)} |\n|---|{'--:|' * len(chosen)}"
    times: dict[str, list[float]] = {}
    for name, frame in tables.items():
        queries = [
            replace(PAPERS_QUERY, seconds=options.limit, **setting) for setting in chosen.values()
        ]
        runs = [core(prepared(frame), query, options.threads) for query in queries]
        times[name] = [seconds if found["exact"] else math.nan for seconds, found in runs]
        yield f"| {name} | {' | '.join(outcome(*run) for run in runs)} |"
    save(draw(times, list(chosen)), "timing")


def draw(times: dict[str, list[float]], settings: list[str]) -> Figure:
    figure = Figure(figsize=(9, 4), layout="constrained")
    panel = figure.subplots()
    for setting, seconds in zip(settings, zip(*times.values(), strict=True), strict=True):
        panel.semilogy(list(times), seconds, "o" if "α" in setting else "x", label=setting)
    panel.set_ylabel(f"seconds for the exact top {K}")
    panel.tick_params("x", labelrotation=60)
    panel.grid(alpha=0.3)
    figure.legend(loc="outside right center")
    return figure


def bounds(tables: dict[str, pl.DataFrame], options: argparse.Namespace) -> Iterator[str]:
    yield "| Table | Paper's bound | Purity | Purity and ceiling |\n|---|--:|--:|--:|"
    for name, frame in tables.items():
        query = replace(PAPERS_QUERY, seconds=options.limit)
        runs = [
            core(prepared(frame), replace(query, bound=b), 1)
            for b in ("paper", "purity", "ceiling")
        ]
        cells = [f"{'' if f['exact'] else 'over '}{f['scored']:,} sets, {s:.3f} s" for s, f in runs]
        yield f"| {name} | {' | '.join(cells)} |"


def threads(tables: dict[str, pl.DataFrame], options: argparse.Namespace) -> Iterator[str]:
    """The machine's own limit is what it gains from as many separate searches at once."""
    count = options.threads
    yield f"| Table | One thread, s | {count} threads, s | Ratio | Limit |\n|---|--:|--:|--:|--:|"
    for name, frame in tables.items():
        table, query = (
            prepared(frame),
            replace(PAPERS_QUERY, score=options.score, alpha=options.alpha),
        )
        seconds = partial(core, table, query)
        rounds = []
        with ThreadPoolExecutor(count) as pool:
            for _ in range(5):
                apart = statistics.fmean(run[0] for run in pool.map(seconds, [1] * count))
                rounds.append((seconds(1)[0], seconds(count)[0], apart / count))
        one, several, ideal = map(statistics.median, zip(*rounds, strict=True))
        yield f"| {name} | {one:.2f} | {several:.2f} | {one / several:.2f}× | {one / ideal:.2f}× |"


def main() -> None:
    modes = {"authors": beside_authors, "settings": settings, "bounds": bounds, "threads": threads}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", help="names without .csv (default: all)")
    parser.add_argument("--mode", choices=modes, default="authors")
    parser.add_argument("--authors", type=Path, help="their mine-smi, or mine-rfi with --score rfi")
    parser.add_argument("--score", default="smi", help="for the modes authors and threads")
    parser.add_argument("--alpha", type=float, default=1.0, help="for the mode threads")
    parser.add_argument("--only", default="", help="for the mode settings: part of a heading")
    parser.add_argument("--threads", type=int, default=2, help="for the modes settings and threads")
    parser.add_argument("--limit", type=float, help="seconds; in the mode authors, for theirs only")
    options = parser.parse_args()
    names = options.tables or sorted(path.stem for path in options.folder.glob("*.csv"))
    tables = {name: pl.read_csv(options.folder / f"{name}.csv") for name in names}
    warnings.simplefilter("ignore", infosift.InfosiftWarning)
    for line in modes[options.mode](tables, options):
        print(line, flush=True)


if __name__ == "__main__":
    main()
