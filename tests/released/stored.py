"""What users may have stored.

To pin a release, run `python tests/released/stored.py COMMIT` with that release installed.
"""

import pickle
import sys
import warnings
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import polars as pl

import infosift
from infosift.sklearn import AdditiveSelector, DependencySelector

PENGUINS = Path(__file__).parents[2] / "examples" / "penguins.csv"
TESTED = ["species", "island", "body_mass_g"]
CITIES = ["Leipzig", "Utrecht", "Bologna", "Antwerp"]


def penguins():
    return infosift.read_table(PENGUINS).drop_nulls()[::4]


def every_type():
    """A column of each type that a file of rules can hold, and then `y`."""
    units = ("ms", "us", "ns")
    ticks = pl.Series([1, -(10**12)])
    columns = {
        "text": ["1", 'é"\n'],
        "category": pl.Series(["b", "a"], dtype=pl.Categorical),
        "enum": pl.Series(["low", "high"], dtype=pl.Enum(["low", "middle", "high"])),
        "integer": [1, -(2**62) - 1],
        "wide": pl.Series([1, 2**64 - 1], dtype=pl.UInt64),
        "float": [1.5, float("-inf")],
        "boolean": [True, False],
        "decimal": [Decimal("1.10"), Decimal("-0.01")],
        "binary": [b"1", b"\xff"],
        "date": [date(2024, 2, 29), date(1, 1, 1)],
        "time": [time(0), time(23, 59, 59, 1)],
        "zoned": pl.Series(
            [datetime(2024, month, 1, tzinfo=UTC) for month in (1, 7)]
        ).dt.convert_time_zone("Europe/Oslo"),
        "days": [timedelta(days=1), timedelta(microseconds=-1)],
        **{f"datetime_{unit}": ticks.cast(pl.Datetime(unit)) for unit in units},
        **{f"utc_{unit}": ticks.cast(pl.Datetime(unit, "UTC")) for unit in units},
        **{f"duration_{unit}": ticks.cast(pl.Duration(unit)) for unit in units},
    }
    return pl.DataFrame(columns | {"y": ["first", "second"]})


def orders():
    """A table with a wrong cell of each cause."""
    rows = range(400)
    columns = {
        "zip": [1000 + row % 8 for row in rows],
        "city": [CITIES[row % 4] for row in rows],
        "depot": [f"D{row % 8}" for row in rows],
        "item": [["walnut", "almond", "pecan"][row % 3] for row in rows],
        "grams": [str(100 + row * 7 % 53) for row in rows],
        "volume": [f"{10 + row % 7} {['oz', 'oz', 'oz.', 'ounce'][row // 100]}" for row in rows],
        "code": [f"AB-{1000 + row * 13}" for row in rows],
        "crates": [str(1 + row % 11) for row in rows],
        "clerk": [["Müller", "Søren", "Inès", "Ana", "Joe"][row % 5] for row in rows],
    }
    for name, row, value in [
        ("city", 10, "Utrecht"),
        ("zip", 21, 1002),
        ("city", 32, None),
        ("item", 42, "walnutt"),
        ("grams", 53, "N/A"),
        *(("crates", row, "4 kg") for row in (64, 65, 66)),
        ("code", 75, "?!x"),
        ("clerk", 85, "MÃ¼ller"),
    ]:
        columns[name][row] = value
    return pl.DataFrame(columns)


def batch():
    """Against the rules of `orders`: a wrong city, a gap, and a key that is new."""
    return pl.DataFrame({"zip": [1000, 1001, 1002, 9999], "city": ["Leipzig", "Gent", None, "Pau"]})


def addresses():
    """A wrong key, which breaks two rules, and a row in which either cell may be the wrong one."""
    rows = range(600)
    table = pl.DataFrame(
        {
            "street": [f"S{row % 60}" for row in rows],
            "ward": [f"W{row % 6}" for row in rows],
            "route": [f"R{row % 5}" for row in rows],
            "tag": [f"T{row // 60}" for row in rows],
            "twin": [f"U{row // 60}" for row in rows],
        }
    )
    table[7, "street"], table[100, "twin"] = "S14", "U5"
    return table


def visits():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 120))
    columns = {"x": x, "y": x + z + rng.normal(size=120), "z": z, "unit": np.arange(120) // 3}
    return pl.DataFrame(columns)


def results(table):
    found = infosift.discover(table, "species", k=3)
    rules = infosift.RuleSet.fit(orders(), [("zip", "city")])
    typed = every_type()
    keyed = orders().with_columns(unit=pl.lit("kg"), note=pl.lit(None, pl.String))
    keyed[1, "code"] = keyed[0, "code"]
    mixed = pl.concat([typed] * 10 + [typed.with_columns(pl.col("y").reverse())])
    leaky = table.with_columns(label=pl.col("species").str.to_uppercase())
    return {
        "discovery": found,
        "dependency": found[0],
        "explanation": infosift.explain(table, found[0], "species"),
        "explanation_of_every_type": infosift.explain(mixed, typed.columns[:-1], "y", bins=None),
        "profile": infosift.profile(table, min_score=0.3),
        "profile_with_keys": infosift.profile(keyed, nulls="skip"),
        "ci_test": infosift.ci_test(table, *TESTED, permutations=39),
        "ci_test_analytic": infosift.ci_test(table, *TESTED, method="analytic"),
        "ci_test_of_groups": infosift.ci_test(visits(), *"xyz", groups="unit", permutations=39),
        "blanket": infosift.markov_blanket(table[TESTED], "island", level=0.1),
        "graph": infosift.learn_graph(table),
        "graph_by_pc": infosift.learn_graph(table, method="pc"),
        "selection": infosift.select(leaky, "species", resamples=4),
        "errors": infosift.find_errors(orders()),
        "errors_of_keys": infosift.find_errors(addresses()),
        "errors_of_check": rules.check(batch()),
        "rule_set": infosift.RuleSet.fit(typed, [(name, "y") for name in typed.columns[:-1]]),
    }


def items(results):
    """The parts of results that users can hold on their own."""
    return {
        "rule": results["profile_with_keys"][0],
        "key": results["profile_with_keys"].keys[0],
        "edge": results["graph"].edges[0],
        "term": results["selection"].terms[0],
        "suspect": results["selection"].suspects[0],
    }


def selectors(table):
    features, target = table.drop("species"), table["species"]
    return {
        "selector": DependencySelector().fit(features, target),
        "additive_selector": AdditiveSelector().fit(features, target),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", infosift.InfosiftWarning)
    folder = Path(__file__).with_name(sys.argv[1])
    folder.mkdir(exist_ok=True)
    made = results(penguins())
    for name, value in (made | items(made) | selectors(penguins())).items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(value))
        (folder / f"{name}.txt").write_text(repr(value) + "\n", encoding="utf-8")
        if name in made:
            (folder / f"{name}.json").write_text(value.to_json(), encoding="utf-8")
    made["rule_set"].save(folder / "rules.json")
