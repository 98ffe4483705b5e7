"""Sets searches beside the least time that plain counting of their sets would take.

The loops of `bare_loops.rs` count ready-made keys or bits that lie in the first-level cache, and
score nothing. They are timed at three levels of x86, and the searches are set beside the last.
"""

import argparse
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

import infosift
import stopping
import top_k
import wide
from harness import Results, race

Search = Callable[..., infosift.Discovery]


def nanoseconds(processor: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "bare_loops"), Path(__file__).with_suffix(".rs")
        flags = ["--edition=2024", "-O", f"-Ctarget-cpu={processor}"]
        subprocess.run(["rustc", *flags, source, "-o", program], check=True)
        return list(map(float, subprocess.check_output([program]).split()))


def measured(search: Search, size: int | None, row_ns: float, repeats: int) -> dict[str, float]:
    """`row_ns` is what the loop takes for each row of each set."""
    whole, single = race({n: partial(search, n) for n in (size, 1)}, repeats).values()
    sets = whole.result.stats.scored - single.result.stats.scored
    bare = sets * whole.result.rows * row_ns / 1e9
    return {
        "CPU ms": 1e3 * whole.cpu,
        "Single columns, ms": 1e3 * single.cpu,
        "Bare loop, ms": 1e3 * bare,
        "Ratio": whole.cpu / (single.cpu + bare),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as for top_k.py")
    parser.add_argument("tables", nargs="+")
    options, results = parser.parse_args(), Results("bare-levels")
    for level, processor in {"plain": "x86-64", "sse": "x86-64-v2", "native": "native"}.items():
        tally, intersect, add = nanoseconds(processor)
        results.add({"Level": level, "Tally": tally, "Intersect": intersect, "Add": add})
    results = Results("bare-loops")

    def top_100(frame: pl.DataFrame, size: int | None) -> infosift.Discovery:
        return top_k.search(frame, max_size=size)

    frames = [pl.read_csv(options.folder / f"{name}.csv") for name in options.tables]
    each = [measured(partial(top_100, frame), None, tally, 7) for frame in frames]
    means = {key: statistics.geometric_mean(one[key] for one in each) for key in each[0]}
    results.add({"Search": f"Top 100, mean of {len(each)} tables", "Loop": "tally"} | means)

    def up_to(case: str, size: int | None) -> infosift.Discovery:
        table = stopping.table_of(case)
        return infosift.discover(table, "y", max_size=size, time_limit=None, threads=1)

    for case, (_, size) in stopping.CASES.items():
        row = {"Search": f"{case}, size {size}", "Loop": "tally"}
        results.add(row | measured(partial(up_to, case), size, tally, 2))

    for rows, columns, size in wide.PEER_TABLES:
        search = partial(wide.discover, wide.variants(rows, columns, size), score="plugin")
        # Two planes a column are counted, as its third value follows by subtraction.
        row = {"Search": f"{rows:,} × {columns:,} variants, size {size}", "Loop": "bits"}
        results.add(row | measured(search, size, 2**size * intersect, 3))


if __name__ == "__main__":
    main()
