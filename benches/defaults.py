"""Measures the default call of each job on ordinary tables. docs/benchmarks/defaults.md says how.

python benches/defaults.py nulls power --jobs select --tables 20 --baseline PATH
"""

import argparse
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from inspect import signature
from itertools import combinations, islice
from typing import Any

import numpy as np
import polars as pl

import infosift
from harness import Install, Results, race, real_table, timed
from harness.generators import ROWS, codes, independent, ratings
from harness.links import JOBS, Links, link, links
from harness.tables import real_tables

HEIGHT = 400
NAMES = ["y", "x0", "x1", "x2", "x3", "x4", "x5", "x6"]
DRIVERS = ["x0", "x1", "x2"]
LEVELS = (5, 7, 9, 11)
SURVEYED = 60


@dataclass(frozen=True)
class Plan:
    jobs: list[str]
    tables: int
    baseline: Install | None
    remainder: int

    def draw(self, make: Callable[[np.random.Generator], pl.DataFrame]) -> list[pl.DataFrame]:
        return [make(np.random.default_rng(seed)) for seed in range(self.tables)]

    def of_baseline(
        self, job: str, tables: list[pl.DataFrame], **options: Any
    ) -> list[Links] | None:
        return self.baseline and self.baseline(found_in, job, tables, **options)


def found_in(job: str, tables: Iterable[pl.DataFrame], **options: Any) -> list[Links] | None:
    """The links in each table, or None if the job lacks an option."""
    if not options.keys() <= inspect.signature(getattr(infosift, job)).parameters.keys():
        return None
    kept = [*NAMES, *filter(None, [options.get("groups")])]
    return [links(job, table.select(kept), "y", "x0", **options) for table in tables]


def count(found: list[Links] | None, test: Callable[[Links], Any]) -> int | None:
    return found and sum(bool(test(own)) for own in found)


def drawn(rows: str, effect: float, rng: np.random.Generator) -> pl.DataFrame:
    """y follows x0 by `effect`, and nothing else is related."""
    values, units = ROWS[rows](rng, HEIGHT, len(NAMES))
    table = pl.DataFrame(values, NAMES).with_columns(pl.col("y") + effect * pl.col("x0"))
    return table if units is None else table.with_columns(unit=units)


def told(rows: str, table: pl.DataFrame) -> dict[str, Any]:
    """The option of a caller who knows how the rows hang together."""
    return {"groups": "unit"} if "unit" in table else {"series": rows != "Independent"}


def nulls(plan: Plan) -> None:
    results = Results("defaults-nulls", plan.baseline)
    for job in plan.jobs:
        for rows in ROWS:
            tables = plan.draw(partial(drawn, rows, 0))
            results.add(
                {
                    "Job": f"`{job}`",
                    "Rows": rows,
                    "Tables": plan.tables,
                    "With a finding": count(found_in(job, tables), bool),
                    "Baseline": count(plan.of_baseline(job, tables), bool),
                }
            )


def power(plan: Plan) -> None:
    results, true = Results("defaults-power"), {link("x0", "y")}
    for job in plan.jobs:
        for rows in ROWS:
            effect = 0.25 if rows == "Independent" else 0.7
            tables = plan.draw(partial(drawn, rows, effect))
            default = found_in(job, tables)
            informed = found_in(job, tables, **told(rows, tables[0]))
            results.add(
                {
                    "Job": f"`{job}`",
                    "Rows": rows,
                    "Tables": plan.tables,
                    "Found": count(default, lambda own: own & true),
                    "Found when told": count(informed, lambda own: own & true),
                    "With a false link": count(default, lambda own: own - true),
                    "False when told": count(informed, lambda own: own - true),
                }
            )


def with_drivers(effect: float, rng: np.random.Generator) -> pl.DataFrame:
    """Standard normal columns, of which y follows each of the drivers by `effect`."""
    table = pl.DataFrame(independent(rng, HEIGHT, len(NAMES))[0], NAMES)
    rest = np.sqrt(1 - len(DRIVERS) * effect**2)
    return table.with_columns(y=effect * pl.sum_horizontal(DRIVERS) + rest * pl.col("y"))


def in_order(plan: Plan) -> None:
    def make(rng: np.random.Generator) -> pl.DataFrame:
        table = with_drivers(0.4, rng)
        return table.with_columns(x2=ratings(table["x2"].to_numpy(), 5))

    orders = {
        "The target": ["y"],
        "A driver": ["x0"],
        "A driver of five values": ["x2"],
        "Noise": ["x6"],
        "Two drivers": ["x2", "x0"],
    }
    results, tables = Results("defaults-sorted"), plan.draw(make)
    for job in plan.jobs:
        before = found_in(job, tables)
        for order, keys in orders.items():
            after = found_in(job, (table.sort(keys, maintain_order=True) for table in tables))
            same = sum(one == other for one, other in zip(before, after, strict=True))
            results.add(
                {"Job": f"`{job}`", "Sorted by": order, "Tables": plan.tables, "The same": same}
            )


def few_values(kind: str, levels: int, rng: np.random.Generator) -> pl.DataFrame:
    effect = {"Ratings": 0.2, "Codes": 0.3, "Codes, also the target": 0.45}[kind]
    code = ratings if kind == "Ratings" else partial(codes, rng=rng)
    table = with_drivers(effect, rng)
    names = NAMES[1:] if kind == "Codes" else NAMES
    return table.with_columns(**{name: code(table[name].to_numpy(), levels) for name in names})


