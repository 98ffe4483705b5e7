"""Fails if a job has become less accurate on real tables. docs/development.md says how it works."""

import argparse
import json
import math
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import infosift
from harness import Results, real_tables
from harness.links import link, links
from harness.planting import differences, planted, shuffled, spoil, unrelated

FLOORS = Path(__file__).with_name("gate.json")
TABLES, ROWS, COLUMNS = 30, 400, 7
DRAWS = 3
# Weak enough that some links are missed, so that a loss of power shows.
PLANTED_SHARE = 0.1
WORDS = ["Amsterdam", "Barcelona", "Copenhagen", "Edinburgh", "Ljubljana", "Marseille", "Stockholm"]
# All draws are seeded, but another processor's rounding can move a finding across its threshold.
LEAST_SLACK, SLACK_SHARE = 2, 0.05
# More of these is better. Of every other measure, less is.
GOOD = ("found", "repaired")

Counts = dict[str, int]


def varied(table: pl.DataFrame) -> list[str]:
    """The columns in which a link can be planted: nearly full, nearly never constant, and no ID."""
    return [
        column.name
        for column in table
        if column.null_count() < 0.1 * len(column)
        and column.value_counts(name=" ")[" "].max() < 0.9 * len(column)
        and (column.dtype.is_numeric() or column.n_unique() <= 20)
    ]


@cache
def tables() -> list[pl.DataFrame]:
    """The first rows of each table, in their published order."""
    heads = (
        t.head(ROWS)[:, :COLUMNS] for _, t in real_tables(0, rows=(200, 5000), columns=(5, 20))
    )
    return list(islice((table for table in heads if len(varied(table)) >= 4), TABLES))


def of_links(
    job: str, table: pl.DataFrame, rng: np.random.Generator, **options: Any
) -> Iterator[Counts]:
    def to(target: str, table: pl.DataFrame, tested: str, **more: Any) -> set[frozenset[str]]:
        return {
            one for one in links(job, table, target, tested, **options, **more) if target in one
        }

    target, *drivers, other = rng.choice(varied(table), 4, replace=False).tolist()
    null = shuffled(table, target, rng)
    yield {"nulls with a finding": bool(to(target, null, other))}
    linked = table.with_columns(planted(table, drivers, PLANTED_SHARE, rng))
    found, true = to("planted", linked, drivers[0]), {link(x, "planted") for x in drivers}
    yield {"planted links found": len(found & true)}
    if job == "ci_test":
        found = to("planted", linked, other, z=drivers)
    yield {"false links beside them": len(found - true)}


def with_rule(table: pl.DataFrame, rng: np.random.Generator) -> tuple[pl.DataFrame, str]:
    """Adds a column "planted" of words, which follows from the real column that is returned."""
    key = min(varied(table), key=lambda name: abs(math.log(table[name].n_unique() / 20)))
    codes = table[key].cast(pl.String).rank("dense").fill_null(0).to_numpy()
    words = np.resize(WORDS, codes.max() + 1)
    return table.with_columns(planted=pl.Series(rng.permutation(words)[codes])), key


def of_profile(table: pl.DataFrame, rng: np.random.Generator) -> Iterator[Counts]:
    yield {"nulls with a finding": bool(infosift.profile(unrelated(table, rng), threads=1))}
    ruled, key = with_rule(table, rng)
    rules = infosift.profile(spoil(ruled, ["planted"], "swaps"), threads=1)
    yield {"planted rules found": ((key,), "planted") in {(r.columns, r.target) for r in rules}}


def of_errors(table: pl.DataFrame, rng: np.random.Generator) -> Iterator[Counts]:
    find = partial(infosift.find_errors, threads=1)
    yield {"cells flagged in nulls": len(find(unrelated(table, rng)))}
    clean, _ = with_rule(table, rng)
    for kind in ("typos", "swaps"):
        dirty = spoil(clean, ["planted"], kind)
        errors, wrong = find(dirty), differences(dirty, clean)
        flagged = set(errors.to_polars().select("row", "column").rows())
        labels = set(errors.to_polars().filter(kind="label").select("row", "column").rows())
        left = differences(errors.apply(dirty), clean)
        yield {
            f"planted {kind} found": len(flagged & wrong),
            "other cells flagged": len(flagged - labels - wrong),
            "other labels flagged": len(labels - wrong),
            "planted errors repaired": len(wrong - left),
            "other cells changed by apply": len(left - wrong),
        }


# Each has no time limit that it could meet on so small a table.
JOBS: dict[str, Callable[[pl.DataFrame, np.random.Generator], Iterator[Counts]]] = {
    "ci_test": partial(of_links, "ci_test", permutations=99),
    "learn_graph": partial(of_links, "learn_graph"),
    "markov_blanket": partial(of_links, "markov_blanket", method="analytic"),
    "ci_test, analytic": partial(of_links, "ci_test", method="analytic"),
    "discover": partial(of_links, "discover"),
    "select": partial(of_links, "select"),
    "find_errors": of_errors,
    "profile": of_profile,
}


def measure(job: str) -> Counts:
    totals: Counter[str] = Counter()
    for at, table in enumerate(tables()):
        for draw in range(DRAWS):
            for counts in JOBS[job](table, np.random.default_rng([at, draw])):
                totals.update({name: int(count) for name, count in counts.items()})
    return dict(totals)


def floor_of(name: str, count: int) -> int:
    slack = max(LEAST_SLACK, round(SLACK_SHARE * count))
    return max(count - slack, 0) if name.endswith(GOOD) else count + slack


def failures(counts: Counts, floors: Counts) -> list[str]:
    """The measures that are worse than their floors. Both must have the same measures."""
    return [
        name
        for name in floors | counts
        if (counts[name] < floors[name] if name.endswith(GOOD) else counts[name] > floors[name])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--write", action="store_true", help="set the floors from this run")
    arguments = parser.parse_args()
    floors, results, failed = json.loads(FLOORS.read_text()), Results("gate"), []
    with ProcessPoolExecutor(arguments.processes, get_context("spawn")) as pool:
        for job, counts in zip(arguments.jobs, pool.map(measure, arguments.jobs), strict=True):
            if arguments.write:
                floors[job] = {name: floor_of(name, count) for name, count in counts.items()}
                FLOORS.write_text(json.dumps(floors, indent=2) + "\n")
            for name, count in counts.items():
                bound = f"at {'least' if name.endswith(GOOD) else 'most'} {floors[job][name]}"
                results.add({"Job": job, "Measure": name, "Count": count, "Must be": bound})
            failed += [f"{job}: {name}" for name in failures(counts, floors[job])]
    if failed:
        sys.exit("\n".join(["Accuracy fell in:", *failed]))


if __name__ == "__main__":
    main()
