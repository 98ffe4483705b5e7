"""A table with a rule of every kind, and batches that break them."""

from datetime import date

import numpy as np
import polars as pl

CITIES = ["Bern", "Graz", "Łódź", "L'Aquila", "C:\\new", 'a "b"; --', "%s"]


def orders(rows, seed=0):
    """Each seed gives later dates, new IDs and higher running numbers."""
    rng = np.random.default_rng(seed)
    zips, count = rng.integers(0, 14, rows), rng.integers(1, 6, rows)
    price, freight = rng.lognormal(3, 0.5, rows).round(2), rng.uniform(2, 30, rows).round(2)
    net, day = (price * count).round(2), 19_000 + 400 * seed + rng.integers(0, 365, rows)
    return pl.DataFrame(
        {
            "order": seed * 10**7 + rng.permutation(rows),
            "invoice": pl.Series(seed * 10**7 + np.arange(rows)).cast(pl.String) + "-A",
            "meter": (seed * 1e7 + rng.uniform(0, 9, rows).cumsum()).round(1),
            "zip": 1000 + zips,
            "city": pl.Series(CITIES).gather(zips // 2),
            "status": pl.Series(["open", "closed", "held"]).gather(rng.integers(0, 3, rows)),
            "is_gift": rng.random(rows) < 0.3,
            "price": price,
            "count": count,
            "net": net,
            "freight": freight,
            "total": (net + freight).round(2),
            "weight": pl.Series(rng.normal(50, 5, rows).round(1)).set(
                pl.Series(rng.random(rows) < 0.1), None
            ),
            "ordered": pl.Series(day).cast(pl.Date),
            "shipped": pl.Series(day + rng.integers(0, 9, rows)).cast(pl.Date),
        }
    )


def with_cell(batch, name, value, row=7):
    return batch.with_columns(batch[name].clone().scatter(row, value))


GOOD = orders(300, seed=1)
_OTHER_CITY = next(city for city in CITIES if city != GOOD[7, "city"])
# Each with the kind of rule that it breaks, and the rows that are listed.
BROKEN = {
    "gap": (with_cell(GOOD, "status", None), "gaps", {7}),
    "blank": (with_cell(GOOD, "status", " "), "gaps", {7}),
    "NaN": (with_cell(GOOD, "meter", float("nan")), "gaps", {7}),
    "placeholder": (with_cell(GOOD, "weight", -999), "range", {7}),
    "old date": (with_cell(GOOD, "ordered", date(1900, 1, 1)), "range", {7}),
    "typo": (with_cell(GOOD, "status", "clsoed"), "categories", {7}),
    "case": (with_cell(GOOD, "status", "Open"), "categories", {7}),
    "trailing space": (with_cell(GOOD, "status", "open "), "categories", {7}),
    "same ID": (with_cell(GOOD, "order", GOOD[3, "order"]), "unique", {3, 7}),
    "same code": (with_cell(GOOD, "invoice", GOOD[3, "invoice"]), "unique", {3, 7}),
    "total": (with_cell(GOOD, "total", GOOD[7, "total"] + 0.05), "sum", {7}),
    "product": (with_cell(GOOD, "price", GOOD[7, "price"] + 0.5), "product", {7}),
    "early": (with_cell(GOOD, "shipped", date(2022, 6, 1)), "order", {7}),
    "city": (with_cell(GOOD, "city", _OTHER_CITY), "dependency", {7}),
    "shifted": (GOOD.with_columns(pl.col("weight") + 12), "shift", set()),
    "stuck": (GOOD.with_columns(is_gift=True), "commonest", set()),
    "many gaps": (GOOD.with_columns(weight=pl.lit(None, pl.Float64)), "gaps", set()),
    "empty": (GOOD.clear(), "rows", set()),
    "twice": (
        pl.concat([GOOD, GOOD]).with_columns(orders(600, seed=2)["order", "invoice"]),
        "duplicates",
        set(),
    ),
}