def kinds(plan: Plan) -> None:
    results, true = Results("defaults-kinds", plan.baseline), {link(x, "y") for x in DRIVERS}
    options = {
        "Ratings": {"numeric": NAMES},
        "Codes": {"categorical": NAMES[1:]},
        "Codes, also the target": {"categorical": NAMES},
    }
    for job in plan.jobs:
        for kind, named in options.items():
            for levels in LEVELS:
                tables = plan.draw(partial(few_values, kind, levels))
                default = found_in(job, tables)
                informed = plan.of_baseline(job, tables, **named) or found_in(job, tables, **named)
                ours, theirs = (sum(len(own & true) for own in f) for f in (default, informed))
                results.add(
                    {
                        "Job": f"`{job}`",
                        "Columns": kind,
                        "Levels": levels,
                        "True links": ours,
                        "When told": theirs,
                        "Ratio": ours / theirs if theirs else None,
                        "False links": sum(len(own - true) for own in default),
                        "False when told": sum(len(own - true) for own in informed),
                    }
                )


def real_links(job: str, table: pl.DataFrame, level: float, **options: Any) -> Links:
    """The last column is the target, and the analytic test at `level` is put to every pair."""
    if job != "ci_test":
        return links(job, table, table.columns[-1], "", **options)
    test = partial(infosift.ci_test, table, method="analytic", threads=1, **options)
    return {link(*pair) for pair in combinations(table.columns, 2) if test(*pair).pvalue < level}


def survey(plan: Plan) -> None:
    """Prints each link that is found with `series=False` alone, for a reader to judge."""
    published = real_tables(plan.remainder, rows=(80, 1000), columns=(3, 8))
    results, tables = Results("defaults-survey"), list(islice(published, SURVEYED))
    for job in plan.jobs:
        each = []
        for name, table in tables:
            try:
                plain = real_links(job, table, 1e-6, series=False)
                lost = plain - real_links(job, table, 0.01)
            except infosift.InputError:
                continue
            each.append((len(plain), len(lost)))
            if lost:
                print(name, "; ".join(sorted(" ~ ".join(sorted(pair)) for pair in lost)))
        results.add(
            {
                "Job": f"`{job}`",
                "Tables": len(each),
                "Links if independent": sum(plain for plain, _ in each),
                "Not found by default": sum(lost for _, lost in each),
                "In tables": sum(lost > 0 for _, lost in each),
            }
        )


def calls_on(table: pl.DataFrame, y: str, x: str, z: str) -> dict[str, Callable[[], Any]]:
    few = table.head(1000)
    once = {"resamples": 0} if "resamples" in signature(infosift.learn_graph).parameters else {}
    return {
        "discover": partial(infosift.discover, table, y, max_size=3),
        "explain": partial(infosift.explain, table, [x, z], y),
        "select": partial(infosift.select, table, y),
        "cmi": partial(infosift.cmi, table.head(5000), x, y, z),
        "cmi, by CMIh": partial(infosift.cmi, table.head(5000), x, y, z, estimator="cmih"),
        "ci_test": partial(infosift.ci_test, few, x, y, z),
        "ci_test, analytic": partial(infosift.ci_test, table, x, y, z, method="analytic"),
        "markov_blanket": partial(infosift.markov_blanket, few, y, method="analytic"),
        "learn_graph": partial(infosift.learn_graph, few),
        "learn_graph, with no resamples": partial(infosift.learn_graph, few, **once),
        "profile": partial(infosift.profile, table),
        "find_errors": partial(infosift.find_errors, table),
    }


def call_once(name: str, *arguments: Any) -> None:
    calls_on(*arguments)[name](threads=1)


def speed(plan: Plan) -> None:
    values, _ = independent(np.random.default_rng(0), 50_000, 12)
    numbers = pl.DataFrame(values).with_columns(y=values[:, :3].sum(axis=1) + values[:, -1] > 0)
    tables = {
        "50,000 × 12, drawn": (numbers.drop("column_11"), "y", "column_0", "column_1"),
        "ISLR/Wage": (real_table("ISLR/Wage").drop("logwage"), "wage", "age", "education"),
    }
    # Both run in a process of their own, so that they differ in nothing else.
    installs = {"ours": Install(), "baseline": plan.baseline}
    results = Results("defaults-speed", plan.baseline)
    for label, arguments in tables.items():
        for name in calls_on(*arguments):
            if name.split(",")[0] in plan.jobs or plan.jobs == JOBS:
                calls = {
                    who: partial(install, timed, call_once, name, *arguments)
                    for who, install in installs.items()
                    if install
                }
                ms = {who: 1e3 * run.cpu for who, run in race(calls, repeats=25).items()}
                results.add(
                    {
                        "Call": "`{}`{}{}".format(*name.partition(",")),
                        "Table": label,
                        "CPU ms": ms["ours"],
                        "Baseline": ms.get("baseline"),
                        "Ratio": plan.baseline and ms["ours"] / ms["baseline"],
                    }
                )


PARTS = {
    "nulls": nulls,
    "power": power,
    "sorted": in_order,
    "kinds": kinds,
    "survey": survey,
    "speed": speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--jobs", nargs="+", default=JOBS, help="`speed` takes any function")
    parser.add_argument("--tables", type=int, default=100, help="for each row")
    parser.add_argument("--remainder", type=int, default=0, help="of the tables of `survey`")
    Install.add_flag(parser)
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](Plan(arguments.jobs, arguments.tables, arguments.baseline, arguments.remainder))


if __name__ == "__main__":
    main()
