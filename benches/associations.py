"""Times `associations` beside phik and ppscore, and counts its findings on shuffled tables."""

import argparse
from functools import partial
from itertools import islice

import numpy as np
import polars as pl

import infosift
from harness import Results, alone, race, real_table, real_tables, timed
from harness.planting import unrelated
from harness.timing import peak_megabytes

SHUFFLED_TABLES = 200
ROWS, COLUMNS = 100_000, 300


def peers() -> None:
    import phik
    import ppscore

    table = real_table("modeldata/lending_club")
    frame = table.to_pandas()
    numeric = [column.name for column in table if column.dtype.is_numeric()]
    ours = race({"": partial(infosift.associations, table, threads=1)}, 5)[""].cpu
    times = {
        "`associations`": ours,
        "phik": timed(phik.phik_matrix, frame, interval_cols=numeric, njobs=1).cpu,
        "ppscore": timed(ppscore.matrix, frame).cpu,
    }
    results = Results("associations-peers")
    for name, seconds in times.items():
        results.add({"Program": name, "CPU s": seconds, "Over ours": seconds / ours})


def shuffled() -> None:
    rng, counts = np.random.default_rng(0), {"As published": 0, "Each column shuffled": 0}
    tables = list(islice(real_tables(1, rows=(100, 20_000), columns=(5, 50)), SHUFFLED_TABLES))
    for _, table in tables:
        for kind, own in zip(counts, (table, unrelated(table, rng)), strict=True):
            counts[kind] += infosift.associations(own).to_polars()["evidence"].max() >= 3
    results = Results("associations-shuffled")
    for kind, count in counts.items():
        results.add({"Tables": kind, "Number": len(tables), "With a pair that stands out": count})


def large_run(gaps: float) -> dict[str, float]:
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(6, ROWS))
    columns = (0.6 * factors[at % 6] + rng.normal(size=ROWS) for at in range(COLUMNS))
    table = pl.DataFrame([np.where(rng.random(ROWS) < gaps, np.nan, one) for one in columns])
    before, run = peak_megabytes(), timed(infosift.associations, table)
    return {
        "Gaps": gaps,
        "Pairs": run.result.to_polars().height,
        "Seconds": run.wall,
        "CPU s": run.cpu,
        "Added memory over the table's": (run.megabytes - before) / table.estimated_size("mb"),
    }


def large() -> None:
    results = Results("associations-large")
    for gaps in (0, 0.05):
        results.add(alone(large_run, gaps))


def main() -> None:
    parts = {part.__name__: part for part in (peers, shuffled, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for part in parser.parse_args().parts:
        parts[part]()


if __name__ == "__main__":
    main()
