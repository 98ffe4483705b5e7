"""Times `profile` as tables grow wider and taller, in CPU seconds on one thread."""

import argparse
import inspect
import zlib
from functools import partial

import numpy as np
import polars as pl

import infosift
from harness import Install, Results, Timing, race, timed
from harness.records import Records

LEVELS = (2, 3, 5, 8, 12, 20, 50, 200)
SHAPES = [(20_000, 30), (20_000, 100), (20_000, 300), (200_000, 30), (2_000_000, 30)]


def drawn(rows: int, columns: int) -> pl.DataFrame:
    """Categories that follow six factors loosely. Of each ten columns, one follows from another
    and one from two others, but for 2% of the rows."""
    rng = np.random.default_rng(0)
    factors, table = rng.normal(size=(6, rows)), []
    for at in range(columns):
        levels = LEVELS[at % len(LEVELS)]
        values = 0.6 * factors[at % 6] + rng.normal(size=rows)
        codes = np.clip((values / 5 + 0.5) * levels, 0, levels - 1).astype(np.int16)
        if at % 5 == 4:
            follows = table[-1] // 2 if at % 10 == 4 else (table[-1] + table[-2]) % levels
            codes = np.where(rng.random(rows) < 0.02, codes, follows)
        table.append(codes)
    return pl.DataFrame(table)


def profiled(table: pl.DataFrame) -> Timing:
    has_limit = "time_limit" in inspect.signature(infosift.profile).parameters
    options = {"time_limit": None} if has_limit else {}

    def lists() -> tuple[list, list]:
        found = infosift.profile(table, threads=1, progress=False, **options)
        rules = [(rule.columns, rule.target, rule.score, rule.violations) for rule in found]
        return rules, [(key.columns, key.repeats, key.by_chance) for key in found.keys]

    return timed(lists)


def run(rows: int, columns: int) -> Timing:
    return profiled(drawn(rows, columns))


def digest(timing: Timing) -> tuple[float, int]:
    """The seconds, and a checksum of the rules and keys."""
    return timing.cpu, zlib.crc32(repr(timing.result).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="the least time counts")
    parser.add_argument("--resume", action="store_true", help="keep the baseline's earlier runs")
    Install.add_flag(parser)
    options = parser.parse_args()
    results = Results("profile-growth", options.baseline)
    records = Records("profile-growth", resume=options.resume)
    calls = {shape: partial(run, *shape) for shape in SHAPES}
    for shape, timing in race(calls, options.repeats).items():
        seconds, checksum = digest(timing)
        row = {"Rows": shape[0], "Columns": shape[1], "Rules": len(timing.result[0])}
        row["Seconds"] = seconds
        if options.baseline:
            # The baseline may take minutes, so it runs once.
            theirs = records.get(str(shape), lambda s: digest(options.baseline(run, *s)), shape)
            row |= {"Baseline": theirs[0], "Ratio": theirs[0] / seconds}
            row["Same list"] = theirs[1] == checksum
        results.add(row)


if __name__ == "__main__":
    main()
